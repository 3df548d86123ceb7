/* The rule unfinished-work. */
#include "diagnose/rules/rules.h"

#include <signal.h>
#include <string.h>

#define MAX_CALLS_IN_EVIDENCE 4
#define MIN_HANG ((gint64)NS_PER_SECOND)
/* A wait that has lasted this many times as long as any before it is taken for a hang. */
#define HANG_FACTOR 10

/* What the trace's end leaves open. */
typedef struct {
  const OperationTable *table;
  GPtrArray *calls;        /* that never returned */
  GPtrArray *commands;     /* that never ended, in the order of their calls */
  GHashTable *overtaken;   /* the commands without an end, after which something on their queue has ended */
  GHashTable *unset_gates; /* id -> the Operation that made the user event which holds it back, and which nobody set */
} LooseEnds;

/* Whether the call shows that the commands in its wait list have ended. */
static gboolean saw_awaited_end(const Operation *call) {
  if (call->activity == ACTIVITY_POLL)
    return (call->flags & TRACE_POLL_SAW_END) != 0;
  return call->has_command || call->activity == ACTIVITY_SET_EVENT ||
         (call->blocking && !call->unreturned && !call->failed);
}

/* The calls, commands and user events that nothing shows to have ended, the last first. */
static GPtrArray *dup_open_operations(const LooseEnds *ends) {
  const OperationTable *table = ends->table;
  g_autoptr(GHashTable) ended = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) passed_queues = g_hash_table_new(NULL, NULL);
  GPtrArray *open = g_ptr_array_new();
  for (guint i = table->operations->len; i-- > 0;) {
    Operation *call = table_get_operation(table, i);
    guint count = 0;
    const Dependency *dependencies = table_get_dependencies(table, call, &count);
    gpointer queue = GUINT_TO_POINTER(call->queue);
    gboolean has_ended = g_hash_table_remove(ended, GSIZE_TO_POINTER(call->id)) || saw_awaited_end(call);
    for (guint j = 0; has_ended && j < count; j++)
      g_hash_table_add(ended, GSIZE_TO_POINTER(dependencies[j].awaited));
    gboolean is_finish = call->activity == ACTIVITY_WAIT && count == 0;
    if (has_ended && (call->enqueued || is_finish))
      g_hash_table_add(passed_queues, queue);
    gboolean is_open = (call->enqueued || call->activity == ACTIVITY_USER_EVENT) && !call->failed && !has_ended;
    if (is_open && call->enqueued && g_hash_table_contains(passed_queues, queue))
      g_hash_table_add(ends->overtaken, call);
    if (is_open || call->unreturned)
      g_ptr_array_add(open, call);
  }
  return open;
}

static const Operation *gate_of(const LooseEnds *ends, const Operation *operation) {
  return g_hash_table_lookup(ends->unset_gates, GSIZE_TO_POINTER(operation->id));
}

/* `queue_gates` has the gate of each queue, which holds back all that is enqueued behind it. */
static void find_gate(LooseEnds *ends, const Operation *operation, GHashTable *queue_gates) {
  guint count = 0;
  const Dependency *dependencies = table_get_dependencies(ends->table, operation, &count);
  gpointer queue = GUINT_TO_POINTER(operation->queue);
  gconstpointer gate = operation->activity == ACTIVITY_USER_EVENT ? operation : NULL;
  for (guint i = 0; i < count && !gate; i++)
    gate = g_hash_table_lookup(ends->unset_gates, GSIZE_TO_POINTER(dependencies[i].awaited));
  if (!gate && (operation->activity != ACTIVITY_WAIT || count == 0))
    gate = g_hash_table_lookup(queue_gates, queue);
  if (gate)
    g_hash_table_insert(ends->unset_gates, GSIZE_TO_POINTER(operation->id), (gpointer)gate);
  if (gate && operation->enqueued && !g_hash_table_contains(ends->overtaken, operation))
    g_hash_table_insert(queue_gates, queue, (gpointer)gate);
}

/* A program may well leave with an unmap, a marker or an upload in its queue: it wants nothing more of them. */
static gboolean is_wanted(const LooseEnds *ends, const Operation *command) {
  /* It has most likely ended, too: some commands never get stamps, and others lose them in an abrupt exit. */
  if (g_hash_table_contains(ends->overtaken, command) && !gate_of(ends, command))
    return FALSE;
  if (command->activity == ACTIVITY_KERNEL || command->activity == ACTIVITY_READ)
    return TRUE;
  return gate_of(ends, command) && (command->activity == ACTIVITY_WRITE || command->activity == ACTIVITY_COPY);
}

static void gather(LooseEnds *ends) {
  g_autoptr(GPtrArray) open = dup_open_operations(ends);
  g_autoptr(GHashTable) queue_gates = g_hash_table_new(NULL, NULL);
  for (guint i = open->len; i-- > 0;) {
    Operation *operation = open->pdata[i];
    find_gate(ends, operation, queue_gates);
    if (operation->unreturned)
      g_ptr_array_add(ends->calls, operation);
    else if (is_wanted(ends, operation) && ends->table->facts.lost_records == 0)
      g_ptr_array_add(ends->commands, operation);
  }
}

/* Linux gives a process's first thread the process's own number. Any other may be a worker, parked until the exit. */
static const Operation *find_call_of_main_thread(const LooseEnds *ends) {
  for (guint i = 0; i < ends->calls->len; i++) {
    const Operation *call = ends->calls->pdata[i];
    if (call->thread == device_of(ends->table, call)->process)
      return call;
  }
  return NULL;
}

static gboolean is_hang(const LooseEnds *ends, const Operation *call) {
  gint64 waited = call->call_end - call->call_begin, longest = 0;
  FOR_EACH_OPERATION(operation, ends->table) {
    if (operation->blocking && !operation->unreturned)
      longest = MAX(longest, operation->call_end - operation->call_begin);
  }
  gboolean is_stuck = gate_of(ends, call) || (call->blocking && waited / HANG_FACTOR > longest);
  return waited >= MIN_HANG && is_stuck;
}

/* Users end a hang by stopping the recording, but they stop healthy programs too. */
static gboolean is_at_fault(const LooseEnds *ends) {
  const Operation *call = find_call_of_main_thread(ends);
  if (ends->table->facts.was_stopped)
    return call && is_hang(ends, call);
  return ends->table->facts.signal || ends->commands->len > 0 || call;
}

static void append_calls(GString *evidence, const LooseEnds *ends) {
  for (guint i = 0; i < MIN(ends->calls->len, MAX_CALLS_IN_EVIDENCE); i++) {
    const Operation *call = ends->calls->pdata[i];
    g_string_append_printf(evidence, "%s %s, after %s in that call",
                           i == 0 ? " inside" : "; and on another thread inside", call->name,
                           duration_text(to_seconds((double)(call->call_end - call->call_begin))).text);
  }
}

static void append_commands(GString *evidence, const LooseEnds *ends, const Operation *first) {
  guint count = ends->commands->len;
  g_string_append_printf(evidence, " %s command%s never %s: %sthe %s%s%s on queue %u", count_text(count).text,
                         count == 1 ? "" : "s", gate_of(ends, first) ? "ran" : "ended", count == 1 ? "" : "first ",
                         activity_name(first->activity), first->label ? " " : "", first->label ? first->label : "",
                         first->queue);
  g_string_append(evidence, gate_of(ends, first) ? ", which waits on a user event that nobody set." : ".");
}

static const char *remedy_for(const LooseEnds *ends, const Operation *gate, int signal) {
  if (gate)
    return "Call clSetUserEventStatus on every path, with a negative status to give up. If a command's callback is "
           "to set the event, call clFlush on that command's queue.";
  if (signal == SIGSEGV || signal == SIGBUS)
    return "Check that kernels stay within their buffers, and that host memory outlives the commands that use it. A "
           "debugger shows where the program died.";
  if (ends->calls->len > 0 && ends->commands->len > 0)
    return "Check that the first of these commands can end: a kernel may loop for ever, or only need more time.";
  return signal ? "Find what raised the signal, with a debugger or in the system's log."
                : "Call clFinish on each queue, and let other threads leave their calls, before the program exits.";
}

static void describe(RuleContext *context, const LooseEnds *ends, int signal) {
  const OperationTable *table = context->table;
  const Operation *first = ends->commands->len > 0 ? ends->commands->pdata[0] : NULL;
  const Operation *gate = first ? gate_of(ends, first) : NULL;
  g_autoptr(GString) evidence = g_string_new("The program exited");
  if (table->facts.was_stopped)
    g_string_assign(evidence, "The program was stopped");
  else if (signal)
    g_string_printf(evidence, "The program died of signal %d (%s%s)", signal, sigabbrev_np(signal) ? "SIG" : "",
                    sigabbrev_np(signal) ? sigabbrev_np(signal) : g_strsignal(signal));
  append_calls(evidence, ends);
  g_string_append_c(evidence, '.');
  if (first)
    append_commands(evidence, ends, first);
  for (guint i = 0; i < ends->calls->len; i++) {
    const Operation *call = ends->calls->pdata[i];
    rule_note(context, call, 0);
    if (!gate && gate_of(ends, call)) {
      gate = gate_of(ends, call);
      g_string_append_printf(evidence, " %s waits on a user event that nobody set.", call->name);
    }
  }
  for (guint i = 0; i < ends->commands->len; i++)
    rule_note(context, ends->commands->pdata[i], 0);
  if (gate)
    rule_note(context, gate, 0);
  if (context->finding.events->len == 0) {
    const Operation *last = table_get_operation(table, table->operations->len - 1);
    g_string_append_printf(evidence, " It was outside OpenCL, and its last call had been %s.", last->name);
    rule_note(context, last, 0);
  }
  rule_set_evidence(context, "%s", evidence->str);
  rule_set_remedy(context, remedy_for(ends, gate, signal));
}

void inquire_unfinished_work(RuleContext *context) {
  const OperationTable *table = context->table;
  /* SIGPIPE only says that whoever read the program's output has had enough. */
  if (!table->facts.has_details || table->facts.signal == SIGPIPE || table->facts.end == 0 ||
      table->operations->len == 0)
    return;
  g_autoptr(GPtrArray) calls = g_ptr_array_new();
  g_autoptr(GPtrArray) commands = g_ptr_array_new();
  g_autoptr(GHashTable) unset_gates = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) overtaken = g_hash_table_new(NULL, NULL);
  LooseEnds ends = {
      .table = table, .calls = calls, .commands = commands, .overtaken = overtaken, .unset_gates = unset_gates};
  gather(&ends);
  if (is_at_fault(&ends))
    describe(context, &ends, table->facts.signal);
}
