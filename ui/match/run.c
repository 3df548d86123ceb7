#include "match/run.h"

#include "api/values.h"
#include "bench/link.h"
#include "model/command-line.h"
#include "model/demo.h"
#include "model/history.h"
#include "support/units.h"

#define MAX_MATCHES 10000000
#define PASS_HOLD_TIME (NS_PER_SECOND / 3)
/* Each side of a trial gets more passes until it has this many, or they have taken this long. */
#define TRIAL_PASSES 7
#define TRIAL_SECONDS 1.5
/* A first pass is often cold, so it may take longer to get this many. */
#define MIN_TRIAL_PASSES 3
#define MAX_TRIAL_SECONDS 8.0

struct Run {
  Task task;
  JobSpec *spec;
  gboolean until_stopped, follows_another;
  Trace *trace;
  PassLog *passes;

  /* Only a trial has these. */
  JobSpec *control_spec;
  Timing control;
  guint repeats;

  /* The engine thread's. */
  MatchList *matches;

  GMutex lock;
  RunFacts latest;

  /* The main thread's. */
  RunFacts facts;
};

static gint64 run_now(const Run *run) {
  return clock_now() - trace_get_origin(run->trace);
}

static void on_query(const QueryOptions *query, const ResultsSpec *results, gpointer data) {
  Run *run = data;
  run->matches = match_list_new(results, MAX_MATCHES);
  match_list_set_query(run->matches, query);
  g_mutex_lock(&run->lock);
  run->latest.gallery = results->gallery;
  run->latest.probes = results->probes;
  g_mutex_unlock(&run->lock);
}

static void on_inputs(PairReader *pairs, Truth *truth, gpointer data) {
  Run *run = data;
  match_list_set_inputs(run->matches, pairs, truth);
}

static void on_placed(const RifflePlacementStats *placement, gpointer data) {
  Run *run = data;
  run->task.title = "Matching";
  g_mutex_lock(&run->lock);
  run->latest.placement = *placement;
  run->latest.placed_at = run_now(run);
  g_mutex_unlock(&run->lock);
}

static gboolean on_results(const RiffleBatch *batch, gpointer data, GError **error) {
  Run *run = data;
  match_list_append(run->matches, batch);
  return TRUE;
}

static void on_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data) {
  Run *run = data;
  g_mutex_lock(&run->lock);
  run->latest.placement = *placement;
  run->latest.pass = *pass;
  run->latest.pass.begin -= trace_get_origin(run->trace);
  run->latest.pass.end -= trace_get_origin(run->trace);
  run->latest.passes++;
  run->latest.search_seconds += (double)(pass->end - pass->begin) / NS_PER_SECOND;
  run->latest.matches = run->matches;
  pass_log_add(run->passes, (Span){run->latest.pass.begin, run->latest.pass.end});
  g_mutex_unlock(&run->lock);
}

static void on_control_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer seconds) {
  double length = (double)(pass->end - pass->begin) / NS_PER_SECOND;
  g_array_append_val(seconds, length);
}

static gboolean wants_more_passes(Timing timing) {
  double allowed = timing.count < MIN_TRIAL_PASSES ? MAX_TRIAL_SECONDS : TRIAL_SECONDS;
  return timing.count < TRIAL_PASSES && timing.count * timing.typical < allowed;
}

/* These two run the whole job again, since `auto` would plan otherwise for a job that repeats. A failure only leaves
 * fewer passes. */
static void time_control(Run *run, Job *job) {
  g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
  g_array_append_vals(seconds, run->control.samples, run->control.sample_count);
  JobHooks hooks = {.progress = &run->task.progress, .data = seconds, .on_pass = on_control_pass};
  while (wants_more_passes(run->control) && job_run(job, run->control_spec, &hooks, run->task.cancellable, NULL))
    run->control = timing_of((const double *)seconds->data, seconds->len);
}

static void on_further_pass(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data) {
  /* The first placement says how long the set-up took. */
  RifflePlacementStats first = ((Run *)data)->latest.placement;
  on_pass(&first, pass, data);
}

static void time_further_passes(Run *run, Job *job, const JobSpec *spec) {
  g_autoptr(JobSpec) silent = job_spec_copy_without_outputs(spec);
  JobHooks hooks = {.trace = run->trace, .progress = &run->task.progress, .data = run, .on_pass = on_further_pass};
  while (wants_more_passes(pass_log_get_timing(run->passes)) &&
         job_run(job, silent, &hooks, run->task.cancellable, NULL))
    continue;
}

/* A failure here costs only a line on the plot: the job reports what is wrong with the device. */
static void find_ceiling(Run *run) {
  const RiffleOptions *options = run->spec->options;
  g_autoptr(GArray) devices = devices_list(NULL);
  const DeviceInfo *device = devices ? devices_select(devices, options->place.device, NULL) : NULL;
  /* With shared memory there is no link, and chunks that fit a cache would beat the rate of a large copy. */
  if (!device || device->shares_host_memory)
    return;
  progress_start(&run->task.progress, "Measuring the link", 0);
  /* Measuring takes memory that a budget may not allow. */
  gboolean has_budget = options->place.device_memory > 0 || options->place.host_memory > 0;
  LinkRate rate = {0};
  gboolean known = has_budget ? link_rate_load(device->name, device->driver, &rate)
                              : bench_get_link_rate(device, &rate, run->task.cancellable, NULL);
  g_mutex_lock(&run->lock);
  run->latest.ceiling = known ? rate.upload : 0;
  g_mutex_unlock(&run->lock);
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Run *run = (Run *)task;
  find_ceiling(run);
  if (run->control_spec)
    time_control(run, job);
  pass_log_start(run->passes);
  g_autoptr(JobSpec) spec = job_spec_copy(run->spec);
  g_autofree char *repeats = g_strdup_printf("%u", run->repeats);
  if (run->repeats > 0)
    riffle_options_set(spec->options, "repeat", repeats, NULL);
  JobHooks hooks = {.trace = run->trace,
                    .progress = &run->task.progress,
                    .until_cancelled = run->until_stopped,
                    .data = run,
                    .on_warning = task_warn,
                    .on_query = on_query,
                    .on_inputs = on_inputs,
                    .on_placed = on_placed,
                    .on_results = on_results,
                    .on_pass = on_pass};
  gboolean finished = demo_prepare(run->spec, &run->task.progress, run->task.cancellable, error) &&
                      job_run(job, spec, &hooks, run->task.cancellable, error);
  if (finished && run->control_spec)
    time_further_passes(run, job, spec);
  Trace *recent = pass_log_dup_recent_trace(run->passes);
  g_mutex_lock(&run->lock);
  run->latest.recent = recent;
  run->latest.elapsed = run_now(run);
  g_mutex_unlock(&run->lock);
  return finished;
}

static void clear(Task *task) {
  Run *run = (Run *)task;
  job_spec_free(run->spec);
  trace_unref(run->trace);
  pass_log_free(run->passes);
  g_clear_pointer(&run->control_spec, job_spec_free);
  g_clear_pointer(&run->latest.recent, trace_unref);
  g_clear_pointer(&run->matches, match_list_unref);
  g_mutex_clear(&run->lock);
}

static Run *run_new_in(Trace *trace, const JobSpec *spec, gboolean until_stopped) {
  static const TaskKind kind = {
      .size = sizeof(Run), .need = TASK_USES_GALLERY, .title = "Setting Up", .execute = execute, .clear = clear};
  Run *run = task_new(&kind);
  run->spec = job_spec_copy(spec);
  run->until_stopped = until_stopped;
  run->trace = trace_ref(trace);
  run->passes = pass_log_new(trace);
  run->latest.started_at = run->latest.elapsed = run_now(run);
  g_mutex_init(&run->lock);
  return run;
}

Run *run_new(const JobSpec *spec, gboolean until_stopped) {
  g_autoptr(Trace) trace = trace_new(history_get_capacity());
  return run_new_in(trace, spec, until_stopped);
}

Run *run_new_after(const Run *earlier, const JobSpec *spec) {
  Run *run = run_new_in(earlier->trace, spec, TRUE);
  run->follows_another = TRUE;
  return run;
}

void run_make_trial(Run *run, const JobSpec *before, const Timing *timing, guint repeats) {
  run->control_spec = job_spec_copy_without_outputs(before);
  run->control = *timing;
  run->repeats = repeats;
}

Run *run_ref(Run *run) {
  return task_ref(run);
}

void run_unref(Run *run) {
  task_unref(run);
}

Task *run_get_task(Run *run) {
  return &run->task;
}

void run_poll(Run *run) {
  RifflePassStats held = run->facts.pass;
  RunState state = run->task.state;
  g_mutex_lock(&run->lock);
  run->facts = run->latest;
  g_mutex_unlock(&run->lock);
  run->facts.state = state;
  run->facts.error = state == RUN_FAILED ? run->task.error : NULL;
  if (run->facts.state == RUN_ACTIVE) {
    run->facts.elapsed = run_now(run);
    if (held.end && run->facts.pass.end - held.end < PASS_HOLD_TIME)
      run->facts.pass = held;
  }
}

const RunFacts *run_get_facts(const Run *run) {
  return &run->facts;
}

Trace *run_get_trace(const Run *run) {
  return run->trace;
}

const JobSpec *run_get_spec(const Run *run) {
  return run->spec;
}

Progress *run_get_progress(Run *run) {
  return &run->task.progress;
}

gboolean run_is_until_stopped(const Run *run) {
  return run->until_stopped;
}

PassLog *run_get_passes(const Run *run) {
  return run->passes;
}

Timing run_get_control(const Run *run) {
  return run->control;
}

gboolean run_follows_another(const Run *run) {
  return run->follows_another;
}
