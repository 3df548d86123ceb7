#include "engine/scan/sample.h"

#include "engine/scan/workspace.h"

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

static Collector *new_collector(const Work *work, const Sample *sample, guint64 rank, GError **error) {
  const Query *whole = collector_get_query(work->collector);
  Query query = {.k = rank,
                 .threshold = whole->threshold,
                 .subset = sample->subset,
                 .record_groups = sample->groups,
                 .probe_groups = whole->probe_groups,
                 .rotator = whole->rotator};
  if (!work->probes->roles)
    return collector_new(&query, work->probes, sample->records, G_MAXUINT64, error);
  Collector *collector =
      collector_new_for_lists(&query, collector_get_first_list(work->collector), collector_count_lists(work->collector),
                              sample->records, G_MAXUINT64, error);
  if (collector)
    collector_set_probes(collector, work->probes);
  return collector;
}

gboolean sample_tighten_bounds(const Work *work, const Sample *sample, guint64 rank, GError **error) {
  if ((sample->groups ? sample->groups->count : sample->records) < rank)
    return TRUE;
  g_autoptr(Collector) collector = new_collector(work, sample, rank, error);
  RifflePassStats report = {0};
  Work seeding = *work;
  seeding.label = "seed";
  seeding.collector = collector;
  seeding.report = &report;
  if (!collector || !sample_search(&seeding, &sample->feed, sample->records, error))
    return FALSE;
  collector_tighten(work->collector, collector);
  work->report->seed_records += sample->records;
  return TRUE;
}
