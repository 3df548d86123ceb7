#include "engine/search.h"

#include "engine/probe-walk.h"
#include "engine/scan/estimate.h"
#include "engine/scan/sample.h"
#include "engine/scan/seeds.h"
#include "support/error.h"
#include "support/units.h"

#define MAX_ROUND_PROBES (1 << 22)
#define MAX_ROUND_BYTES (4 * GIB)

/* One device's pass. */
typedef struct {
  Work work;
  RifflePassStats report;
  GThread *thread;
  GError *error;
} WorkerThread;

static gpointer run_worker_thread(gpointer data) {
  WorkerThread *worker_thread = data;
  if (!worker_run(&worker_thread->work, &worker_thread->error))
    g_cancellable_cancel(worker_thread->work.cancellable);
  return NULL;
}

static void pass_on_cancel(GCancellable *cancelled, gpointer halt) {
  g_cancellable_cancel(halt);
}

/* One device's failure cancels the others, and is the one to report. */
static gboolean end_worker_threads(Search *search, WorkerThread *worker_threads, GError **error) {
  GError *cause = NULL;
  for (guint i = 0; i < search->device_set->count; i++) {
    if (worker_threads[i].thread)
      g_thread_join(worker_threads[i].thread);
    report_add_pass(search->report, &worker_threads[i].report);
    if (worker_threads[i].error && (!cause || error_is_cancelled(cause))) {
      g_clear_error(&cause);
      cause = g_steal_pointer(&worker_threads[i].error);
    }
    g_clear_error(&worker_threads[i].error);
  }
  if (cause)
    g_propagate_error(error, cause);
  return !cause;
}

static Work work_of_shard(const Work *shared, DeviceShard *shard) {
  Work work = *shared;
  work.scanner = shard->scanner;
  work.program = &shard->program;
  work.placement = shard->placement;
  return work;
}

static gboolean run_pass(Search *search, const Work *shared, GError **error) {
  const DeviceSet *device_set = search->device_set;
  g_autoptr(GCancellable) halt = g_cancellable_new();
  GCancellable *cancellable = search->recipient.cancellable;
  gulong link = cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancel), halt, NULL) : 0;
  WorkerThread worker_threads[MAX_DEVICES] = {0};
  for (guint i = 0; i < device_set->count; i++) {
    DeviceShard *shard = device_set->shards[i];
    placement_rewind(shard->placement);
    worker_threads[i].work = work_of_shard(shared, shard);
    worker_threads[i].work.cancellable = halt;
    worker_threads[i].work.report = &worker_threads[i].report;
  }
  for (guint i = 1; i < device_set->count; i++)
    worker_threads[i].thread = g_thread_try_new("device", run_worker_thread, &worker_threads[i], NULL);
  /* The first device works on this thread, as does any that could get none. */
  for (guint i = 0; i < device_set->count; i++) {
    if (!worker_threads[i].thread)
      run_worker_thread(&worker_threads[i]);
  }
  gboolean passed = end_worker_threads(search, worker_threads, error);
  g_cancellable_disconnect(cancellable, link);
  return passed;
}

static gboolean crosses_link(const DeviceShard *shard) {
  const Arrangement *arrangement = &shard->plan.arrangement;
  gboolean is_resident = TRUE;
  for (guint i = 0; i < arrangement->segment_count; i++)
    is_resident &= arrangement->segments[i].mode == transfer_mode_get(TRANSFER_RESIDENT);
  return !is_resident && !device_get_info(shard->device)->shares_host_memory;
}

/* An estimate may call for a second pass, and a gallery must not cross a link twice. */
static Estimate plan_estimate(const DeviceSet *device_set, const Work *shared) {
  for (guint i = 0; i < device_set->count; i++) {
    if (crosses_link(device_set->shards[i]))
      return (Estimate){0};
  }
  const DeviceShard *lead = device_set->shards[0];
  /* A device that selects takes its own samples. */
  if (worker_selected_count(&lead->program, shared->collector) > 0)
    return (Estimate){0};
  return estimate_plan(lead->plan.arrangement.records, lead->program.scoring.shape.record_bytes, shared->probes->count,
                       collector_get_depth(shared->collector), device_get_info(lead->device)->type == DEVICE_GPU);
}

static gboolean collect(Search *search, const Probes *probes, Collector *collector, GError **error) {
  Work shared = {.label = "scan",
                 .probes = probes,
                 .collector = collector,
                 .on_flood = seeds_tighten_after_flood,
                 .progress = search->progress,
                 .cancellable = search->recipient.cancellable,
                 .report = search->report};
  Work lead = work_of_shard(&shared, search->device_set->shards[0]);
  if (search->other_records)
    return sample_search(&lead, search->other_records, search->other_record_count, error);
  if (!query_is_plain(&search->query))
    return seeds_tighten_for_groups(&lead, &shared.head_start, error) && run_pass(search, &shared, error);
  Estimate estimate = plan_estimate(search->device_set, &shared);
  if (estimate.sampled == 0)
    return run_pass(search, &shared, error);

  shared.head_start = estimate_head_start(&estimate);
  if (!estimate_bounds(&estimate, &lead, error) || !run_pass(search, &shared, error))
    return FALSE;
  if (!collector_reopen_short(collector))
    return TRUE;
  /* The first pass has taken the progress to its end. */
  shared.progress = NULL;
  shared.head_start = 0;
  return run_pass(search, &shared, error);
}

/* Some lists, which fit in memory together. */
typedef struct {
  guint64 first, count;
  guint64 most_probes; /* at a time */
  guint64 records, memory_bytes;
} Round;

static const Scoring *scoring_in(const Search *search) {
  return &search->device_set->shards[0]->program.scoring;
}

static Trace *trace_in(const Search *search) {
  return device_get_trace(search->device_set->shards[0]->device);
}

static Collector *collect_plainly(Search *search, const Round *round, GError **error) {
  gint64 begin = clock_now();
  g_autoptr(Probes) probes =
      probes_load(scoring_in(search), search->probes, round->first, (guint32)round->count, error);
  trace_work(trace_in(search), ACTIVITY_STAGE, "probes", begin, round->count * search->probes->record_bytes);
  g_autoptr(Collector) collector =
      probes ? collector_new(&search->query, probes, round->records, round->memory_bytes, error) : NULL;
  if (!collector || !collect(search, probes, collector, error))
    return NULL;
  search->unscorable_probes += probes->unscorable_count;
  return g_steal_pointer(&collector);
}

/* A group may have more probes than fit in memory, so its list may take several passes. */
static Collector *collect_by_role(Search *search, ProbeWalk *walk, const Round *round, GError **error) {
  g_autoptr(Collector) collector = collector_new_for_lists(&search->query, round->first, (guint32)round->count,
                                                           round->records, round->memory_bytes, error);
  while (collector) {
    gint64 begin = clock_now();
    g_autoptr(Probes) probes = NULL;
    if (!probe_walk_load(walk, scoring_in(search), round->first, round->first + round->count, round->most_probes,
                         &probes, error))
      return NULL;
    if (!probes)
      break;
    trace_work(trace_in(search), ACTIVITY_STAGE, "probes", begin, probes->count * search->probes->record_bytes);
    collector_set_probes(collector, probes);
    if (!collect(search, probes, collector, error))
      return NULL;
    search->unscorable_probes += probes->unscorable_count;
  }
  return g_steal_pointer(&collector);
}

static gboolean run_round(Search *search, ProbeWalk *walk, const Round *round, GError **error) {
  g_autoptr(Collector) collector = query_is_plain(&search->query) ? collect_plainly(search, round, error)
                                                                  : collect_by_role(search, walk, round, error);
  if (!collector || search->query.forest)
    return collector != NULL;
  gint64 begin = clock_now();
  gboolean delivered = deliver(collector, scoring_in(search), &search->recipient, error);
  trace_work(trace_in(search), ACTIVITY_MERGE, "results", begin, 0);
  return delivered;
}

guint64 search_count_lists(const Search *search) {
  return search->query.probe_groups ? search->query.probe_groups->count : search->probe_rows;
}

guint64 search_count_probes(const Search *search) {
  return subset_count(search->query.probe_subset, 0, search->probe_rows) * rotator_count(search->query.rotator);
}

gboolean search_run(Search *search, GError **error) {
  const DeviceShard *lead = search->device_set->shards[0];
  const Budget *budget = device_get_budget(lead->device);
  /* A round takes half of the free memory, since seeding needs a second collector. */
  Round round = {.records = search->other_records ? search->other_record_count : lead->plan.arrangement.records,
                 .memory_bytes = MIN((budget->limit.host - budget->held.host) / 2, MAX_ROUND_BYTES)};
  guint64 bytes_each = probes_bytes_each(scoring_in(search)) +
                       (query_is_plain(&search->query) ? 0 : sizeof(ProbeRole)) +
                       collector_bytes_each(&search->query, round.records, round.memory_bytes);
  round.most_probes = CLAMP(round.memory_bytes / 2 / bytes_each, 1, MAX_ROUND_PROBES);
  g_auto(ProbeWalk) walk = {0};
  if (!probe_walk_init(&walk, &search->query, search->probes, search->probe_rows, error))
    return FALSE;

  progress_start(search->progress, "Searching", round.records * search_count_probes(search));
  guint64 lists = search_count_lists(search), most_lists = search->query.forest ? lists : round.most_probes;
  for (; round.first < lists; round.first += round.count) {
    round.count = MIN(most_lists, lists - round.first);
    if (!run_round(search, &walk, &round, error))
      return FALSE;
  }
  return TRUE;
}
