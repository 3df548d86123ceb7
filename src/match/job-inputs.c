#include "match/job-inputs.h"

#include "match/values.h"
#include "support/error.h"
#include "support/units.h"

gboolean inputs_check(const JobSpec *spec, GError **error) {
  const RiffleOptions *options = spec->options;
  if (!spec->galleries || !spec->galleries[0])
    return fail(error, RIFFLE_ERROR_USAGE, "name a gallery and its probes: riffle match GALLERY PROBES");
  if (options->self && spec->probes)
    return fail(error, RIFFLE_ERROR_USAGE, "--self makes the gallery its own probes; drop it, or the probes");
  if (options->self && options->probe_ids)
    return fail(error, RIFFLE_ERROR_USAGE, "under --self, --record-ids labels the probes too; drop --probe-ids");
  if (!options->self && !spec->probes)
    return fail(error, RIFFLE_ERROR_USAGE, "name the probes too, or use --self to find duplicates in the gallery");
  if (!options->update_rows != !options->update_records)
    return fail(error, RIFFLE_ERROR_USAGE, "--update-rows and --update-records go together; give both");
  return TRUE;
}

GStrv inputs_dup_paths(const JobSpec *spec) {
  const RiffleOptions *options = spec->options;
  const char *others[] = {spec->probes, options->record_ids, options->probe_ids, options->update_rows,
                          options->update_records};
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_strv_builder_addv(paths, (const char **)spec->galleries);
  for (gsize i = 0; i < G_N_ELEMENTS(others); i++) {
    if (others[i])
      g_strv_builder_add(paths, others[i]);
  }
  return g_strv_builder_end(paths);
}

static void note_warnings(Inputs *inputs, const RiffleGallery *gallery) {
  for (const char *const *warning = gallery_get_warnings(gallery); *warning; warning++)
    g_ptr_array_add(inputs->warnings, g_strdup(*warning));
}

/* Opens a file whose records must stand beside the gallery's. */
static RiffleGallery *open_beside(Inputs *inputs, const char *path, ReadOptions reading, GCancellable *cancellable,
                                  GError **error) {
  reading.content = gallery_get_shape(inputs->gallery).type == ELEMENT_BITS ? CONTENT_BITS : CONTENT_VECTORS;
  g_autoptr(RiffleGallery) rows = gallery_open((const char *[]){path, NULL}, &reading, cancellable, error);
  if (!rows)
    return NULL;
  note_warnings(inputs, rows);
  char *doubt = NULL;
  RiffleGallery *paired = gallery_new_paired(rows, inputs->gallery, &doubt, error);
  if (doubt)
    g_ptr_array_add(inputs->warnings, doubt);
  return paired;
}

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

static gboolean read_updates(Inputs *inputs, const RiffleOptions *options, GCancellable *cancellable, GError **error) {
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
      rows ? open_beside(inputs, options->update_records, reading, cancellable, error) : NULL;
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

gboolean inputs_open(Inputs *inputs, const JobSpec *spec, RiffleGallery *gallery, GCancellable *cancellable,
                     GError **error) {
  const RiffleOptions *options = spec->options;
  ReadOptions reading = options_for_gallery(options);
  inputs->warnings = g_ptr_array_new_with_free_func(g_free);
  inputs->gallery = gallery ? riffle_gallery_ref(gallery)
                            : gallery_open((const char *const *)spec->galleries, &reading, cancellable, error);
  const Metric *metric = inputs->gallery ? options_get_metric(options, inputs->gallery, error) : NULL;
  if (!metric)
    return FALSE;
  Shape shape = gallery_get_shape(inputs->gallery);
  if (!metric_check_shape(metric, shape, gallery_get_name(inputs->gallery), error))
    return FALSE;
  note_warnings(inputs, inputs->gallery);
  inputs->probes = options->self ? riffle_gallery_ref(inputs->gallery)
                                 : open_beside(inputs, spec->probes, options_for_probes(options), cancellable, error);
  if (!inputs->probes)
    return FALSE;
  inputs->scoring = scoring_of(metric, shape, gallery_get_shape(inputs->probes).type);
  return !options->update_rows || read_updates(inputs, options, cancellable, error);
}

void inputs_clear(Inputs *inputs) {
  g_clear_pointer(&inputs->gallery, riffle_gallery_unref);
  g_clear_pointer(&inputs->probes, riffle_gallery_unref);
  g_clear_pointer(&inputs->updates, updates_free);
  g_clear_pointer(&inputs->warnings, g_ptr_array_unref);
}
