#include "match/fix.h"

#include "model/option-words.h"

/* A run until stopped has no count of passes to repeat, so its fix gets those that took this long before. */
#define TRIAL_SECONDS 2.0
#define MAX_TRIAL_PASSES 1000

Fix *fix_new(Run *run, const Diagnosis *diagnosis, const Finding *finding) {
  Fix *fix = g_new(Fix, 1);
  *fix = (Fix){.before = job_spec_copy(run_get_spec(run)),
               .options = g_ptr_array_new(),
               .figures = diagnosis->figures,
               .share_lost = diagnosis_share(diagnosis, finding->seconds_lost),
               .timing = pass_log_get_timing(run_get_passes(run))};
  GString *change = g_string_new(NULL);
  for (guint i = 0; i < finding->option_count; i++) {
    g_autofree char *setting = option_dup_setting(finding->options[i].name, finding->options[i].value);
    g_string_append_printf(change, "%s%s", i > 0 ? " and " : "", setting);
    g_ptr_array_add(fix->options, (gpointer)finding->options[i].name);
  }
  fix->change = g_string_free(change, FALSE);
  if (run_is_until_stopped(run) && fix->timing.count > 0)
    fix->trial_repeats = (guint)CLAMP(TRIAL_SECONDS / fix->timing.typical, 2, MAX_TRIAL_PASSES);
  return fix;
}

void fix_free(Fix *fix) {
  job_spec_free(fix->before);
  g_ptr_array_unref(fix->options);
  g_free(fix->change);
  g_free(fix);
}

Run *fix_new_run(const Fix *fix, const JobSpec *spec) {
  Run *run = run_new(spec, FALSE);
  if (fix->timing.count > 0)
    run_make_trial(run, fix->before, &fix->timing, fix->trial_repeats);
  return run;
}

FixTrial fix_get_trial(const Fix *fix, Run *run, const Diagnosis *diagnosis) {
  FixTrial trial = {.change = fix->change, .before = fix->timing};
  if (run_get_facts(run)->state == RUN_FINISHED) {
    trial.before = run_get_control(run);
    trial.measured = pass_log_get_timing(run_get_passes(run));
    trial.speedup = speedup_between(&trial.before, &trial.measured);
    trial.undo_action = "match.undo-fix";
  }
  trial.predicted_seconds = trial.before.typical * (1 - fix->share_lost);
  timing_split(&trial.before, &fix->figures);
  if (diagnosis)
    timing_split(&trial.measured, &diagnosis->figures);
  return trial;
}
