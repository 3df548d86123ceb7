/* The rules about faults that lose no time. They look at the whole trace, set-up included. */
#include "diagnose/rules/rules.h"
#include "support/opencl-status.h"
#include "trace/held-memory.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

gboolean was_refused_memory(const Operation *operation) {
  switch (operation->status) {
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY:
  case CL_MAP_FAILURE:
    return TRUE;
  case CL_OUT_OF_RESOURCES: /* From a kernel or a wait, this is mostly a bad access. */
    return operation->activity == ACTIVITY_ALLOCATE || operation->activity == ACTIVITY_MAP;
  case CL_INVALID_BUFFER_SIZE:
    return operation->bytes > 0;
  default:
    return FALSE;
  }
}

static HeldMemory *dup_held_before(const OperationTable *table, const Operation *refused) {
  HeldMemory *held = held_memory_new();
  for (const Operation *operation = table_get_operation(table, 0); operation < refused; operation++) {
    if (operation->device != refused->device || operation->failed)
      continue;
    TraceRecord call = {.id = operation->id,
                        .activity = operation->activity,
                        .buffer = operation->buffer,
                        .bytes = operation->bytes,
                        .memory = operation->memory};
    Pool changed = POOL_DEVICE;
    held_memory_count(held, &call, &changed);
  }
  return held;
}

static void describe_exhaustion(RuleContext *context, const Operation *refused) {
  const OperationTable *table = context->table;
  g_autoptr(HeldMemory) held = dup_held_before(table, refused);
  guint64 device_bytes = held->bytes[POOL_DEVICE], device_buffers = held->buffer_counts[POOL_DEVICE];
  guint64 pinned_bytes = held->bytes[POOL_PINNED], pinned_buffers = held->buffer_counts[POOL_PINNED];
  g_autofree char *size = g_strdup_printf(" of %s", size_text(refused->bytes).text);
  g_autofree char *more =
      g_strdup_printf(" In all, %s calls were refused.", count_text(context->finding.events->len).text);
  rule_set_evidence(context, "%s%s failed with %s (%d). Held then: %s in %s device buffer%s, and %s in %s pinned%s.%s",
                    refused->name, refused->bytes ? size : "", opencl_status_name(refused->status), refused->status,
                    size_text(device_bytes).text, count_text(device_buffers).text, device_buffers == 1 ? "" : "s",
                    size_text(pinned_bytes).text, count_text(pinned_buffers).text,
                    pinned_buffers > 0 ? ", which some drivers charge to device memory too" : "",
                    context->finding.events->len > 1 ? more : "");
  if (pinned_bytes > device_bytes)
    rule_add_option(context, "transfer", "staged");
  else
    rule_add_option(context, "device-memory", size_argument(round_up(device_bytes / 2 + 1, MIB)).text);
  rule_set_remedy(context, pinned_bytes > device_bytes
                               ? "Stream through a small ring of CL_MEM_ALLOC_HOST_PTR buffers in place of pinning "
                                 "everything. On NVIDIA, clCreateBufferNV with CL_MEM_LOCATION_HOST_NV pins without "
                                 "taking device memory, as CL_MEM_FORCE_HOST_MEMORY_INTEL does on Intel's cards."
                               : "Call clReleaseMemObject on buffers that are done with, and stream the data through "
                                 "two buffers, each below CL_DEVICE_MAX_MEM_ALLOC_SIZE.");
}

/* OpenCL does not say how much memory is free, so a program may ask for less and less until it gets a buffer. That is
 * no fault if nothing else goes wrong. */
static gboolean only_tries_sizes(const OperationTable *table) {
  const Operation *refused = NULL;
  FOR_EACH_OPERATION(operation, table) {
    if (operation->activity != ACTIVITY_ALLOCATE) {
      if (operation->failed && (is_command(operation) || was_refused_memory(operation)))
        return FALSE;
      continue;
    }
    if (refused && (!refused->stack || operation->stack != refused->stack || operation->bytes >= refused->bytes))
      return FALSE;
    refused = was_refused_memory(operation) ? operation : NULL;
  }
  return !refused && !table->facts.signal && table->facts.exit_code == 0;
}

/* Riffle's engine steps down to what the driver can give, and any advice would only ask for less than that. */
static gboolean engine_stepped_down(const OperationTable *table, const Operation *refused) {
  const GArray *searches = table->searches;
  guint next = spans_find(searches, refused->call_end);
  return next < searches->len && spans_get(searches, next)->begin >= refused->call_end;
}

void inquire_exhaustion(RuleContext *context) {
  if (only_tries_sizes(context->table))
    return;
  const Operation *first = NULL;
  FOR_EACH_OPERATION(operation, context->table) {
    if (!was_refused_memory(operation) || engine_stepped_down(context->table, operation))
      continue;
    if (!first)
      first = operation;
    rule_note(context, operation, 0);
  }
  if (first)
    describe_exhaustion(context, first);
}

typedef struct {
  const Operation *waiter, *awaited;
} Crossing;

typedef struct {
  const Operation *flushed_by; /* the last call that flushed it */
  GQueue crossings;            /* its commands' waits on unflushed ones, oldest first */
} QueueState;

typedef struct {
  RuleContext *context;
  GHashTable *awaited; /* id -> Operation */
  GHashTable *setters; /* the id of a user event -> the Operation of the command whose callback sets it */
  GHashTable *queues;  /* queue -> QueueState */
  const Operation *all_flushed_by;
  Crossing first;
  guint count;
} Flushes;

static void queue_state_free(gpointer data) {
  QueueState *state = data;
  g_queue_clear_full(&state->crossings, g_free);
  g_free(state);
}

static QueueState *queue_of(const Flushes *flushes, const Operation *operation) {
  QueueState *state = g_hash_table_lookup(flushes->queues, GUINT_TO_POINTER(operation->queue));
  if (!state) {
    state = g_new0(QueueState, 1);
    g_hash_table_insert(flushes->queues, GUINT_TO_POINTER(operation->queue), state);
  }
  return state;
}

static gboolean is_flushed(const Flushes *flushes, const Operation *command) {
  const Operation *by = queue_of(flushes, command)->flushed_by;
  return (by && by >= command) || (flushes->all_flushed_by && flushes->all_flushed_by >= command);
}

static void note_crossing(Flushes *flushes, Crossing crossing) {
  if (flushes->count++ == 0)
    flushes->first = crossing;
  rule_note(flushes->context, crossing.awaited, 0);
  rule_note(flushes->context, crossing.waiter, 0);
}

/* The flush may follow the enqueue that needs it, so long as it comes before the host depends on the waiter. */
static void demand_through(Flushes *flushes, QueueState *queue, const Operation *last, gboolean only_finished) {
  for (const Crossing *next; (next = g_queue_peek_head(&queue->crossings)) && next->waiter <= last;) {
    g_autofree Crossing *crossing = g_queue_pop_head(&queue->crossings);
    if (!is_flushed(flushes, crossing->awaited) && (!only_finished || crossing->waiter->has_command))
      note_crossing(flushes, *crossing);
  }
}

static void add_crossing(const Flushes *flushes, const Operation *waiter, const Operation *awaited) {
  if (waiter->enqueued && awaited->queue != waiter->queue && !is_flushed(flushes, awaited))
    g_queue_push_tail(&queue_of(flushes, waiter)->crossings, g_memdup2(&(Crossing){waiter, awaited}, sizeof(Crossing)));
}

static gboolean is_flushed_during(const Flushes *flushes, const Operation *wait, const Operation *command) {
  const OperationTable *table = flushes->context->table;
  const Operation *end = table_get_operation(table, table->operations->len);
  for (const Operation *call = wait + 1; call < end && call->call_begin < wait->call_end; call++) {
    if (call->queue == command->queue && (call->blocking || call->activity == ACTIVITY_FLUSH))
      return TRUE;
  }
  return FALSE;
}

/* A wait for a user event flushes no queue, so it may never see the callback that is to set the event. Another thread
 * that enqueued the command may be about to flush it. */
static void follow_user_event(Flushes *flushes, const Operation *call, guint64 event) {
  const Operation *setter = g_hash_table_lookup(flushes->setters, GSIZE_TO_POINTER(event));
  if (!setter || setter > call)
    return;
  if (call->activity != ACTIVITY_WAIT)
    add_crossing(flushes, call, setter);
  else if (call->thread == setter->thread && !is_flushed(flushes, setter) && !is_flushed_during(flushes, call, setter))
    note_crossing(flushes, (Crossing){call, setter});
}

static void follow_call(Flushes *flushes, const Operation *call) {
  guint listed = 0;
  const Dependency *dependencies = table_get_dependencies(flushes->context->table, call, &listed);
  const Operation *awaited[TRACE_MAX_WAITS];
  guint count = 0;
  for (guint i = 0; i < listed; i++) {
    awaited[count] = g_hash_table_lookup(flushes->awaited, GSIZE_TO_POINTER(dependencies[i].awaited));
    if (awaited[count])
      count++;
  }
  gboolean waits_for_events = call->activity == ACTIVITY_WAIT && count > 0;
  if (waits_for_events && call->waits_for_more)
    flushes->all_flushed_by = call;
  for (guint i = 0; i < count; i++) {
    if (waits_for_events)
      queue_of(flushes, awaited[i])->flushed_by = call;
    else
      add_crossing(flushes, call, awaited[i]);
  }
  for (guint i = 0; i < listed; i++)
    follow_user_event(flushes, call, dependencies[i].awaited);
  for (guint i = 0; i < count && waits_for_events; i++)
    demand_through(flushes, queue_of(flushes, awaited[i]), awaited[i], FALSE);
  if (!waits_for_events && (call->blocking || call->activity == ACTIVITY_FLUSH))
    queue_of(flushes, call)->flushed_by = call;
  if (!waits_for_events && call->blocking)
    demand_through(flushes, queue_of(flushes, call), call, FALSE);
}

static GHashTable *dup_awaited(const OperationTable *table) {
  GHashTable *awaited = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < table->dependencies->len; i++)
    g_hash_table_insert(awaited, GSIZE_TO_POINTER(g_array_index(table->dependencies, Dependency, i).awaited), NULL);
  FOR_EACH_OPERATION(operation, table) {
    if (operation->enqueued && g_hash_table_contains(awaited, GSIZE_TO_POINTER(operation->id)))
      g_hash_table_insert(awaited, GSIZE_TO_POINTER(operation->id), operation);
  }
  return awaited;
}

static GHashTable *dup_setters(const OperationTable *table, GHashTable *awaited) {
  GHashTable *setters = g_hash_table_new(NULL, NULL);
  FOR_EACH_OPERATION(call, table) {
    guint count = 0;
    const Dependency *named = call->activity == ACTIVITY_SET_EVENT ? table_get_dependencies(table, call, &count) : NULL;
    if (count == 2)
      g_hash_table_insert(setters, GSIZE_TO_POINTER(named[0].awaited),
                          g_hash_table_lookup(awaited, GSIZE_TO_POINTER(named[1].awaited)));
  }
  return setters;
}

static void describe_missing_flush(RuleContext *context, Crossing first, guint count) {
  const char *awaited = first.awaited->form == FORM_BARRIER ? "marker" : activity_name(first.awaited->activity);
  if (first.waiter->activity == ACTIVITY_WAIT) {
    rule_set_evidence(context,
                      "%s time%s the program waited for a command that nothing had flushed: first in %s, for a user "
                      "event that the callback of the %s on queue %u sets. A driver need never start that command.",
                      count_text(count).text, count == 1 ? "" : "s", first.waiter->name, awaited, first.awaited->queue);
    rule_set_remedy(context, "Call clFlush on the command's queue before waiting for the user event, since that wait "
                             "flushes no queue.");
    return;
  }
  rule_set_evidence(context,
                    "%s time%s a command waited on an event of another queue that nothing had flushed: first the %s "
                    "on queue %u, for the %s on queue %u. A driver need never start that command.",
                    count_text(count).text, count == 1 ? "" : "s", activity_name(first.waiter->activity),
                    first.waiter->queue, awaited, first.awaited->queue);
  rule_set_remedy(context, "Call clFlush on the queue that makes the event before another queue waits on it.");
}

void inquire_missing_flush(RuleContext *context) {
  const OperationTable *table = context->table;
  if (table->dependencies->len == 0 || table->facts.lost_records > 0)
    return;
  g_autoptr(GHashTable) awaited = dup_awaited(table);
  g_autoptr(GHashTable) queues = g_hash_table_new_full(NULL, NULL, NULL, queue_state_free);
  g_autoptr(GHashTable) setters = dup_setters(table, awaited);
  Flushes flushes = {.context = context, .awaited = awaited, .setters = setters, .queues = queues};
  FOR_EACH_OPERATION(call, table) {
    follow_call(&flushes, call);
  }
  /* A program may learn of a command's end by polling or from a callback, and never wait. */
  g_autoptr(GList) states = g_hash_table_get_values(queues);
  for (GList *link = states; link; link = link->next)
    demand_through(&flushes, link->data, table_get_operation(table, table->operations->len - 1), TRUE);
  if (flushes.count > 0)
    describe_missing_flush(context, flushes.first, flushes.count);
}
