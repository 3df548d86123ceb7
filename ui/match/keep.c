#include "match/keep.h"

#include "io/input-path.h"
#include "model/job-changes.h"

static char *dup_title(const JobSpec *spec, guint number) {
  g_autofree char *gallery = input_path_dup_short_name(spec->galleries[0]), *settings = job_dup_settings(spec, NULL);
  return g_strdup_printf("Run %u: %s%s%s", number, gallery, *settings ? ", " : "", settings);
}

void run_keep(Run *run, gboolean owns_trace, RunStore *store) {
  const RunFacts *facts = run_get_facts(run);
  g_autoptr(Trace) recent = facts->recent ? trace_ref(facts->recent) : pass_log_dup_recent_trace(run_get_passes(run));
  if (!recent)
    return;
  g_autofree char *title = dup_title(run_get_spec(run), run_store_get_next_number(store));
  g_autoptr(Recording) recording = recording_new(title, owns_trace ? run_get_trace(run) : recent);
  recording->link.upload = facts->ceiling;
  recording->timing = pass_log_get_timing(run_get_passes(run));
  run_store_add_run(store, recording, recent, run_get_spec(run));
}
