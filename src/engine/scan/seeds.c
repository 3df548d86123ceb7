#include "engine/scan/seeds.h"

#include "engine/scan/sample.h"
#include "support/random.h"

#include <math.h>

#define SEED_SHARE 64
#define RUN_BYTES 4096
#define MAX_SEEDS ((guint64)1 << 31)
/* With a subset or groups, the host looks up each seed. */
#define MAX_LOOKED_UP_SEEDS ((guint64)1 << 20)
/* With fewer candidates to spare, or smaller groups, a search of seeds costs more than it saves. */
#define MIN_SPARED_CANDIDATES 65536
#define MIN_GROUP_RECORDS 8
/* With fewer seeds than this for each wanted match, their bound lets too many pairs through. */
#define MIN_SEEDS_A_MATCH 4

/* Short runs of records, one in each stretch of `spacing`. They are visited in a scattered order, so that their own
 * order cannot flood. */
typedef struct {
  const Feed *gallery;
  guint64 runs, run_records, spacing, first, stride;
} Seeds;

static Seeds seeds_make(const Placement *placement, guint64 count, guint64 run_records) {
  const Arrangement *arrangement = placement_get_arrangement(placement);
  Seeds seeds = {placement_get_feed(placement), MAX(count / run_records, 1), run_records};
  seeds.spacing = arrangement->records / seeds.runs;
  seeds.first = arrangement->first + arrangement->records - seeds.runs * seeds.spacing;
  seeds.stride = sample_scattering_stride(seeds.runs);
  return seeds;
}

/* The last run ends the gallery, since a flood means that later records are better. The others lie anywhere in their
 * stretches, or groups and subsets that take turns could be missed altogether. */
static guint64 record_of_seed(const Seeds *seeds, guint64 seed) {
  guint64 run = seed / seeds->run_records * seeds->stride % seeds->runs;
  guint64 slack = seeds->spacing - seeds->run_records;
  guint64 offset = run == seeds->runs - 1 ? slack : random_at(0, run) % (slack + 1);
  return seeds->first + run * seeds->spacing + offset + seed % seeds->run_records;
}

static gboolean read_seeds(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const Seeds *seeds = data;
  for (guint64 done = 0; done < count;) {
    guint64 piece = MIN(seeds->run_records - (first + done) % seeds->run_records, count - done);
    if (!feed_read(seeds->gallery, record_of_seed(seeds, first + done), piece,
                   (guint8 *)into + done * seeds->gallery->record_bytes, error))
      return FALSE;
    done += piece;
  }
  return TRUE;
}

static RiffleSubset *new_seed_subset(const Seeds *seeds, guint64 count, const RiffleSubset *subset, GError **error) {
  RiffleSubset *allowed = riffle_subset_new(count, FALSE, error);
  for (gint64 seed = 0; allowed && seed < (gint64)count; seed++)
    riffle_subset_set(allowed, 1, &seed, subset_has(subset, record_of_seed(seeds, (guint64)seed)), NULL);
  return allowed;
}

static RiffleGroups *new_seed_groups(const Seeds *seeds, guint64 count, const RiffleGroups *groups, GError **error) {
  g_autofree gint64 *labels = g_new(gint64, count);
  for (guint64 seed = 0; seed < count; seed++)
    labels[seed] = (gint64)groups_find(groups, record_of_seed(seeds, seed));
  return riffle_groups_new(count, labels, error);
}

/* The groups of which at most one record may count towards a bound, or NULL. */
static const RiffleGroups *groups_of(const Query *query) {
  return query->record_groups ? query->record_groups : query->own_groups;
}

/* A bound from a record that is left out, or from several records of one group, would lose true matches. */
static gboolean tighten_bounds(const Work *work, Seeds seeds, GError **error) {
  const Query *query = collector_get_query(work->collector);
  guint64 count = seeds.runs * seeds.run_records;
  g_autoptr(RiffleSubset) subset = query->subset ? new_seed_subset(&seeds, count, query->subset, error) : NULL;
  if (query->subset && !subset)
    return FALSE;
  g_autoptr(RiffleGroups) groups = groups_of(query) ? new_seed_groups(&seeds, count, groups_of(query), error) : NULL;
  if (groups_of(query) && !groups)
    return FALSE;
  /* Seeds are numbered anew, so a probe that meets itself or its own group among them is not recognised. One more match
   * allows for it. */
  guint64 rank = collector_get_depth(work->collector) + (query->self ? 1 : 0);
  Sample sample = {{seeds.gallery->record_bytes, read_seeds, &seeds}, count, subset, groups};
  return sample_tighten_bounds(work, &sample, rank, error);
}

gboolean seeds_tighten_after_flood(const Work *work, GError **error) {
  const Query *query = collector_get_query(work->collector);
  guint64 count = MIN(placement_get_arrangement(work->placement)->records / SEED_SHARE,
                      query->subset || groups_of(query) ? MAX_LOOKED_UP_SEEDS : MAX_SEEDS);
  /* A small gallery takes shorter runs, so as to have many. */
  guint64 run_records = MAX(MIN(RUN_BYTES / placement_get_feed(work->placement)->record_bytes, count / 1024), 1);
  return tighten_bounds(work, seeds_make(work->placement, count, run_records), error);
}

gboolean seeds_tighten_for_groups(const Work *work, guint64 *head_start, GError **error) {
  const RiffleGroups *groups = collector_get_query(work->collector)->record_groups;
  /* Where groups are scattered, the first records already belong to many. */
  if (!groups || !groups_are_in_order(groups) || groups->rows <= MIN_GROUP_RECORDS * groups->count)
    return TRUE;
  double depth = (double)collector_get_depth(work->collector);
  double spared = (double)work->probes->count * depth * (double)groups->rows / (double)groups->count;
  /* With n seeds, depth / n of those pairs still pass. This n makes the two costs equal. */
  double best_count = MIN(sqrt(spared * depth / CANDIDATES_A_READ), MAX_LOOKED_UP_SEEDS);
  guint64 count = MIN((guint64)best_count, placement_get_arrangement(work->placement)->records / MIN_GROUP_RECORDS);
  if (spared < MIN_SPARED_CANDIDATES || (double)count < MIN_SEEDS_A_MATCH * depth)
    return TRUE;
  *head_start = count;
  return tighten_bounds(work, seeds_make(work->placement, count, 1), error);
}
