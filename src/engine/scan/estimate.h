/* Estimated bounds, which spare a search with a large k most of the candidates of its first scans.
 *
 * A sample takes one record at random from each of many equal stretches of the gallery. The match at a certain rank in
 * it is almost surely worse than the gallery's kth best, whatever the gallery's order. A pass proves that by finding k
 * matches within the bound, and a probe for which it finds fewer must be searched again. */
#pragma once

#include "engine/scan/worker.h"

typedef struct {
  guint64 records, depth; /* the gallery's, and the k of its search */
  guint64 sampled;        /* 0 where an estimate would not pay */
  guint64 rank;           /* of the match that gives the bound, from 1 */
} Estimate;

/* The best rank that is safe for each of so many probes, in a sample that holds `hits` of the best k on average. */
guint64 estimate_safe_rank(double hits, guint64 probes);
Estimate estimate_plan(guint64 records, gsize record_bytes, guint64 probes, guint64 depth, gboolean on_gpu);
/* The sample's `index`th record, counted from the first that is searched. */
guint64 estimate_sampled_record(const Estimate *estimate, guint64 index);
/* How many records a search would have to scan to get bounds as tight. */
guint64 estimate_head_start(const Estimate *estimate);

/* Searches the sample, and gives the work's collector its bounds. */
gboolean estimate_bounds(const Estimate *estimate, const Work *work, GError **error);
