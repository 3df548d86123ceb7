#include "record/tracing.h"

#include "model/history.h"
#include "support/units.h"

/* What the window can lay out between two frames. */
#define MAX_WAITING_BYTES (16 * KIB)
#define LONGEST_CHARACTER 4

void tracing_add_output(Tracing *tracing, const char *bytes, gsize length) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tracing->lock);
  g_string_append_len(tracing->output, bytes, (gssize)length);
  if (tracing->output->len > MAX_WAITING_BYTES) {
    g_string_erase(tracing->output, 0, (gssize)(tracing->output->len - MAX_WAITING_BYTES));
    g_string_prepend(tracing->output, "\n[…]\n");
  }
}

static void on_output(const char *bytes, gsize length, gpointer tracing) {
  tracing_add_output(tracing, bytes, length);
}

char *tracing_take_output(Tracing *tracing) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tracing->lock);
  GString *output = tracing->output;
  const char *valid_end = NULL;
  g_utf8_validate_len(output->str, output->len, &valid_end);
  gsize rest = output->str + output->len - valid_end;
  /* The rest of a character may be on its way. */
  gsize taken = output->len - (rest < LONGEST_CHARACTER && tracing->task.state == RUN_ACTIVE ? rest : 0);
  char *text = g_utf8_make_valid(output->str, (gssize)taken);
  g_string_erase(output, 0, (gssize)taken);
  return text;
}

CaptureSpec tracing_get_spec(Tracing *tracing) {
  return (CaptureSpec){.arguments = (const char *const *)tracing->invocation->arguments,
                       .folder = tracing->invocation->folder,
                       .environment = (const char *const *)tracing->environment,
                       .hashes_contents = tracing->hashes_contents,
                       .on_output = on_output,
                       .on_warning = task_warn,
                       .data = tracing};
}

static gboolean execute(Task *task, Job *job, GError **error) {
  Tracing *tracing = (Tracing *)task;
  CaptureSpec spec = tracing_get_spec(tracing);
  return capture_run(&spec, tracing->trace, &tracing->report, task->cancellable, error);
}

void tracing_clear(Task *task) {
  Tracing *tracing = (Tracing *)task;
  invocation_unref(tracing->invocation);
  g_strfreev(tracing->environment);
  trace_unref(tracing->trace);
  g_mutex_clear(&tracing->lock);
  g_string_free(tracing->output, TRUE);
}

gpointer tracing_new_of_kind(const TaskKind *kind, Invocation *invocation, gboolean hashes_contents) {
  Tracing *tracing = task_new(kind);
  tracing->invocation = invocation_ref(invocation);
  tracing->environment = invocation_dup_environment(invocation);
  tracing->hashes_contents = hashes_contents;
  tracing->trace = trace_new(history_get_capacity());
  g_mutex_init(&tracing->lock);
  tracing->output = g_string_new(NULL);
  return tracing;
}

Tracing *tracing_new(Invocation *invocation, gboolean hashes_contents) {
  static const TaskKind kind = {sizeof(Tracing), TASK_USES_DEVICE, "Recording", execute, tracing_clear};
  return tracing_new_of_kind(&kind, invocation, hashes_contents);
}

char *tracing_dup_command(const Tracing *tracing) {
  return invocation_dup_line(tracing->invocation, tracing->hashes_contents ? "riffle trace --contents -o trace.json"
                                                                           : "riffle trace -o trace.json");
}
