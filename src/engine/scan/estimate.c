#include "engine/scan/estimate.h"

#include "engine/scan/sample.h"
#include "support/random.h"

#include <math.h>

/* With a smaller k, the sample's own candidates are as many as it spares. */
#define MIN_DEPTH 64
#define MIN_STRETCH 32
/* With more of the best k than this in the sample, the bound hardly gets tighter. */
#define ENOUGH_HITS 64
/* The sample has at most k times this many bytes. Scanning so many takes about as long as merging one candidate. */
#define CPU_BYTES_A_MATCH 2048
#define GPU_BYTES_A_MATCH 65536
/* The chance that some probe must be searched again. */
#define RISK 1e-3

typedef struct {
  const Estimate *estimate;
  const Feed *gallery;
  guint64 first, stride;
} Draw;

/* The bound is too tight if the sample holds `rank` of the best k. Their number is a sum of independent draws with the
 * mean `hits`, so Chernoff's bound gives the chance. */
guint64 estimate_safe_rank(double hits, guint64 probes) {
  double chance = RISK / (double)probes;
  guint64 rank = (guint64)hits + 1;
  while ((double)rank * (1 + log(hits / (double)rank)) - hits > log(chance))
    rank++;
  return rank;
}

Estimate estimate_plan(guint64 records, gsize record_bytes, guint64 probes, guint64 depth, gboolean on_gpu) {
  Estimate estimate = {.records = records, .depth = depth};
  if (depth < MIN_DEPTH || depth > records / MIN_STRETCH)
    return estimate;
  guint64 useful = MIN(records / MIN_STRETCH, records / depth * ENOUGH_HITS);
  guint64 scannable = depth * (on_gpu ? GPU_BYTES_A_MATCH : CPU_BYTES_A_MATCH) / record_bytes;
  guint64 sampled = MIN(useful, MIN(scannable, probes * depth / CANDIDATES_A_READ));
  double hits = (double)depth * (double)sampled / (double)records;
  if (hits < 0.5)
    return estimate;
  estimate.sampled = sampled;
  /* Under --self, one of the sample's matches may be the probe. */
  estimate.rank = estimate_safe_rank(hits, probes) + 1;
  return estimate;
}

/* The first stretches are longer by one record each, so that none is left over. */
guint64 estimate_sampled_record(const Estimate *estimate, guint64 index) {
  guint64 stretch = estimate->records / estimate->sampled, longer = estimate->records % estimate->sampled;
  return index * stretch + MIN(index, longer) + random_at(0, index) % (stretch + (index < longer));
}

guint64 estimate_head_start(const Estimate *estimate) {
  return (guint64)((double)estimate->sampled * (double)estimate->depth / (double)estimate->rank);
}

/* The stretches are visited with a stride, so that a gallery ordered worst to best cannot flood the sample's search. */
static gboolean read_sample(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const Draw *draw = data;
  for (guint64 i = 0; i < count; i++) {
    guint64 index = (first + i) * draw->stride % draw->estimate->sampled;
    if (!feed_read(draw->gallery, draw->first + estimate_sampled_record(draw->estimate, index), 1,
                   (guint8 *)into + i * draw->gallery->record_bytes, error))
      return FALSE;
  }
  return TRUE;
}

gboolean estimate_bounds(const Estimate *estimate, const Work *work, GError **error) {
  Draw draw = {.estimate = estimate,
               .gallery = placement_get_feed(work->placement),
               .first = placement_get_arrangement(work->placement)->first,
               .stride = sample_scattering_stride(estimate->sampled)};
  Sample sample = {{draw.gallery->record_bytes, read_sample, &draw}, estimate->sampled};
  return sample_tighten_bounds(work, &sample, estimate->rank, error);
}
