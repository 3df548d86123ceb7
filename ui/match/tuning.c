#include "match/tuning.h"

#include "model/job-changes.h"

#define MAX_STRETCHES 6
#define UPDATE_INTERVAL (NS_PER_SECOND / 4)

static void stretch_free(gpointer data) {
  g_autofree Stretch *stretch = data;
  g_clear_pointer(&stretch->run, run_unref);
  job_spec_free(stretch->spec);
  g_free(stretch->change);
  g_array_unref(stretch->passes);
}

static Stretch *stretch_at(const Tuning *tuning, guint index) {
  return tuning->stretches->pdata[index];
}

Tuning *tuning_new(Run *first) {
  Tuning *tuning = g_new0(Tuning, 1);
  tuning->trace = trace_ref(run_get_trace(first));
  tuning->stretches = g_ptr_array_new_with_free_func(stretch_free);
  tuning_add(tuning, first);
  return tuning;
}

void tuning_free(Tuning *tuning) {
  trace_unref(tuning->trace);
  g_ptr_array_unref(tuning->stretches);
  g_free(tuning);
}

/* Forgets the stretches that gave way before their first pass, and the oldest of too many. */
static void tidy(Tuning *tuning) {
  GPtrArray *stretches = tuning->stretches;
  for (guint i = stretches->len - 1; i-- > 0;) {
    if (!stretch_at(tuning, i)->run && stretch_at(tuning, i)->passes->len == 0)
      g_ptr_array_remove_index(stretches, i);
  }
  guint oldest = stretch_at(tuning, 0) == tuning_get_best(tuning) ? 1 : 0;
  if (stretches->len > MAX_STRETCHES && !stretch_at(tuning, oldest)->run)
    g_ptr_array_remove_index(stretches, oldest);
  for (guint i = 1; i < stretches->len; i++) {
    g_free(stretch_at(tuning, i)->change);
    stretch_at(tuning, i)->change = job_dup_changes(stretch_at(tuning, i - 1)->spec, stretch_at(tuning, i)->spec);
  }
  tuning->updated_at = 0;
}

void tuning_add(Tuning *tuning, Run *run) {
  Stretch stretch = {
      .run = run_ref(run), .spec = job_spec_copy(run_get_spec(run)), .passes = g_array_new(FALSE, FALSE, sizeof(Span))};
  g_ptr_array_add(tuning->stretches, g_memdup2(&stretch, sizeof stretch));
  tidy(tuning);
}

static void take_passes(Stretch *stretch) {
  g_array_unref(stretch->passes);
  stretch->passes = pass_log_dup_spans(run_get_passes(stretch->run));
  stretch->timing = timing_of_spans(stretch->passes);
}

gboolean tuning_update(Tuning *tuning) {
  gboolean is_due = clock_now() - tuning->updated_at > UPDATE_INTERVAL;
  for (guint i = 0; i < tuning->stretches->len; i++) {
    Stretch *stretch = stretch_at(tuning, i);
    if (stretch->run && stretch != tuning_get_latest(tuning))
      run_poll(stretch->run);
    if (stretch->run && is_due)
      take_passes(stretch);
  }
  if (is_due)
    tuning->updated_at = clock_now();
  return is_due;
}

Run *tuning_take_ended(Tuning *tuning) {
  for (guint i = 0; i < tuning->stretches->len; i++) {
    Stretch *stretch = stretch_at(tuning, i);
    if (!stretch->run)
      continue;
    if (run_get_facts(stretch->run)->state == RUN_ACTIVE)
      return NULL;
    take_passes(stretch);
    Run *run = g_steal_pointer(&stretch->run);
    tidy(tuning);
    return run;
  }
  return NULL;
}

gboolean tuning_is_unwinding(const Tuning *tuning) {
  for (guint i = 0; i + 1 < tuning->stretches->len; i++) {
    if (stretch_at(tuning, i)->run)
      return TRUE;
  }
  return FALSE;
}

const Stretch *tuning_get_latest(const Tuning *tuning) {
  return stretch_at(tuning, tuning->stretches->len - 1);
}

const Stretch *tuning_get_previous(const Tuning *tuning) {
  for (guint i = tuning->stretches->len - 1; i-- > 0;) {
    if (stretch_at(tuning, i)->timing.count > 0)
      return stretch_at(tuning, i);
  }
  return NULL;
}

const Stretch *tuning_get_best(const Tuning *tuning) {
  const Stretch *best = NULL;
  for (guint i = 0; i < tuning->stretches->len; i++) {
    const Stretch *stretch = stretch_at(tuning, i);
    if (stretch->timing.count == 0 || !jobs_do_same_work(stretch->spec, tuning_get_latest(tuning)->spec))
      continue;
    if (!best || stretch->timing.typical < best->timing.typical)
      best = stretch;
  }
  return best;
}
