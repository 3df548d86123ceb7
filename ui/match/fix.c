#include "match/fix.h"

#include "trace-view/findings-text.h"

#include <math.h>

/* A run until stopped has no count of passes to repeat, so its fix gets those that took this long before. */
#define TRIAL_SECONDS 2.0
#define MAX_TRIAL_PASSES 1000

double run_get_pass_seconds(const Run *run) {
  const RunFacts *facts = run_get_facts(run);
  return facts->passes > 0 ? facts->search_seconds / (double)facts->passes : NAN;
}

Fix *fix_new(Run *run, const Diagnosis *diagnosis, const Finding *finding) {
  Fix *fix = g_new(Fix, 1);
  fix->spec = job_spec_copy(run_get_spec(run));
  fix->before_seconds = run_get_pass_seconds(run);
  fix->predicted_seconds = fix->before_seconds * (1 - diagnosis_share(diagnosis, finding->seconds_lost));
  fix->change = finding_dup_change(finding);
  for (guint i = 0; i < finding->option_count; i++)
    riffle_options_set(fix->spec->options, finding->options[i].name, finding->options[i].value, NULL);
  if (run_is_until_stopped(run) && run_get_facts(run)->passes > 0) {
    g_autofree char *passes =
        g_strdup_printf("%d", (int)CLAMP(TRIAL_SECONDS / fix->before_seconds, 2, MAX_TRIAL_PASSES));
    riffle_options_set(fix->spec->options, "repeat", passes, NULL);
  }
  return fix;
}

void fix_free(Fix *fix) {
  job_spec_free(fix->spec);
  g_free(fix->change);
  g_free(fix);
}
