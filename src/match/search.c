#include "match/search.h"

#include "match/sample.h"
#include "support/units.h"

#define MOST_ROUND_PROBES (1 << 22)
#define MOST_ROUND_BYTES (4 * GIB)

static gboolean run_round(Search *search, guint64 first, guint32 count, guint64 memory_bytes, GError **error) {
  Work work = search->work;
  const Scoring *scoring = &work.program->scoring;
  g_autoptr(Probes) probes = probes_load(scoring, search->probes, first, count, error);
  g_autoptr(Collector) collector =
      probes ? collector_new(&search->query, probes, placement_get_records(work.placement), memory_bytes, error) : NULL;
  if (!collector)
    return FALSE;
  search->unscorable_probes += probes->unscorable_count;
  work.probes = probes;
  work.collector = collector;
  work.on_flood = sample_seed_bounds;
  if (!worker_run(&work, error))
    return FALSE;
  gint64 begin = clock_now();
  gboolean delivered = deliver(collector, probes, scoring, &search->recipient, error);
  trace_work(device_get_trace(scanner_get_device(work.scanner)), ACTIVITY_MERGE, "results", begin, 0);
  return delivered;
}

gboolean search_run(Search *search, GError **error) {
  const Work *work = &search->work;
  const Budget *budget = device_get_budget(scanner_get_device(work->scanner));
  guint64 records = placement_get_records(work->placement);
  /* Half, since seeding needs a second collector. */
  guint64 memory_bytes = MIN((budget->limit.host - budget->held.host) / 2, MOST_ROUND_BYTES);
  guint64 matches_each = collector_bytes_each(&search->query, records, memory_bytes);
  guint64 fitting = memory_bytes / 2 / (probes_bytes_each(work->program->scoring.shape) + matches_each);
  guint64 round = CLAMP(fitting, 1, MOST_ROUND_PROBES);

  progress_start(work->progress, "Searching", records * search->probe_count);
  for (guint64 first = 0; first < search->probe_count; first += round) {
    if (!run_round(search, first, (guint32)MIN(round, search->probe_count - first), memory_bytes, error))
      return FALSE;
  }
  return TRUE;
}
