#include "match/rolling.h"

#include "model/diagnose-task.h"

#define INTERVAL (3 * NS_PER_SECOND / 2)
/* The wait is also this many times as long as the last diagnosis took, so that it costs the run little. */
#define REST_FACTOR 20

struct Rolling {
  TraceView *view;
  Run *run;
  guint64 passes;           /* that had ended when the last diagnosis began */
  GCancellable *diagnosing; /* set while one is under way */
  gint64 began_at, due_at;
};

typedef struct {
  Run *run;
  LinkRate link;
} Request;

Rolling *rolling_new(TraceView *view) {
  Rolling *rolling = g_new0(Rolling, 1);
  rolling->view = view;
  return rolling;
}

static void forget_run(Rolling *rolling) {
  g_cancellable_cancel(rolling->diagnosing);
  g_clear_object(&rolling->diagnosing);
  g_clear_pointer(&rolling->run, run_unref);
  *rolling = (Rolling){.view = rolling->view};
}

void rolling_free(Rolling *rolling) {
  forget_run(rolling);
  g_free(rolling);
}

static void request_free(gpointer data) {
  g_autofree Request *request = data;
  run_unref(request->run);
}

static void diagnose_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  g_autoptr(Trace) recent = pass_log_dup_recent_trace(run_get_passes(request->run));
  g_autoptr(OperationTable) table = diagnose_dup_table(recent, request->link);
  g_task_return_pointer(task, diagnose_table(table, (Span){0}, NULL), (GDestroyNotify)diagnosis_free);
}

/* The rolling may be gone, but then it has cancelled the task. */
static void on_diagnosed(GObject *source, GAsyncResult *result, gpointer data) {
  Diagnosis *diagnosis = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!diagnosis)
    return;
  Rolling *rolling = data;
  g_clear_object(&rolling->diagnosing);
  rolling->due_at = clock_now() + MAX(INTERVAL, REST_FACTOR * (clock_now() - rolling->began_at));
  trace_view_show_interim(rolling->view, diagnosis);
}

void rolling_follow(Rolling *rolling, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  if (run != rolling->run) {
    forget_run(rolling);
    rolling->run = run_ref(run);
    /* A run of a few passes is over before then, and the findings of other settings must not stand for these. */
    rolling->due_at = run_is_until_stopped(run) ? 0 : clock_now() + INTERVAL;
    trace_view_show_interim(rolling->view, NULL);
  }
  if (facts->state != RUN_ACTIVE || rolling->diagnosing || facts->passes <= rolling->passes ||
      clock_now() < rolling->due_at)
    return;
  rolling->passes = facts->passes;
  rolling->began_at = clock_now();
  rolling->diagnosing = g_cancellable_new();
  Request request = {.run = run_ref(run), .link = {.upload = facts->ceiling}};
  g_autoptr(GTask) task = g_task_new(NULL, rolling->diagnosing, on_diagnosed, rolling);
  g_task_set_task_data(task, g_memdup2(&request, sizeof request), request_free);
  g_task_run_in_thread(task, diagnose_in_thread);
}
