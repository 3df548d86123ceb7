#include "engine/scan/sample.h"

#include "engine/scan/workspace.h"
#include "support/units.h"

#define SEED_SHARE 64
#define RUN_BYTES 4096
#define MAX_RUNS ((guint64)1 << 31)

/* Short runs of records, evenly spaced, and visited in a scattered order so that their own order cannot flood. */
typedef struct {
  const Feed *gallery;
  guint64 runs, run_records, spacing, first, stride;
} Seeds;

gboolean sample_search(const Work *work, const Feed *feed, guint64 records, GError **error) {
  guint64 chunk_records = SAMPLE_UNITS * scanner_get_unit(work->scanner) / feed->record_bytes;
  Arrangement arrangement = {.segments = {{.mode = transfer_mode_get(TRANSFER_MAP),
                                           .records = records,
                                           .chunk_records = chunk_records,
                                           .buffers = 2,
                                           .is_sample = TRUE}},
                             .segment_count = 1,
                             .records = records};
  g_autoptr(Placement) placement =
      placement_new(scanner_get_device(work->scanner), &arrangement, feed, NULL, NULL, error);
  Work aside = *work;
  aside.placement = placement;
  aside.on_flood = NULL;
  aside.head_start = 0;
  aside.progress = NULL;
  return placement && worker_run(&aside, error);
}

static gboolean read_seeds(gpointer data, guint64 first, guint64 count, void *into, GError **error) {
  const Seeds *seeds = data;
  for (guint64 done = 0; done < count;) {
    guint64 run = (first + done) / seeds->run_records * seeds->stride % seeds->runs;
    guint64 within = (first + done) % seeds->run_records;
    guint64 piece = MIN(seeds->run_records - within, count - done);
    if (!feed_read(seeds->gallery, seeds->first + run * seeds->spacing + within, piece,
                   (guint8 *)into + done * seeds->gallery->record_bytes, error))
      return FALSE;
    done += piece;
  }
  return TRUE;
}

static gboolean are_coprime(guint64 a, guint64 b) {
  while (b > 0) {
    guint64 remainder = a % b;
    a = b;
    b = remainder;
  }
  return a == 1;
}

guint64 sample_scattering_stride(guint64 count) {
  guint64 stride = (guint64)((double)count * 0.618) + 1;
  while (!are_coprime(stride, count))
    stride++;
  return stride;
}

static Seeds seeds_of(const Placement *placement) {
  const Arrangement *arrangement = placement_get_arrangement(placement);
  guint64 records = arrangement->records;
  Seeds seeds = {placement_get_feed(placement)};
  /* A small gallery takes shorter runs, so as to have many. */
  seeds.run_records = MAX(MIN(RUN_BYTES / seeds.gallery->record_bytes, records / SEED_SHARE / 1024), 1);
  seeds.runs = CLAMP(records / SEED_SHARE / seeds.run_records, 1, MAX_RUNS);
  seeds.spacing = records / seeds.runs;
  /* The last run ends the gallery: a flood means that later records are better. */
  seeds.first = arrangement->first + records - seeds.run_records - (seeds.runs - 1) * seeds.spacing;
  seeds.stride = sample_scattering_stride(seeds.runs);
  return seeds;
}

gboolean sample_tighten_bounds(const Work *work, const Feed *feed, guint64 records, guint64 rank, GError **error) {
  if (records < rank)
    return TRUE;
  Query query = {.k = rank, .threshold = collector_get_query(work->collector)->threshold};
  g_autoptr(Collector) collector = collector_new(&query, work->probes, records, G_MAXUINT64, error);
  RifflePassStats report = {0};
  Work seeding = *work;
  seeding.label = "seed";
  seeding.collector = collector;
  seeding.report = &report;
  if (!collector || !sample_search(&seeding, feed, records, error))
    return FALSE;
  collector_tighten(work->collector, collector);
  work->report->seed_records += records;
  return TRUE;
}

gboolean sample_seed_bounds(const Work *work, GError **error) {
  Seeds seeds = seeds_of(work->placement);
  /* Seeds are numbered anew, so a probe that meets itself among them is not recognised. One more match allows for it.
   */
  guint64 rank = collector_get_depth(work->collector) + (collector_get_query(work->collector)->self ? 1 : 0);
  Feed feed = {seeds.gallery->record_bytes, read_seeds, &seeds};
  return sample_tighten_bounds(work, &feed, seeds.runs * seeds.run_records, rank, error);
}
