/* The files of --update-rows and --update-records. */
#include "api/values.h"
#include "gallery/new-ids.h"
#include "gallery/text/row-numbers.h"
#include "job/job-inputs.h"
#include "support/error.h"
#include "support/units.h"

#define BATCH_BYTES (64 * KIB)

typedef struct {
  RiffleMatcher *matcher;
  RiffleGallery *gallery;
  const RiffleOptions *options;
  const RiffleGallery *records; /* the new ones */
  GArray *rows;                 /* of guint64, gathered where ids or pairs will be read; else NULL */
} Replacing;

/* The `count` records from `first` on replace `rows`. */
static gboolean add_batch(Replacing *replacing, const guint64 *rows, guint64 first, gsize count, GError **error) {
  gsize record_bytes = gallery_get_shape(replacing->records).record_bytes;
  g_autofree guint8 *records = g_malloc(count * record_bytes);
  if (!gallery_read(replacing->records, first, count, records, error))
    return FALSE;
  g_autofree guint64 *offsets = g_new(guint64, count), *lengths = g_new(guint64, count);
  for (gsize i = 0; i < count; i++) {
    offsets[i] = rows[i] * record_bytes;
    lengths[i] = record_bytes;
  }
  if (!riffle_matcher_update_unplaced(replacing->matcher, replacing->gallery, replacing->options, count, offsets,
                                      lengths, records, error))
    return FALSE;
  if (replacing->rows)
    g_array_append_vals(replacing->rows, rows, (guint)count);
  return TRUE;
}

static gboolean add_all(Replacing *replacing, RowNumbers *numbers, GCancellable *cancellable, GError **error) {
  guint64 records = riffle_gallery_get_records(replacing->records), named = 0;
  gsize batch = divide_up(BATCH_BYTES, gallery_get_shape(replacing->records).record_bytes + sizeof(guint64));
  g_autofree guint64 *rows = g_new(guint64, batch);
  for (gssize count; (count = row_numbers_read(numbers, rows, batch, error)) != 0; named += (guint64)count) {
    if (count < 0 || g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    if (named + (guint64)count <= records && !add_batch(replacing, rows, named, (gsize)count, error))
      return FALSE;
  }
  if (named != records)
    return fail(error, RIFFLE_ERROR_INPUT, "%s names %s rows, but %s holds %s records; they must be as many",
                row_numbers_get_name(numbers), count_text(named).text, gallery_get_name(replacing->records),
                count_text(records).text);
  return TRUE;
}

gboolean inputs_read_updates(Inputs *inputs, const RiffleOptions *options, RiffleMatcher *matcher,
                             GCancellable *cancellable, GError **error) {
  RowList list = {.rows = riffle_gallery_get_records(inputs->gallery), .noun = "update", .is_counted = TRUE};
  g_autoptr(RowNumbers) numbers = row_numbers_open(options->update_rows, list, cancellable, error);
  if (!numbers)
    return FALSE;
  ReadOptions reading = options_for_probes(options);
  reading.ids_path = reading.masks_path = NULL;
  g_autoptr(RiffleGallery) records = inputs_open_beside(inputs, options->update_records, reading, cancellable, error);
  if (!records)
    return FALSE;

  gboolean keeps_rows = gallery_has_ids(records) || inputs->reads_pairs;
  g_autoptr(GArray) rows = keeps_rows ? g_array_new(FALSE, FALSE, sizeof(guint64)) : NULL;
  Replacing replacing = {
      .matcher = matcher, .gallery = inputs->gallery, .options = options, .records = records, .rows = rows};
  if (!add_all(&replacing, numbers, cancellable, error))
    return FALSE;
  if (!rows || rows->len == 0)
    return TRUE;
  if (gallery_has_ids(records))
    gallery_set_new_ids(inputs->gallery, new_ids_new(records, g_array_ref(rows)));
  if (inputs->reads_pairs)
    inputs->updates = new_ids_new(records, g_array_ref(rows));
  return TRUE;
}
