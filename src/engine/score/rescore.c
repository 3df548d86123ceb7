/* The arithmetic is that of kernels/rescore.cl, so a score does not depend on where it was found. */
#include "engine/score/rescore.h"

#include "support/parallel.h"

#include <math.h>

#define CANDIDATES_A_PIECE 1024

typedef struct {
  const Rescoring *rescoring;
  Candidate *candidates;
} Batch;

/* As in metric-cosine.cl. */
static gboolean is_safe_norm(double norm) {
  return norm > 0x1p-400 && norm < 0x1p400;
}

/* Multiplies by the power of two that brings the largest element near 1, or as near as a normal double can. */
static void scale_near_one(double *values, gsize dimension) {
  double largest = G_MINDOUBLE;
  for (gsize i = 0; i < dimension; i++)
    largest = MAX(largest, fabs(values[i]));
  double scale = ldexp(1, -MIN(ilogb(largest), 1022));
  for (gsize i = 0; i < dimension; i++)
    values[i] *= scale;
}

/* May scale both vectors. */
static Key key_of_pair(const Scoring *scoring, double *record, double *probe, Key mark) {
  gsize dimension = scoring->shape.dimension;
  PairSums sums = pair_sums_of(record, probe, dimension);
  if (scoring->metric->needs_roots && !(is_safe_norm(sums.record_squares) && is_safe_norm(sums.probe_squares))) {
    scale_near_one(record, dimension);
    scale_near_one(probe, dimension);
    sums = pair_sums_of(record, probe, dimension);
  }
  double score = scoring->metric->plain_score(&sums);
  if (mark == KEY_TINY && fabs(score) > 2 * MIN_SAFE_SUM)
    return 0;
  return scoring_threshold_key(scoring, isfinite(score) ? score : INFINITY);
}

static gboolean rescore_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Batch *batch = data;
  const Rescoring *it = batch->rescoring;
  Shape shape = it->scoring->shape;
  ElementType packed_type = scoring_is_float64(it->scoring) ? ELEMENT_FLOAT64 : ELEMENT_FLOAT32;
  g_autofree guint8 *row = g_malloc(shape.record_bytes);
  g_autofree double *record = g_new(double, shape.dimension), *probe = g_new(double, shape.dimension);
  guint64 record_in_row = G_MAXUINT64;
  for (Candidate *candidate = batch->candidates + first; candidate < batch->candidates + first + count; candidate++) {
    if (candidate->key > KEY_TINY)
      continue;
    guint64 wanted = it->span->first_record + candidate->record;
    if (wanted != record_in_row && !feed_read(it->gallery, wanted, 1, row, error))
      return FALSE;
    record_in_row = wanted;
    elements_to_doubles(shape.type, row, record, shape.dimension);
    const guint8 *packed = it->probes->packed + (it->span->first_probe + candidate->probe) * it->probes->stride;
    elements_to_doubles(packed_type, packed, probe, shape.dimension);
    candidate->key = key_of_pair(it->scoring, record, probe, candidate->key);
  }
  return TRUE;
}

gboolean rescore_candidates(const Rescoring *rescoring, Candidate *candidates, guint32 *count, GError **error) {
  if (!parallel_for(*count, CANDIDATES_A_PIECE, rescore_piece, &(Batch){rescoring, candidates}, error))
    return FALSE;
  guint32 kept = 0;
  for (guint32 i = 0; i < *count; i++) {
    if (candidates[i].key <= rescoring->threshold)
      candidates[kept++] = candidates[i];
  }
  *count = kept;
  return TRUE;
}
