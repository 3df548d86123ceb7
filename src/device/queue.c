#include "device/private.h"
#include "support/units.h"

/* A reading of the link takes several system calls. */
#define SECONDS_BETWEEN_READINGS 0.05

typedef struct {
  CommandId id;
  const char *name;
  EnqueueInfo enqueue;
  cl_event event;
  gboolean loads_link;
  guint64 host_address;
} Command;

static Command *find_pending(Device *device, CommandId id) {
  return id ? g_hash_table_lookup(device->commands, &id) : NULL;
}

static TraceRecord queue_call_begin(Device *device, QueueRole role, const char *name, Activity activity) {
  TraceRecord call = call_begin(device, name, activity);
  call.queue = queue_trace_id(device, role);
  call.blocking = activity == ACTIVITY_WAIT;
  return call;
}

gboolean device_flush(Device *device, QueueRole role, GError **error) {
  Queue *queue = &device->queues[role];
  const Command *newest = g_queue_peek_tail(&queue->pending);
  if (!newest || newest->id <= queue->flushed)
    return TRUE;
  TraceRecord call = queue_call_begin(device, role, "clFlush", ACTIVITY_FLUSH);
  if (!call_end(device, &call, clFlush(queue->handle), error))
    return FALSE;
  queue->flushed = newest->id;
  return TRUE;
}

gboolean enqueuing_begin(Device *device, Enqueuing *enqueuing, EnqueueInfo enqueue, const char *name, Activity activity,
                         GError **error) {
  if (!device->queues[enqueue.queue].handle && !queue_open(device, enqueue.queue, error))
    return FALSE;
  *enqueuing = (Enqueuing){.enqueue = enqueue, .queue = device->queues[enqueue.queue].handle};
  CommandId waited[MAX_DEPENDENCIES] = {0};
  for (gsize i = 0; i < MAX_DEPENDENCIES; i++) {
    const Command *earlier = find_pending(device, enqueue.after[i]);
    if (!earlier || earlier->enqueue.queue == enqueue.queue)
      continue;
    if (!device_flush(device, earlier->enqueue.queue, error))
      return FALSE;
    waited[enqueuing->wait_count] = earlier->id;
    enqueuing->wait_events[enqueuing->wait_count++] = earlier->event;
    enqueuing->waits = enqueuing->wait_events;
  }
  enqueuing->call = queue_call_begin(device, enqueue.queue, name, activity);
  enqueuing->call.label = enqueue.label;
  enqueuing->call.traffic = enqueue.traffic;
  for (gsize i = 0; i < MAX_DEPENDENCIES; i++)
    enqueuing->call.waits[i] = waited[i];
  return TRUE;
}

CommandId enqueuing_end(Device *device, Enqueuing *enqueuing, cl_int status, GError **error) {
  enqueuing->call.enqueued = status == CL_SUCCESS;
  if (!call_end(device, &enqueuing->call, status, error))
    return 0;
  Command *command = g_new(Command, 1);
  *command = (Command){enqueuing->call.id, enqueuing->call.name, enqueuing->enqueue, enqueuing->event};
  const TraceRecord *call = &enqueuing->call;
  command->loads_link = record_loads_link(call);
  command->host_address = call->host_address;
  g_hash_table_insert(device->commands, &command->id, command);
  g_queue_push_tail(&device->queues[command->enqueue.queue].pending, command);
  return command->id;
}

static void record_completion(Device *device, const Command *command, cl_int status) {
  TraceRecord completion = {
      .kind = RECORD_COMPLETION, .id = command->id, .device = device->info.index, .status = status, .end = clock_now()};
  gboolean stamped = status == CL_COMPLETE && (device->trace || command->enqueue.stamps);
  /* END comes last, and readers ignore a completion without it. */
  for (Stamp stamp = 0; stamp < STAMP_COUNT && stamped; stamp++) {
    stamped = clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_QUEUED + stamp, sizeof(cl_ulong),
                                      &completion.stamps[stamp], NULL) == CL_SUCCESS;
  }
  for (Stamp stamp = 0; stamp < STAMP_COUNT && command->enqueue.stamps; stamp++)
    command->enqueue.stamps[stamp] = stamped ? completion.stamps[stamp] : 0;
  trace_append(device->trace, &completion);
}

static cl_int ask_outcome(const Command *command, cl_int *outcome) {
  return clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *outcome, outcome, NULL);
}

/* In Mesa 22's Rusticl, clFinish does not wait for commands that were flushed before it. Their memory would then be
 * freed under them. The command's own outcome says whether it failed. */
static cl_int wait_again(Device *device, const Command *command, cl_int *outcome) {
  TraceRecord call = queue_call_begin(device, command->enqueue.queue, "clWaitForEvents", ACTIVITY_WAIT);
  call.waits[0] = command->id;
  call_end(device, &call, clWaitForEvents(1, &command->event), NULL);
  return ask_outcome(command, outcome);
}

/* Forgets a queue's oldest command, which has ended. The first failure is left in `failure`. */
static void retire_oldest(Device *device, Queue *queue, gboolean after_finish, GError **failure) {
  Command *command = g_queue_pop_head(&queue->pending);
  cl_int outcome = CL_COMPLETE;
  cl_int status = ask_outcome(command, &outcome);
  if (after_finish && outcome > CL_COMPLETE)
    status = wait_again(device, command, &outcome);
  if (!*failure && call_check(device, "clGetEventInfo", status, failure))
    call_check(device, command->name, MIN(outcome, CL_SUCCESS), failure);
  record_completion(device, command, outcome);
  if (device->trace && command->loads_link && seconds_since(device->link_read_at) > SECONDS_BETWEEN_READINGS)
    device_read_link(device, (const void *)(guintptr)command->host_address);
  clReleaseEvent(command->event);
  g_hash_table_remove(device->commands, &command->id);
}

/* Retires a command that has ended, and all that had to end before it. */
static void retire_through(Device *device, const Command *ended, GError **failure) {
  CommandId through[QUEUE_COUNT] = {0};
  through[ended->enqueue.queue] = ended->id;
  for (gboolean retired = TRUE; retired;) {
    retired = FALSE;
    for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
      const Command *oldest = g_queue_peek_head(&device->queues[role].pending);
      if (!oldest || oldest->id > through[role])
        continue;
      for (gsize i = 0; i < MAX_DEPENDENCIES; i++) {
        const Command *earlier = find_pending(device, oldest->enqueue.after[i]);
        if (earlier)
          through[earlier->enqueue.queue] = MAX(through[earlier->enqueue.queue], earlier->id);
      }
      retire_oldest(device, &device->queues[role], FALSE, failure);
      retired = TRUE;
    }
  }
}

static gboolean report(GError *failure, GError **error) {
  if (failure)
    g_propagate_error(error, failure);
  return !failure;
}

gboolean device_wait(Device *device, CommandId id, GError **error) {
  const Command *command = find_pending(device, id);
  if (!command)
    return TRUE;
  if (!device_flush(device, command->enqueue.queue, error))
    return FALSE;
  TraceRecord call = queue_call_begin(device, command->enqueue.queue, "clWaitForEvents", ACTIVITY_WAIT);
  call.label = command->enqueue.label;
  call.waits[0] = id;
  cl_int status = clWaitForEvents(1, &command->event);
  GError *failure = NULL;
  if (call_end(device, &call, status, &failure)) {
    retire_through(device, command, &failure);
  } else if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    /* The command that failed says more than the wait does. */
    GError *cause = NULL;
    if (!device_finish(device, &cause)) {
      g_error_free(failure);
      failure = cause;
    }
  }
  return report(failure, error);
}

static gboolean finish_queue(Device *device, QueueRole role, GError **failure) {
  TraceRecord call = queue_call_begin(device, role, "clFinish", ACTIVITY_WAIT);
  return call_end(device, &call, clFinish(device->queues[role].handle), *failure ? NULL : failure);
}

gboolean device_finish(Device *device, GError **error) {
  GError *failure = NULL;
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    /* Callers go on to free memory that commands use, so a failed wait is tried again. */
    if (device->queues[role].pending.length > 0 && !finish_queue(device, role, &failure))
      finish_queue(device, role, &failure);
  }
  gboolean has_finished = !failure;
  for (QueueRole role = 0; role < QUEUE_COUNT; role++) {
    while (device->queues[role].pending.length > 0)
      retire_oldest(device, &device->queues[role], has_finished, &failure);
  }
  return report(failure, error);
}
