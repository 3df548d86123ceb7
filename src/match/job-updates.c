/* The files of --update-rows and --update-records. */
#include "match/job-inputs.h"
#include "match/values.h"
#include "support/error.h"
#include "support/units.h"

static gboolean add_updates(Inputs *inputs, const RiffleGallery *rows, const RiffleGallery *records, GError **error) {
  guint64 gallery_records = riffle_gallery_get_records(inputs->gallery);
  gsize record_bytes = gallery_get_shape(records).record_bytes;
  g_autofree guint8 *record = g_malloc(record_bytes);
  inputs->updates = updates_new();
  for (guint64 i = 0; i < riffle_gallery_get_records(rows); i++) {
    guint64 stored = 0;
    if (!gallery_read(rows, i, 1, &stored, error) || !gallery_read(records, i, 1, record, error))
      return FALSE;
    guint64 row = GUINT64_FROM_BE(stored);
    if (row >= gallery_records)
      return fail(error, RIFFLE_ERROR_INPUT,
                  "%s: update %s names row %" G_GINT64_FORMAT ", but the gallery has %s rows, numbered from 0",
                  gallery_get_name(rows), count_text(i + 1).text, (gint64)row, count_text(gallery_records).text);
    updates_add(inputs->updates, row * record_bytes, record, record_bytes);
  }
  return TRUE;
}

gboolean inputs_read_updates(Inputs *inputs, const RiffleOptions *options, GCancellable *cancellable, GError **error) {
  /* A list of row numbers has the form of a list of decimal hashes. */
  ReadOptions as_numbers = {.format = choices_find(&format_choices, "hash64", error)};
  g_autoptr(RiffleGallery) rows =
      as_numbers.format ? gallery_open((const char *[]){options->update_rows, NULL}, &as_numbers, cancellable, error)
                        : NULL;
  /* A file that describes itself is read as what it is, whatever format is asked for. */
  if (rows && !g_str_equal(gallery_get_format(rows), as_numbers.format->name))
    return fail(error, RIFFLE_ERROR_INPUT, "%s is in the %s format; --update-rows takes text, a row number a line",
                gallery_get_name(rows), gallery_get_format(rows));
  ReadOptions reading = options_for_probes(options);
  reading.ids_path = NULL;
  g_autoptr(RiffleGallery) records =
      rows ? inputs_open_beside(inputs, options->update_records, reading, cancellable, error) : NULL;
  if (!records)
    return FALSE;
  if (riffle_gallery_get_records(rows) != riffle_gallery_get_records(records))
    return fail(error, RIFFLE_ERROR_INPUT, "%s names %s rows, but %s holds %s records; they must be as many",
                gallery_get_name(rows), count_text(riffle_gallery_get_records(rows)).text, gallery_get_name(records),
                count_text(riffle_gallery_get_records(records)).text);
  ElementType type = gallery_get_shape(records).type, wanted = gallery_get_shape(inputs->gallery).type;
  if (type != wanted && riffle_gallery_get_records(records) > 0)
    return fail(error, RIFFLE_ERROR_INPUT, "%s holds %s, and the gallery %s; updates must have the gallery's type",
                gallery_get_name(records), element_get(type)->choice.name, element_get(wanted)->choice.name);
  return add_updates(inputs, rows, records, error);
}
