#include "engine/search.h"

#include "engine/scan/sample.h"
#include "support/error.h"
#include "support/units.h"

#define MOST_ROUND_PROBES (1 << 22)
#define MOST_ROUND_BYTES (4 * GIB)

/* One device's pass. */
typedef struct {
  Work work;
  PassReport report;
  GThread *thread;
  GError *error;
} Shift;

static gpointer work_shift(gpointer data) {
  Shift *shift = data;
  if (!worker_run(&shift->work, &shift->error))
    g_cancellable_cancel(shift->work.cancellable);
  return NULL;
}

static void pass_on_cancel(GCancellable *cancelled, gpointer halt) {
  g_cancellable_cancel(halt);
}

/* One device's failure cancels the others, and is the one to report. */
static gboolean end_shifts(Search *search, Shift *shifts, GError **error) {
  GError *cause = NULL;
  for (guint i = 0; i < search->fleet->count; i++) {
    if (shifts[i].thread)
      g_thread_join(shifts[i].thread);
    report_add_pass(search->report, &shifts[i].report);
    if (shifts[i].error && (!cause || error_is_cancelled(cause))) {
      g_clear_error(&cause);
      cause = g_steal_pointer(&shifts[i].error);
    }
    g_clear_error(&shifts[i].error);
  }
  if (cause)
    g_propagate_error(error, cause);
  return !cause;
}

static gboolean run_pass(Search *search, const Probes *probes, Collector *collector, GError **error) {
  const Fleet *fleet = search->fleet;
  g_autoptr(GCancellable) halt = g_cancellable_new();
  GCancellable *cancellable = search->recipient.cancellable;
  gulong link = cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancel), halt, NULL) : 0;
  Shift shifts[MOST_DEVICES] = {0};
  for (guint i = 0; i < fleet->count; i++) {
    Station *station = fleet->stations[i];
    placement_rewind(station->placement);
    shifts[i].work = (Work){.scanner = station->scanner,
                            .program = &station->program,
                            .label = "scan",
                            .probes = probes,
                            .placement = station->placement,
                            .collector = collector,
                            .on_flood = sample_seed_bounds,
                            .progress = search->progress,
                            .cancellable = halt,
                            .report = &shifts[i].report};
  }
  for (guint i = 1; i < fleet->count; i++)
    shifts[i].thread = g_thread_try_new("device", work_shift, &shifts[i], NULL);
  /* The first device works on this thread, as does any that could get none. */
  for (guint i = 0; i < fleet->count; i++) {
    if (!shifts[i].thread)
      work_shift(&shifts[i]);
  }
  gboolean passed = end_shifts(search, shifts, error);
  g_cancellable_disconnect(cancellable, link);
  return passed;
}

static gboolean run_round(Search *search, guint64 first, guint32 count, guint64 memory_bytes, GError **error) {
  const Station *lead = search->fleet->stations[0];
  g_autoptr(Probes) probes = probes_load(&lead->program.scoring, search->probes, first, count, error);
  g_autoptr(Collector) collector =
      probes ? collector_new(&search->query, probes, lead->plan.arrangement.records, memory_bytes, error) : NULL;
  if (!collector || !run_pass(search, probes, collector, error))
    return FALSE;
  search->unscorable_probes += probes->unscorable_count;
  gint64 begin = clock_now();
  gboolean delivered = deliver(collector, probes, &lead->program.scoring, &search->recipient, error);
  trace_work(device_get_trace(lead->device), ACTIVITY_MERGE, "results", begin, 0);
  return delivered;
}

gboolean search_run(Search *search, GError **error) {
  const Station *lead = search->fleet->stations[0];
  const Budget *budget = device_get_budget(lead->device);
  guint64 records = lead->plan.arrangement.records, probes = search->report->probes;
  /* Half, since seeding needs a second collector. */
  guint64 memory_bytes = MIN((budget->limit.host - budget->held.host) / 2, MOST_ROUND_BYTES);
  guint64 matches_each = collector_bytes_each(&search->query, records, memory_bytes);
  guint64 fitting = memory_bytes / 2 / (probes_bytes_each(&lead->program.scoring) + matches_each);
  guint64 round = CLAMP(fitting, 1, MOST_ROUND_PROBES);

  progress_start(search->progress, "Searching", records * probes);
  for (guint64 first = 0; first < probes; first += round) {
    if (!run_round(search, first, (guint32)MIN(round, probes - first), memory_bytes, error))
      return FALSE;
  }
  return TRUE;
}
