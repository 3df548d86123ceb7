#include "job/job.h"

#include "api/values.h"
#include "api/watch.h"
#include "cluster/ranks.h"
#include "engine/report.h"
#include "io/output.h"
#include "io/source.h"
#include "job/job-inputs.h"
#include "job/stats.h"
#include "results/results.h"
#include "support/error.h"
#include "support/units.h"
#include "trace/chrome.h"

/* So that a long run does not grow without end. */
#define MAX_PASSES_KEPT 10000

struct Job {
  RiffleMatcher *matcher;
  RiffleGallery *gallery;
  JobSpec *spec; /* that opened the gallery */
};

typedef struct {
  Job *job;
  const JobSpec *spec;
  const JobHooks *hooks;
  GCancellable *cancellable;
  Trace *trace;
  RiffleWatch *watch;
  Inputs inputs;
  ResultsSpec described; /* borrows from `inputs` */
  Truth *truth;          /* or NULL */
  Results *results;
  Output *trace_file, *stats_file;
  GArray *passes;
  guint64 dropped_passes;
  RifflePlacementStats placement;
} Run;

Job *job_new(void) {
  Job *job = g_new0(Job, 1);
  job->matcher = riffle_matcher_new();
  return job;
}

static void close_gallery(Job *job) {
  riffle_matcher_unplace(job->matcher);
  g_clear_pointer(&job->gallery, riffle_gallery_unref);
  g_clear_pointer(&job->spec, job_spec_free);
}

void job_free(Job *job) {
  close_gallery(job);
  riffle_matcher_free(job->matcher);
  g_free(job);
}

static void run_clear(Run *run) {
  RiffleMatcher *matcher = run->job->matcher;
  riffle_matcher_set_watch(matcher, NULL);
  riffle_matcher_set_progress(matcher, NULL);
  riffle_matcher_on_warning(matcher, NULL, NULL);
  riffle_matcher_set_exchange(matcher, NULL, NULL, NULL);
  progress_start(run->hooks->progress, NULL, 0);
  g_clear_pointer(&run->results, results_free);
  g_clear_pointer(&run->trace_file, output_free);
  g_clear_pointer(&run->stats_file, output_free);
  riffle_watch_free(run->watch);
  g_clear_pointer(&run->trace, trace_unref);
  g_array_unref(run->passes);
  g_clear_pointer(&run->truth, truth_unref);
  inputs_clear(&run->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void warn(const char *text, gpointer data) {
  const Run *run = data;
  /* Later passes would only repeat the first's. */
  if (run->hooks->on_warning && run->passes->len == 0)
    run->hooks->on_warning(text, run->hooks->data);
}

static gboolean holds_gallery_of(const Job *job, const JobSpec *spec) {
  /* Updates change a gallery's records and ids for good, and their files may differ from run to run. */
  if (!job->gallery || spec->options->update_rows || job->spec->options->update_rows)
    return FALSE;
  return g_strv_equal((const char **)job->spec->galleries, (const char **)spec->galleries) &&
         options_open_same_gallery(job->spec->options, spec->options) && !gallery_is_stale(job->gallery);
}

/* Only rank 0 sees the merged matches, so only it needs the answers. */
static gboolean open_truth(Run *run, PairReader *pairs, GError **error) {
  if (!run->spec->options->truth || (run->hooks->ranks && run->hooks->ranks->rank > 0))
    return TRUE;
  run->truth = truth_open(run->spec->options, pairs, run->cancellable, error);
  return run->truth != NULL;
}

static gboolean open_inputs(Run *run, GError **error) {
  Job *job = run->job;
  gint64 begin = clock_now();
  progress_start(run->hooks->progress, "Reading", 0);
  if (!holds_gallery_of(job, run->spec))
    close_gallery(job);
  gboolean opened = inputs_open(&run->inputs, run->spec, job->gallery, run->cancellable, error);
  /* Other probes may have settled the same files in another way. */
  if (run->inputs.gallery && run->inputs.gallery != job->gallery) {
    close_gallery(job);
    job->gallery = riffle_gallery_ref(run->inputs.gallery);
    job->spec = job_spec_copy(run->spec);
  }
  run->inputs.reads_pairs = run->spec->options->truth || run->hooks->on_inputs;
  if (opened && run->spec->options->update_rows)
    opened = inputs_read_updates(&run->inputs, run->spec->options, job->matcher, run->cancellable, error);
  opened = opened && inputs_load_query(&run->inputs, run->spec->options, run->cancellable, error);
  trace_phase(run->trace, "open", begin);
  const Ranks *ranks = run->hooks->ranks;
  if (!opened)
    return FALSE;
  if (ranks && !ranks_check_inputs(ranks, riffle_gallery_get_records(job->gallery),
                                   riffle_gallery_get_records(run->inputs.probes), error))
    return FALSE;
  g_autoptr(PairReader) pairs = inputs_new_pair_reader(&run->inputs);
  if (!open_truth(run, pairs, error))
    return FALSE;
  g_ptr_array_foreach(run->inputs.warnings, (GFunc)(GCallback)warn, run);
  run->described = inputs_describe_results(&run->inputs);
  if (run->hooks->on_opened)
    run->hooks->on_opened(job->gallery, run->inputs.probes, run->described.score_type, run->hooks->data);
  if (run->hooks->on_query)
    run->hooks->on_query(&run->inputs.query, &run->described, run->hooks->data);
  if (run->hooks->on_inputs)
    run->hooks->on_inputs(pairs, run->truth, run->hooks->data);
  return TRUE;
}

static gboolean check_files(const Run *run, GError **error) {
  const RiffleOptions *options = run->spec->options;
  gboolean prints = !options->output && run->hooks->prints_results;
  const char *named[] = {prints ? "-" : options->output, options->scores, options->trace, options->stats};
  const char *outputs[G_N_ELEMENTS(named) + 1] = {NULL};
  for (gsize i = 0, count = 0; i < G_N_ELEMENTS(named); i++) {
    if (named[i])
      outputs[count++] = named[i];
  }
  g_auto(GStrv) inputs = inputs_dup_paths(run->spec);
  return sources_check_distinct((const char *const *)inputs, error) &&
         outputs_check_distinct(outputs, (const char *const *)inputs, error);
}

static gboolean open_outputs(Run *run, GError **error) {
  const RiffleOptions *options = run->spec->options;
  if (run->hooks->ranks && run->hooks->ranks->rank > 0)
    return TRUE;
  gboolean lists = options->output || run->hooks->prints_results;
  if (lists || options->scores) {
    ResultsSpec spec = run->described;
    spec.path = options->output;
    spec.scores_path = options->scores;
    spec.scores_only = !lists;
    run->results = results_new(&spec, error);
    if (!run->results)
      return FALSE;
  }
  run->stats_file = options->stats ? output_open(options->stats, error) : NULL;
  if (options->stats && !run->stats_file)
    return FALSE;
  run->trace_file = options->trace ? output_open(options->trace, error) : NULL;
  return !options->trace || run->trace_file;
}

static guint64 count_passes(const Run *run) {
  return MAX(run->spec->options->place.passes, 1);
}

/* Tells the matcher where to report, and which rank this is. */
static gboolean connect_matcher(Run *run, GError **error) {
  static const Ranks alone;
  RiffleMatcher *matcher = run->job->matcher;
  const Ranks *ranks = run->hooks->ranks ? run->hooks->ranks : &alone;
  run->watch = run->trace ? watch_new_for_trace(run->trace) : NULL;
  riffle_matcher_set_watch(matcher, run->watch);
  riffle_matcher_set_progress(matcher, run->hooks->progress);
  riffle_matcher_on_warning(matcher, warn, run);
  if (run->hooks->ranks)
    ranks_connect(ranks, matcher);
  return riffle_matcher_set_share(matcher, ranks->rank, ranks->size, ranks->local_rank, ranks->local_size, error);
}

static gboolean place_and_prepare(Run *run, GError **error) {
  RiffleMatcher *matcher = run->job->matcher;
  const JobHooks *hooks = run->hooks;
  g_autoptr(RiffleOptions) options = options_copy_for_matcher(run->spec->options);
  /* Without --repeat a job makes one pass, where a matcher would plan for many. */
  options->place.passes = hooks->until_cancelled ? G_MAXUINT64 : count_passes(run);
  query_options_clear(&options->query);
  options->query = query_options_copy(&run->inputs.query);
  if (!riffle_matcher_open_devices(matcher, options, error))
    return FALSE;
  if (hooks->on_devices_opened)
    hooks->on_devices_opened(hooks->data);
  if (!riffle_matcher_place(matcher, run->inputs.gallery, options, run->cancellable, error))
    return FALSE;
  return riffle_matcher_prepare(matcher, run->inputs.probes, NULL, error);
}

static gboolean place(Run *run, GError **error) {
  RiffleMatcher *matcher = run->job->matcher;
  const JobHooks *hooks = run->hooks;
  if (!connect_matcher(run, error))
    return FALSE;
  gint64 begin = clock_now();
  progress_start(hooks->progress, "Placing", 0);
  gboolean placed = place_and_prepare(run, error);
  trace_phase(run->trace, "place", begin);
  if (!placed)
    return FALSE;
  run->placement = *riffle_matcher_get_placement_stats(matcher);
  if (hooks->on_placed)
    hooks->on_placed(&run->placement, hooks->data);
  return TRUE;
}

static gboolean pass_on_results(const RiffleBatch *batch, gpointer data, GError **error) {
  const Run *run = data;
  const JobHooks *hooks = run->hooks;
  if (run->results && !results_write(batch, run->results, error))
    return FALSE;
  if (run->truth)
    truth_count(run->truth, batch);
  return !hooks->on_results || hooks->on_results(batch, hooks->data, error);
}

static gboolean run_pass(Run *run, RifflePassStats *pass, GError **error) {
  RiffleMatcher *matcher = run->job->matcher;
  if (g_cancellable_set_error_if_cancelled(run->cancellable, error))
    return FALSE;
  /* Only the first pass's results are kept. */
  RiffleBatchFunc on_batch = run->passes->len == 0 ? pass_on_results : NULL;
  if (!riffle_matcher_query(matcher, run->inputs.probes, NULL, on_batch, run, run->cancellable, error))
    return FALSE;
  run->placement = *riffle_matcher_get_placement_stats(matcher);
  *pass = *riffle_matcher_get_pass_stats(matcher);
  gboolean matcher_has_warned = pass->met_unscored;
  if (run->hooks->ranks && !ranks_gather_reports(run->hooks->ranks, &run->placement, pass, error))
    return FALSE;
  if (pass->met_unscored && !matcher_has_warned)
    warn(UNSCORED_WARNING, run);
  return TRUE;
}

static gboolean finish_recall(Run *run, GError **error) {
  if (!truth_finish(run->truth, run->cancellable, error))
    return FALSE;
  if (run->hooks->on_recall)
    run->hooks->on_recall(truth_get_recall(run->truth), run->hooks->data);
  return TRUE;
}

static gboolean search_once(Run *run, GError **error) {
  RifflePassStats pass;
  if (!run_pass(run, &pass, error))
    return FALSE;
  if (run->truth && run->passes->len == 0 && !finish_recall(run, error))
    return FALSE;
  if (run->passes->len < MAX_PASSES_KEPT)
    g_array_append_val(run->passes, pass);
  else
    run->dropped_passes++;
  if (run->hooks->on_pass)
    run->hooks->on_pass(&run->placement, &pass, run->hooks->data);
  return TRUE;
}

static gboolean search(Run *run, GError **error) {
  gboolean endless = run->hooks->until_cancelled;
  g_autoptr(GError) cause = NULL;
  for (guint64 done = 0; endless || done < count_passes(run); done++) {
    if (search_once(run, &cause))
      continue;
    if (endless && done > 0 && error_is_cancelled(cause))
      break;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  return TRUE;
}

static gboolean write_trace(Run *run, GError **error) {
  if (!run->trace_file)
    return TRUE;
  progress_start(run->hooks->progress, "Writing the trace", 0);
  ChromeWriter *writer = chrome_writer_new(run->trace, output_get_stream(run->trace_file), run->spec->options->trace);
  while (chrome_writer_step(writer))
    progress_advance(run->hooks->progress, 1);
  chrome_writer_finish(writer);
  if (!output_commit(run->trace_file, error))
    return FALSE;
  guint64 dropped = trace_get_dropped(run->trace);
  g_autofree char *text = g_strdup_printf("the trace holds only the end of the run; %s earlier records were dropped",
                                          count_text(dropped).text);
  if (dropped > 0 && run->hooks->on_warning)
    run->hooks->on_warning(text, run->hooks->data);
  return TRUE;
}

/* Everything is written out before any result takes its name, so that a full disk leaves none. */
static gboolean finish_outputs(Run *run, GError **error) {
  if (run->hooks->ranks && run->spec->options->trace && !ranks_gather_traces(run->hooks->ranks, run->trace, error))
    return FALSE;
  if (run->stats_file)
    stats_write(&run->placement, run->passes, run->dropped_passes, run->truth, output_get_stream(run->stats_file));
  if (run->results && !results_finish(run->results, error))
    return FALSE;
  return !run->stats_file || output_flush(run->stats_file, error);
}

gboolean job_run(Job *job, const JobSpec *spec, const JobHooks *hooks, GCancellable *cancellable, GError **error) {
  g_auto(Run) run = {.job = job,
                     .spec = spec,
                     .hooks = hooks,
                     .cancellable = cancellable,
                     .passes = g_array_new(FALSE, FALSE, sizeof(RifflePassStats))};
  if (hooks->trace || spec->options->trace)
    run.trace = hooks->trace ? trace_ref(hooks->trace) : trace_new(TRACE_DEFAULT_CAPACITY);
  if (!inputs_check(spec, error) || !check_files(&run, error) || !open_inputs(&run, error) ||
      !open_outputs(&run, error))
    return FALSE;
  if (!place(&run, error) || !search(&run, error) || !finish_outputs(&run, error)) {
    /* Freed first, since they may be what filled the disk. */
    g_clear_pointer(&run.results, results_free);
    write_trace(&run, NULL);
    return FALSE;
  }
  if (!write_trace(&run, error))
    return FALSE;
  if (run.results && !results_commit(run.results, error))
    return FALSE;
  return !run.stats_file || output_commit(run.stats_file, error);
}
