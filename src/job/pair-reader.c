#include "job/pair-reader.h"

PairReader *pair_reader_new(RiffleGallery *gallery, RiffleGallery *probes, const Scoring *scoring, NewIds *updates) {
  PairReader *reader = g_atomic_rc_box_new(PairReader);
  *reader = (PairReader){.gallery = riffle_gallery_ref(gallery),
                         .probes = riffle_gallery_ref(probes),
                         .scoring = *scoring,
                         .updates = updates};
  return reader;
}

PairReader *pair_reader_ref(PairReader *reader) {
  return g_atomic_rc_box_acquire(reader);
}

static void pair_reader_clear(gpointer data) {
  PairReader *reader = data;
  riffle_gallery_unref(reader->gallery);
  riffle_gallery_unref(reader->probes);
  g_clear_pointer(&reader->updates, new_ids_free);
}

void pair_reader_unref(PairReader *reader) {
  g_atomic_rc_box_release_full(reader, pair_reader_clear);
}

void pair_values_clear(PairValues *values) {
  g_clear_pointer(&values->probe, g_free);
  g_clear_pointer(&values->record, g_free);
}

double *gallery_dup_values(const RiffleGallery *gallery, guint64 row, gsize *count, GError **error) {
  Shape shape = gallery_get_shape(gallery);
  g_autofree guint8 *bytes = g_malloc(shape.record_bytes);
  if (!gallery_read(gallery, row, 1, bytes, error))
    return NULL;
  *count = shape_count_values(shape);
  double *values = g_new(double, *count);
  shape_widen(shape, bytes, values);
  return values;
}

static double *dup_record(const PairReader *reader, guint64 row, gsize *count, GError **error) {
  const RiffleGallery *replacements = reader->updates ? new_ids_find(reader->updates, &row) : NULL;
  return gallery_dup_values(replacements ? replacements : reader->gallery, row, count, error);
}

gboolean pair_reader_read(const PairReader *reader, guint64 probe, guint64 record, PairValues *values, GError **error) {
  if (reader->probes == reader->gallery)
    values->probe = dup_record(reader, probe, &values->count, error);
  else
    values->probe = gallery_dup_values(reader->probes, probe, &values->count, error);
  values->record = values->probe ? dup_record(reader, record, &values->count, error) : NULL;
  return values->record != NULL;
}

double pair_reader_score(const PairReader *reader, const PairValues *values) {
  PairSums sums = pair_sums_of(values->record, values->probe, values->count);
  return reader->scoring.metric->plain_score(&sums);
}
