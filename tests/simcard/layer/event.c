/* The calls on events. */
#include "command.h"
#include "support/units.h"

/* As on real cards, stamps are not on the host's clock. */
#define STAMP_OFFSET_NS (1700000000 * NS_PER_SECOND)
#define MIN_FUTILE_POLLS 10

/* NVIDIA's driver does not hold a map of host-only memory behind a copy that stands before it in the queue. */
static gboolean overtakes_a_copy(const SimCommand *map) {
  if (!card.settings.pose->is_nvidia || map->type != CL_COMMAND_MAP_BUFFER || map->status <= CL_COMPLETE)
    return FALSE;
  const SimBuffer *buffer = g_array_index(map->uses, Use, 0).buffer;
  const SimCommand *before = map->link.prev ? map->link.prev->data : NULL;
  return buffer->pinned && !buffer->takes_device_memory && map->waits->len == 0 && before &&
         before->type == CL_COMMAND_COPY_BUFFER && before->status > CL_COMPLETE;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
  CALL("clWaitForEvents");
  if (count == 0 || !events)
    return bad_call(CL_INVALID_VALUE, "the list is empty");
  g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(object_unref);
  for (cl_uint i = 0; i < count; i++) {
    SimCommand *command = object_find(SIMCARD_EVENT, events[i]);
    if (!command)
      return CL_INVALID_EVENT;
    if (i > 0 && command->context != ((const SimCommand *)commands->pdata[0])->context)
      return bad_call(CL_INVALID_CONTEXT, "the events belong to different contexts");
    if (command->queue)
      queue_flush(command->queue);
    g_ptr_array_add(commands, object_ref(command));
  }
  TRY(fault);
  report_wait_in_callback();
  cl_int status = CL_SUCCESS;
  for (guint i = 0; i < commands->len; i++)
    if (!overtakes_a_copy(commands->pdata[i]) && command_await(commands->pdata[i]) != CL_COMPLETE)
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return status;
}

/* Polling flushes nothing. */
static cl_int poll_status(SimCommand *command) {
  SimCommand *obstacle = command_demand(command);
  if (obstacle->status != CL_QUEUED)
    return command->status;
  if (obstacle->polls++ == 0)
    obstacle->first_poll = clock_now();
  if (obstacle->polls >= MIN_FUTILE_POLLS && clock_now() - obstacle->first_poll > PATIENCE_NS) {
    violation(CL_SUCCESS, "this polling could never end: it needs a %s on a queue that was not flushed",
              obstacle->call);
    queue_flush(obstacle->queue);
  }
  return command->status;
}

static cl_int get_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *size) {
  CALL("clGetEventInfo");
  TRY(fault);
  SimCommand *command = object_find(SIMCARD_EVENT, event);
  if (!command)
    return CL_INVALID_EVENT;
  Reply reply = {room, value, size};
  switch (name) {
  case CL_EVENT_COMMAND_EXECUTION_STATUS:
    return REPLY(reply, cl_int, poll_status(command));
  case CL_EVENT_COMMAND_QUEUE:
    return REPLY(reply, cl_command_queue, command->queue ? command->queue->object.handle : NULL);
  case CL_EVENT_CONTEXT:
    return REPLY(reply, cl_context, command->context->object.handle);
  case CL_EVENT_COMMAND_TYPE:
    return REPLY(reply, cl_command_type, command->type);
  case CL_EVENT_REFERENCE_COUNT:
    return reply_references(reply, command);
  default:
    return CL_INVALID_VALUE;
  }
}

/* ROCm stamps on the host whatever gives the GPU nothing to do. */
static gboolean is_stamped_by_gpu(const SimCommand *command) {
  if (command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER)
    return FALSE;
  return !command_is_map_or_unmap(command) || command->crossing[UPLOAD] + command->crossing[DOWNLOAD] > 0;
}

static cl_ulong read_stamp(const SimCommand *command, SimStamp stamp) {
  if (card.settings.dummy_stamps)
    return stamp;
  gboolean counts_sleep = stamp >= STAMP_START && is_stamped_by_gpu(command);
  return command->stamps[stamp] + STAMP_OFFSET_NS + (counts_sleep ? card.settings.suspended * NS_PER_MS : 0);
}

static cl_int get_stamp(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *size) {
  CALL("clGetEventProfilingInfo");
  TRY(fault);
  const SimCommand *command = object_find(SIMCARD_EVENT, event);
  if (!command)
    return CL_INVALID_EVENT;
  if (command->status != CL_COMPLETE || !command->queue || !(command->queue->properties & CL_QUEUE_PROFILING_ENABLE))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
    return CL_INVALID_VALUE;
  SimStamp stamp = MIN(name - CL_PROFILING_COMMAND_QUEUED, STAMP_END);
  return REPLY(((Reply){room, value, size}), cl_ulong, read_stamp(command, stamp));
}

static cl_int set_callback(cl_event event, cl_int status, EventCallback function, void *user_data) {
  CALL("clSetEventCallback");
  TRY(fault);
  SimCommand *found = object_find(SIMCARD_EVENT, event);
  if (!found)
    return CL_INVALID_EVENT;
  if (!function || status < CL_COMPLETE || status > CL_SUBMITTED)
    return bad_call(CL_INVALID_VALUE, "a callback needs a function, and a status from CL_SUBMITTED to CL_COMPLETE");
  g_autoptr(SimCommand) command = object_ref(found);
  Callback callback = {function, status, user_data};
  g_array_append_val(command->callbacks, callback);
  if (card.settings.hold)
    card_wake();
  command_notify(command);
  return CL_SUCCESS;
}

/* Nobody can end the event now, so the card does. */
static void user_event_released(void *object) {
  SimCommand *command = object;
  gboolean awaited = command->object.refs > 1 || command->callbacks->len > 0;
  card.unset_user_events -= command->status == CL_SUBMITTED;
  if (command->status != CL_SUBMITTED || !awaited)
    return;
  if (!card.lost)
    violation(CL_SUCCESS, "the user event was never set, and a command or callback waits for it");
  command_end(command, CL_INVALID_EVENT);
  command_notify(command);
}

static cl_event create_user_event(cl_context handle, cl_int *status) {
  CALL("clCreateUserEvent");
  SimContext *context = object_find(SIMCARD_CONTEXT, handle);
  if (fault || !context)
    return created(NULL, fault ? fault : CL_INVALID_CONTEXT, status);
  SimCommand *command = command_new(context, CL_COMMAND_USER);
  command->status = CL_SUBMITTED;
  command->object.released = user_event_released;
  card.unset_user_events++;
  return created(object_publish(command, NULL), CL_SUCCESS, status);
}

/* A call that is made to fail still ends the event, or else whatever waits for it would hang. */
static cl_int set_user_status(cl_event event, cl_int status) {
  CALL("clSetUserEventStatus");
  SimCommand *found = object_find(SIMCARD_EVENT, event);
  if (!found)
    return CL_INVALID_EVENT;
  if (found->type != CL_COMMAND_USER)
    return bad_call(CL_INVALID_EVENT, "the event is not a user event");
  if (status > CL_COMPLETE)
    return bad_call(CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
  if (found->status != CL_SUBMITTED && !found->unconfirmed)
    return bad_call(CL_INVALID_OPERATION, "a user event can be set only once");
  g_autoptr(SimCommand) command = object_ref(found);
  command->unconfirmed = fault != CL_SUCCESS;
  if (command->status == CL_SUBMITTED) {
    card.unset_user_events--;
    command_end(command, status);
  }
  command_notify(command);
  return fault;
}

static cl_int call_marker(const char *name, cl_command_type type, Request request) {
  CALL(name);
  TRY(fault);
  g_autoptr(SimCommand) command = NULL;
  TRY(command_begin(request, type, &command));
  return command_enqueue(command, request, FALSE);
}

static cl_int marker(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return call_marker("clEnqueueMarkerWithWaitList", CL_COMMAND_MARKER, (Request){queue, wait_count, waits, event});
}

static cl_int barrier(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  return call_marker("clEnqueueBarrierWithWaitList", CL_COMMAND_BARRIER, (Request){queue, wait_count, waits, event});
}

static cl_int old_marker(cl_command_queue queue, cl_event *event) {
  if (event)
    return call_marker("clEnqueueMarker", CL_COMMAND_MARKER, (Request){.queue = queue, .event = event});
  CALL("clEnqueueMarker");
  return bad_call(CL_INVALID_VALUE, "it needs a place for the event");
}

static cl_int old_barrier(cl_command_queue queue) {
  return call_marker("clEnqueueBarrier", CL_COMMAND_BARRIER, (Request){.queue = queue});
}

static cl_int old_wait(cl_command_queue queue, cl_uint count, const cl_event *events) {
  if (count > 0 && events) {
    cl_int status = call_marker("clEnqueueWaitForEvents", CL_COMMAND_BARRIER, (Request){queue, count, events, NULL});
    return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
  }
  CALL("clEnqueueWaitForEvents");
  return bad_call(CL_INVALID_VALUE, "the list is empty");
}

DEFINE_RETAIN_AND_RELEASE(Event, cl_event, SIMCARD_EVENT)

void event_install(cl_icd_dispatch *table) {
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_info;
  table->clGetEventProfilingInfo = get_stamp;
  table->clSetEventCallback = set_callback;
  table->clCreateUserEvent = create_user_event;
  table->clSetUserEventStatus = set_user_status;
  table->clEnqueueMarkerWithWaitList = marker;
  table->clEnqueueBarrierWithWaitList = barrier;
  table->clEnqueueMarker = old_marker;
  table->clEnqueueBarrier = old_barrier;
  table->clEnqueueWaitForEvents = old_wait;
  table->clRetainEvent = retain;
  table->clReleaseEvent = release;
}
