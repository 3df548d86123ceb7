#include "diagnose/ledger.h"

#include "diagnose/wall/run.h"
#include "support/sort.h"

#define MAX_OPEN_MAPPINGS 8

static gboolean is_transfer(const Operation *operation) {
  return is_mapping(operation) || crosses_link(operation);
}

static guint count_passes(const Ledger *ledger) {
  guint passes = 0;
  for (guint i = 0; i < ledger->table->searches->len; i++) {
    const Span *search = spans_get(ledger->table->searches, i);
    passes += spans_length_between(ledger->run, search->begin, search->end) > 0;
  }
  return MAX(passes, 1);
}

static int compare_starts(gconstpointer first, gconstpointer second) {
  const Operation *a = *(Operation *const *)first, *b = *(Operation *const *)second;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

gboolean ledger_only_queues(const Ledger *ledger, const Operation *operation) {
  return diagnosis_options_have_range(ledger->options) && operation->has_stamps &&
         spans_length_between(ledger->run, operation->begin, operation->end + 1) == 0;
}

static void list_commands(Ledger *ledger) {
  FOR_EACH_OPERATION(operation, ledger->table) {
    operation->exposed = operation->overhead = operation->cured = 0;
    gint64 end = ledger_only_queues(ledger, operation) ? operation->call_end : MAX(operation->call_end, operation->end);
    operation->in_run = spans_length_between(ledger->run, operation->call_begin, end + 1) > 0;
    if (operation->has_command)
      g_ptr_array_add(ledger->commands, operation);
  }
  sort_pointers(ledger->commands, compare_starts);
}

/* For how long a command ran while one of another device did. */
static gint64 time_side_by_side(const GPtrArray *commands) {
  gint64 total = 0, counted_until = G_MININT64;
  const Operation *last_to_end = NULL;
  for (guint i = 0; i < commands->len; i++) {
    const Operation *command = commands->pdata[i];
    if (last_to_end && last_to_end->device != command->device) {
      gint64 end = MIN(command->end, last_to_end->end);
      total += MAX(end - MAX(command->begin, counted_until), 0);
      counted_until = MAX(counted_until, end);
    }
    if (!last_to_end || command->end > last_to_end->end)
      last_to_end = command;
  }
  return total;
}

/* A command of no length still parts the idle time before it from that after it. */
static GArray *dup_busy(const Ledger *ledger, gboolean transfers) {
  GArray *busy = spans_new();
  for (guint i = 0; i < ledger->commands->len; i++) {
    const Operation *command = ledger->commands->pdata[i];
    if (is_transfer(command) == transfers)
      spans_add(busy, command->begin, MAX(command->end, command->begin + 1));
  }
  spans_settle(busy);
  return busy;
}

/* Another program's work is seen only as a pause between calls. One that ends with the device may be a poll, but one
 * that outlasts the device was work throughout. */
static void add_pause(Ledger *ledger, gint64 begin, gint64 end) {
  gint64 tail = (end - begin) / 10;
  if (spans_length_between(ledger->idle, end - tail, end) == tail) {
    spans_add(ledger->host_work, begin, end);
    return;
  }
  for (guint i = spans_find(ledger->idle, begin); i < ledger->idle->len && spans_get(ledger->idle, i)->begin < end; i++)
    spans_add(ledger->host_work, MAX(begin, spans_get(ledger->idle, i)->begin),
              MIN(end, spans_get(ledger->idle, i)->end));
}

static void find_host_work(Ledger *ledger) {
  gint64 returned = ledger->run->len > 0 ? spans_get(ledger->run, 0)->begin : G_MAXINT64;
  FOR_EACH_OPERATION(operation, ledger->table) {
    if (operation->call_begin - BRIEF_PAUSE > returned)
      add_pause(ledger, returned, operation->call_begin);
    returned = MAX(returned, operation->call_end);
  }
  spans_settle(ledger->host_work);
  g_autoptr(GArray) with_hashing = ledger->host_work;
  ledger->host_work = spans_dup_without(with_hashing, ledger->table->hashing);
}

static void measure_gaps(const Ledger *ledger) {
  for (guint i = 0; i < ledger->gaps->len; i++) {
    Gap *gap = gaps_get(ledger->gaps, i);
    gap->idle = spans_length_between(ledger->idle, gap_span(gap).begin, gap_span(gap).end);
  }
}

/* Where commands of one kind run at once, the shared time goes to the one that started first. */
static void share_exposed(const Ledger *ledger, gboolean transfers, const GArray *unhidden, const GArray *other_kind) {
  g_autoptr(GArray) open = spans_dup_without(unhidden, other_kind);
  gint64 given = G_MININT64;
  for (guint i = 0; i < ledger->commands->len; i++) {
    Operation *command = ledger->commands->pdata[i];
    if (is_transfer(command) != transfers)
      continue;
    command->exposed = spans_length_between(open, MAX(command->begin, given), command->end);
    command->ran_alone = 2 * command->exposed >= command_time(command);
    given = MAX(given, command->end);
  }
}

typedef struct {
  const Ledger *ledger;
  Stalls *stalls;
  guint next; /* the first command that has not started */
  const Operation *last_blocking;
  /* By queue: the last map or unmap whose event looks free, until something shows that it has truly ended. */
  Operation *open_mappings[MAX_OPEN_MAPPINGS];
} Sweep;

static gboolean must_follow(const OperationTable *table, const Operation *command, const Operation *earlier) {
  guint count = 0;
  const Dependency *dependencies = table_get_dependencies(table, command, &count);
  for (guint i = 0; i < count; i++) {
    if (dependencies[i].awaited == earlier->id)
      return TRUE;
  }
  return command->queue == earlier->queue && command > earlier;
}

static void close_mappings_before(Sweep *sweep, const Operation *later) {
  for (gsize i = 0; i < MAX_OPEN_MAPPINGS; i++) {
    const Operation *mapping = sweep->open_mappings[i];
    if (mapping && must_follow(sweep->ledger->table, later, mapping))
      sweep->open_mappings[i] = NULL;
  }
}

static Operation *find_mapping_before(const Sweep *sweep, const Operation *command) {
  for (gsize i = 0; i < MAX_OPEN_MAPPINGS; i++) {
    Operation *mapping = sweep->open_mappings[i];
    if (mapping && must_follow(sweep->ledger->table, command, mapping))
      return mapping;
  }
  return NULL;
}

/* Passes the commands that start before `time`. */
static void sweep_to(Sweep *sweep, gint64 time) {
  const GPtrArray *commands = sweep->ledger->commands;
  for (; sweep->next < commands->len; sweep->next++) {
    Operation *command = commands->pdata[sweep->next];
    if (command->begin >= time)
      return;
    close_mappings_before(sweep, command);
    if (mapping_event_looks_free(command) && !command->blocking)
      sweep->open_mappings[command->queue % MAX_OPEN_MAPPINGS] = command;
  }
}

static void note_return(Sweep *sweep, const Operation *blocking_call) {
  sweep->last_blocking = blocking_call;
  sweep_to(sweep, blocking_call->call_end);
  close_mappings_before(sweep, blocking_call);
}

/* Finds the operation that keeps the host waiting in `call` while no command runs. */
static Operation *find_culprit(Sweep *sweep, Operation *call, Span stall) {
  GPtrArray *commands = sweep->ledger->commands;
  sweep_to(sweep, stall.end);
  if (!call->blocking || (call->activity == ACTIVITY_MAP && !call->has_command))
    return call;
  Operation *previous = sweep->next > 0 ? commands->pdata[sweep->next - 1] : NULL;
  Operation *next = sweep->next < commands->len ? commands->pdata[sweep->next] : NULL;
  if (next && next->call_begin > call->call_begin)
    next = NULL;
  if (next && may_compile(sweep->ledger->table, next))
    return next;
  if (previous && mapping_event_looks_free(previous) && (!sweep->last_blocking || previous > sweep->last_blocking))
    return previous;
  /* In a pipeline, commands of other queues may have run since the mapping that holds this one up. */
  Operation *mapping = next ? find_mapping_before(sweep, next) : NULL;
  if (mapping)
    return mapping;
  return next ? next : call;
}

static void share_stalls(Sweep *sweep, const GArray *stalls, Operation *call, Span held) {
  for (guint i = spans_find(stalls, held.begin); i < stalls->len && spans_get(stalls, i)->begin < held.end; i++) {
    Span idle = *spans_get(stalls, i);
    Span stall = {MAX(idle.begin, held.begin), MIN(idle.end, held.end)};
    if (stall.end <= stall.begin)
      continue;
    Operation *culprit = find_culprit(sweep, call, stall);
    culprit->in_run = TRUE;
    culprit->overhead += stall.end - stall.begin;
    if (mapping_may_copy(culprit))
      stalls_add(sweep->stalls, culprit, call, stall);
  }
}

static void share_overhead(const Ledger *ledger, Stalls *of_mappings) {
  g_autoptr(GArray) stalls = spans_dup_without(ledger->idle, ledger->host_work);
  Sweep sweep = {ledger, of_mappings};
  gint64 given = G_MININT64;
  FOR_EACH_OPERATION(call, ledger->table) {
    if (!call->in_run)
      continue;
    call->overhead += spans_length_between(stalls, MAX(given, call->call_begin - BRIEF_PAUSE), call->call_begin);
    share_stalls(&sweep, stalls, call, (Span){MAX(given, call->call_begin), call->call_end});
    given = MAX(given, call->call_end);
    if (call->blocking)
      note_return(&sweep, call);
  }
}

Ledger *ledger_new(OperationTable *table, const DiagnosisOptions *options) {
  mappings_pair(table);
  run_mark_rebuilds(table);
  GArray *gaps = gaps_new(table);
  Ledger *ledger = g_new(Ledger, 1);
  *ledger = (Ledger){.table = table,
                     .options = options,
                     .recorded_traffic = g_new(guint8, table->operations->len),
                     .gaps = gaps,
                     .run = run_dup_spans(table, gaps, options),
                     .host_work = g_array_copy(table->work),
                     .commands = g_ptr_array_new()};
  for (guint i = 0; i < table->operations->len; i++)
    ledger->recorded_traffic[i] = table_get_operation(table, i)->traffic;
  ledger->passes = count_passes(ledger);
  list_commands(ledger);
  ledger->devices_overlap = time_side_by_side(ledger->commands) > spans_length(ledger->run) / 10;
  ledger->computing = dup_busy(ledger, FALSE);
  g_autoptr(GArray) transferring = dup_busy(ledger, TRUE);
  g_autoptr(GArray) not_computing = spans_dup_without(ledger->run, ledger->computing);
  ledger->idle = spans_dup_without(not_computing, transferring);
  g_clear_pointer(&not_computing, g_array_unref);
  find_host_work(ledger);
  measure_gaps(ledger);
  ledger->calm_share = 1 - (double)core_wait_within(table, ledger->idle) / (double)MAX(spans_length(ledger->idle), 1);

  g_autoptr(GArray) unhidden = spans_dup_without(ledger->run, ledger->host_work);
  share_exposed(ledger, TRUE, unhidden, ledger->computing);
  share_exposed(ledger, FALSE, unhidden, transferring);
  g_autoptr(Stalls) stalls = stalls_new(table);
  share_overhead(ledger, stalls);
  ledger->doubts = mappings_find_copies(table, stalls);
  return ledger;
}

void ledger_free(Ledger *ledger) {
  for (guint i = 0; i < ledger->table->operations->len; i++)
    table_get_operation(ledger->table, i)->traffic = ledger->recorded_traffic[i];
  g_free(ledger->recorded_traffic);
  g_array_unref(ledger->gaps);
  g_array_unref(ledger->run);
  g_array_unref(ledger->computing);
  g_array_unref(ledger->host_work);
  g_array_unref(ledger->idle);
  g_ptr_array_unref(ledger->commands);
  g_free(ledger);
}
