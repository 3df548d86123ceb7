/* Reads a probe and a record as a search saw them, with its updates, and scores them on the host. Any thread may. */
#pragma once

#include "engine/score/metric.h"
#include "gallery/new-ids.h"

typedef struct PairReader {
  RiffleGallery *gallery, *probes;
  Scoring scoring;
  NewIds *updates; /* which new record stands in a row, or NULL */
} PairReader;

/* Keeps references to the galleries, and takes `updates`. */
PairReader *pair_reader_new(RiffleGallery *gallery, RiffleGallery *probes, const Scoring *scoring, NewIds *updates);
PairReader *pair_reader_ref(PairReader *reader);
void pair_reader_unref(PairReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairReader, pair_reader_unref)

/* Each has `count` values, as `shape_widen` gives them. */
typedef struct {
  double *probe, *record;
  gsize count;
} PairValues;

void pair_values_clear(PairValues *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PairValues, pair_values_clear)

gboolean pair_reader_read(const PairReader *reader, guint64 probe, guint64 record, PairValues *values, GError **error);
/* It sums in float64, so it may differ in the last digits from a search that summed in float32. */
double pair_reader_score(const PairReader *reader, const PairValues *values);
/* The values of one row of any gallery, to be freed. Sets `count`. */
double *gallery_dup_values(const RiffleGallery *gallery, guint64 row, gsize *count, GError **error);
