#include "record/loading.h"

#include "io/source.h"
#include "model/examples.h"
#include "model/history.h"
#include "support/units.h"

/* A trace shows its first event, or the key of its events, within this many bytes. */
#define HEAD_BYTES (256 * KIB)

static Recording *load_file(Task *task, const char *path, GError **error) {
  g_autoptr(Trace) trace = trace_load(path, history_get_capacity(), &task->progress, task->cancellable, error);
  if (!trace)
    return NULL;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *cut = g_strdup_printf("%s is cut off; the events before the cut are shown", name);
  if (trace_get_facts(trace).was_cut)
    task_warn(cut, task);
  return recording_new(name, trace);
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Loading *loading = (Loading *)task;
  guint count = loading->paths ? g_strv_length(loading->paths) : 0;
  if (loading->example)
    count = 2;
  for (guint i = 0; i < count; i++) {
    Recording *recording = loading->example ? example_load(loading->example, i == 1, task->cancellable, error)
                                            : load_file(task, loading->paths[i], error);
    if (!recording)
      return FALSE;
    recording_find_lead(recording);
    g_ptr_array_add(loading->recordings, recording);
  }
  return TRUE;
}

static void clear(Task *task) {
  Loading *loading = (Loading *)task;
  g_strfreev(loading->paths);
  g_free(loading->example);
  g_ptr_array_unref(loading->recordings);
}

Loading *loading_new(const char *const *paths) {
  static const TaskKind kind = {sizeof(Loading), TASK_USES_FILES, "Opening", execute, clear};
  Loading *loading = task_new(&kind);
  loading->paths = g_strdupv((GStrv)paths);
  loading->recordings = g_ptr_array_new_with_free_func(g_object_unref);
  return loading;
}

Loading *loading_new_example(const char *name) {
  Loading *loading = loading_new(NULL);
  loading->example = g_strdup(name);
  return loading;
}

Loading *loading_new_of(Recording *recording) {
  Loading *loading = loading_new(NULL);
  g_ptr_array_add(loading->recordings, g_object_ref(recording));
  return loading;
}

/* Whether a file starts as JSON that has nothing of a trace. Looking at a pipe would use it up. */
static gboolean holds_other_json(const char *path) {
  g_autoptr(Source) source = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_open(path, NULL) : NULL;
  if (!source || !source_reach(source, HEAD_BYTES, NULL, NULL))
    return FALSE;
  g_autofree char *head = g_malloc0(HEAD_BYTES + 1);
  if (!source_read(source, 0, MIN(source_get_size(source), HEAD_BYTES), head, NULL))
    return FALSE;
  return g_regex_match_simple("^(\\xef\\xbb\\xbf)?\\s*[[{][[{\\s]*[-\"\\d]", head, G_REGEX_RAW, 0) &&
         !g_regex_match_simple("\"traceEvents\"\\s*:|\"ph\"\\s*:\\s*\"[A-Za-z]\"", head, G_REGEX_RAW, 0);
}

gboolean paths_are_traces(const char *const *paths) {
  for (const char *const *path = paths; path && *path; path++) {
    g_autofree char *name = g_ascii_strdown(*path, -1);
    if (!g_str_has_suffix(name, ".json") && !g_str_has_suffix(name, ".json.gz"))
      return FALSE;
    if (holds_other_json(*path))
      return FALSE;
  }
  return paths && *paths;
}
