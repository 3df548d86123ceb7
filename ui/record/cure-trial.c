#include "record/cure-trial.h"

#include "support/error.h"

#include <math.h>

/* Heads the run's part of the output, and shows it in the status line. */
static void announce_run(CureTrial *trial, guint run, guint run_count, const char *stage) {
  trial->run_count = run_count;
  trial->run = run;
  progress_start(&trial->tracing.task.progress, stage, run_count);
  progress_advance(&trial->tracing.task.progress, run - 1);
  g_autofree char *heading = g_strdup_printf("%s[Run %u: %s]\n", run > 1 ? "\n" : "", run, stage);
  tracing_add_output(&trial->tracing, heading, strlen(heading));
}

/* The recorded run came before those of the check. */
static void on_checked_run(guint index, guint total, gboolean is_cured, gpointer trial) {
  announce_run(trial, index + 2, total + 1, is_cured ? "Timing with the cures" : "Timing without the cures");
}

/* Some programs end with a code of their own when all is well. */
static gboolean is_failure(const CureTrial *trial, int exit_code) {
  return exit_code != 0 && exit_code != trial->usual_exit_code;
}

static char *dup_cure_lines(const CureTotals *totals) {
  GString *text = g_string_new(NULL);
  for (CureId cure = 0; cure < CURE_COUNT; cure++) {
    g_autofree char *line = cure_totals_dup_line(totals, cure);
    g_string_append_printf(text, "%s%s: %s", cure > 0 ? "\n" : "", cure_choices[cure].name, line);
  }
  return g_string_free(text, FALSE);
}

static gboolean has_any_acted(const CureTotals *totals) {
  for (CureId cure = 0; cure < CURE_COUNT; cure++) {
    if (totals->cures[cure].count > 0)
      return TRUE;
  }
  return FALSE;
}

/* Each run repeats the program's side effects, so no more are made where the first shows that they would be wasted. */
static gboolean check_first_run(const CureTrial *trial, const CureReport *first, GError **error) {
  if (is_failure(trial, first->exit_code)) {
    /* Once the cures are loaded, only a run without them can tell whether they are to blame. */
    if (first->totals.processes > 0)
      return TRUE;
    return fail(error, RIFFLE_ERROR_USAGE,
                "The program failed with exit code %d before it used OpenCL. Its output is in the sidebar.",
                first->exit_code);
  }
  if (first->recording.calls == 0)
    return fail(error, RIFFLE_ERROR_USAGE, "The program made no OpenCL call, so there was nothing to cure.");
  if (has_any_acted(&first->totals))
    return TRUE;
  g_autofree char *lines = dup_cure_lines(&first->totals);
  return fail(error, RIFFLE_ERROR_USAGE, "No cure acted on the program, so there is no gain to measure.\n%s", lines);
}

static void put_into_words(CureTrial *trial) {
  g_autofree char *gain = check_report_dup_gain(&trial->check);
  if (trial->check.outcome == CHECK_CHANGED)
    trial->outcome = g_strdup("Do not use the cures on this program");
  else
    trial->outcome = g_strconcat("With the cures, the program is ", gain, NULL);
  trial->results = check_report_dup_verdict(&trial->check);
  trial->details = dup_cure_lines(&trial->check.totals);
}

static gboolean execute(Task *task, Job *job, GError **error) {
  CureTrial *trial = (CureTrial *)task;
  CureSpec program = {.run = tracing_get_spec(&trial->tracing), .cures = ALL_CURES};
  CureReport first = {0};
  announce_run(trial, 1, 2 * trial->repeats + 1, "Recording with the cures");
  if (!cure_run(&program, trial->tracing.trace, &first, task->cancellable, error))
    return FALSE;
  if (g_cancellable_set_error_if_cancelled(task->cancellable, error) || !check_first_run(trial, &first, error))
    return FALSE;

  gboolean has_failed = is_failure(trial, first.exit_code);
  CheckSpec spec = {.program = program, .repeats = has_failed ? 1 : trial->repeats, .on_run = on_checked_run};
  if (!cure_check(&spec, &trial->check, task->cancellable, error))
    return FALSE;
  gboolean runs_agree = trial->check.outcome == CHECK_SAME || trial->check.outcome == CHECK_NO_OPENCL;
  if (runs_agree && is_failure(trial, trial->check.exit_code))
    return fail(error, RIFFLE_ERROR_USAGE,
                "The program failed with exit code %d, with and without the cures. Its output is in the sidebar.",
                trial->check.exit_code);
  if (has_failed) {
    g_autofree char *warning = g_strdup_printf(
        "The run that was recorded with the cures failed with exit code %d, so its timeline may be short.",
        first.exit_code);
    task_warn(warning, task);
  }
  put_into_words(trial);
  return TRUE;
}

static void clear(Task *task) {
  CureTrial *trial = (CureTrial *)task;
  tracing_clear(task);
  check_report_clear(&trial->check);
  g_free(trial->outcome);
  g_free(trial->results);
  g_free(trial->details);
}

static const TaskKind kind = {.size = sizeof(CureTrial),
                              .need = TASK_USES_DEVICE,
                              .title = "Trying the Cures",
                              .execute = execute,
                              .clear = clear};

CureTrial *cure_trial_new(Invocation *invocation, guint repeats, const Recording *recording,
                          const Diagnosis *diagnosis) {
  /* The two timelines compare only if both runs pay for hashing, or neither does. */
  CureTrial *trial = tracing_new_of_kind(&kind, invocation, diagnosis->facts.has_contents);
  gboolean is_partial = diagnosis->facts.was_stopped || recording_why_partial(recording);
  trial->repeats = repeats;
  trial->usual_exit_code = is_partial ? 0 : diagnosis->facts.exit_code;
  trial->covered_seconds = is_partial ? NAN : diagnosis_covered_seconds(diagnosis);
  trial->traced_seconds = diagnosis_wall_seconds(diagnosis) - diagnosis->wall_seconds[WALL_FIRST_BUILDS] -
                          diagnosis->wall_seconds[WALL_HASHING];
  return trial;
}

CureTrial *task_as_cure_trial(Task *task) {
  return task && task->kind == &kind ? (CureTrial *)task : NULL;
}

/* Equal exit codes alone prove too little to be shown as a success. */
static const char *get_results_style(const CheckReport *check) {
  if (check->outcome == CHECK_SAME)
    return check->coverage.compared_bytes > 0 ? "success" : NULL;
  return check->outcome == CHECK_CHANGED ? "error" : "warning";
}

/* The check decides which runs are typical. The spread is of them all. */
static Timing timing_of_runs(const GArray *seconds, double typical) {
  Timing timing = timing_of((const double *)seconds->data, seconds->len);
  timing.typical = typical;
  return timing;
}

static Speedup speedup_of_gain(const CheckGain *gain) {
  Speedup speedup = {.kind = SPEEDUP_NOISE, .ratio = gain->ratio, .least = gain->least, .most = gain->most};
  if (!gain->has_spread)
    speedup.kind = SPEEDUP_UNSURE;
  else if (gain->least > 1)
    speedup.kind = SPEEDUP_FASTER;
  else if (gain->most < 1)
    speedup.kind = SPEEDUP_SLOWER;
  return speedup;
}

FixTrial cure_trial_get_result(const CureTrial *trial) {
  CheckGain gain = check_report_get_gain(&trial->check);
  /* Where the program is now quicker than in its trace, as it is with no recorder, its losses are smaller too. */
  double saved_seconds = trial->covered_seconds * fmin(gain.plain_seconds / trial->traced_seconds, 1);
  return (FixTrial){.change = "the cures",
                    .before = timing_of_runs(trial->check.plain_seconds, gain.plain_seconds),
                    .predicted_seconds = gain.plain_seconds - saved_seconds,
                    .measured = timing_of_runs(trial->check.cured_seconds, gain.cured_seconds),
                    .speedup = speedup_of_gain(&gain),
                    .outcome = trial->outcome,
                    .results = trial->results,
                    .results_style = get_results_style(&trial->check),
                    .details = trial->details};
}
