#include "model/session.h"

#include "model/command-line.h"
#include "model/recording.h"

#define RUNS_SIZE_KEY "runs-size"

Session *session_new(void) {
  Session *session = g_new0(Session, 1);
  session->engine = engine_thread_new();
  session->settings = settings_load(&session->settings_problem);
  session->shelf = g_list_store_new(recording_get_type());
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "riffle", "runs", NULL);
  /* Settings that cannot be read may allow more than the default, which would then drive runs out. */
  guint64 max_bytes = session->settings_problem ? 0 : settings_get_number(session->settings, RUNS_SIZE_KEY, 0) * MIB;
  session->runs = run_store_new(folder, max_bytes, session->shelf);
  return session;
}

void session_free(Session *session) {
  settings_free(session->settings);
  engine_thread_free(session->engine);
  g_clear_error(&session->settings_problem);
  run_store_close(session->runs);
  g_object_unref(session->runs);
  g_object_unref(session->shelf);
  g_free(session);
}

void session_remember_job(Session *session, const JobSpec *spec) {
  g_autoptr(RiffleOptions) none = riffle_options_new();
  g_autoptr(GString) files = g_string_new(NULL);
  command_line_append_job(files, &(JobSpec){spec->galleries, spec->probes, none});
  g_autoptr(JobSpec) kept = job_spec_copy_without_outputs(spec);
  g_autoptr(GString) line = g_string_new(NULL);
  command_line_append_job(line, kept);
  settings_add_recent(session->settings, files->str, line->str);
}

void session_remember_trace(Session *session, const char *path) {
  g_autoptr(JobSpec) spec = job_spec_new();
  spec->galleries = g_strdupv((char *[]){(char *)path, NULL});
  session_remember_job(session, spec);
}
