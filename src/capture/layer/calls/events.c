/* Calls on events: waits, polls, callbacks, and the events that the program sets itself. */
#include "capture/layer/calls/failure.h"
#include "capture/layer/contents.h"
#include "capture/layer/harvest.h"
#include "capture/layer/log.h"
#include "capture/layer/objects/event.h"
#include "capture/layer/poll.h"

#include <stdlib.h>

typedef void (*EventFunc)(cl_event handle, cl_int status, void *data);

typedef struct {
  EventFunc function;
  void *data;
  EventFacts event;
} Callback;

/* The command whose callback this thread is running, or 0. */
static _Thread_local guint64 called_back_for;

/* The program is about to learn the status of the event's command. */
static void reveal(const EventFacts *event, cl_int status) {
  if (status == CL_COMPLETE)
    contents_note_success(event->queue, event->id, FALSE);
  /* One that has not ended still shows that those which it waited for have. */
  if (event->id)
    contents_give_up_to(status <= CL_COMPLETE ? event->id : event->id - 1);
}

/* Those that have ended are all hashed first, since each says nothing sure of the reads on other queues. */
static void reveal_all(cl_uint count, const cl_event *handles, gboolean succeeded) {
  guint64 newest = 0;
  for (cl_uint i = 0; i < count; i++) {
    EventFacts event = event_get_facts(handles[i]);
    if (succeeded)
      contents_note_success(event.queue, event.id, FALSE);
    /* An event of an extension may stand for any command. */
    newest = MAX(newest, event.id ? event.id : G_MAXUINT64);
  }
  contents_give_up_to(newest);
}

static cl_int wait_for_events(cl_uint count, const cl_event *handles) {
  TraceRecord call = call_begin("clWaitForEvents", ACTIVITY_WAIT);
  call.blocking = TRUE;
  layer_lock();
  events_describe(&call, count, handles);
  log_amend_call(&call);
  layer_unlock();
  call_end(&call, next.clWaitForEvents(count, handles));
  if (handles && contents_are_wanted())
    reveal_all(count, handles, call.status == CL_SUCCESS);

  layer_lock();
  for (cl_uint i = 0; handles && i < count; i++)
    event_note_awaited(handles[i]);
  layer_unlock();
  harvest_now();
  return call.status;
}

static cl_int get_info(cl_event handle, cl_event_info name, size_t room, void *value, size_t *bytes_out) {
  gboolean asks_status = name == CL_EVENT_COMMAND_EXECUTION_STATUS && value;
  EventFacts event = asks_status ? event_get_facts(handle) : (EventFacts){0};
  /* Programs also ask about commands that they know to have ended, which is no waiting. */
  if (!event.id || event.is_seen_ended)
    return note_failed_query("clGetEventInfo", next.clGetEventInfo(handle, name, room, value, bytes_out));
  TraceRecord run = poll_begin("clGetEventInfo");
  run.waits[0] = event.id;
  run.queue = event.queue;
  run.device = event.device;
  cl_int status = next.clGetEventInfo(handle, name, room, value, bytes_out);
  gboolean has_ended = status == CL_SUCCESS && *(cl_int *)value <= CL_COMPLETE;
  run.flags = has_ended ? TRACE_POLL_SAW_END : 0;
  poll_returned(&run, status);
  if (status == CL_SUCCESS && *(cl_int *)value <= CL_RUNNING)
    reveal(&event, *(cl_int *)value);
  if (has_ended) {
    layer_lock();
    event_note_awaited(handle);
    layer_unlock();
  }
  return status;
}

static cl_int get_stamp(cl_event handle, cl_profiling_info name, size_t room, void *value, size_t *bytes_out) {
  EventFacts event = event_get_facts(handle);
  if (event.hides_profiling)
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  cl_int status = next.clGetEventProfilingInfo(handle, name, room, value, bytes_out);
  if (status == CL_SUCCESS && !event.is_seen_ended)
    contents_give_up_to(event.id);
  return note_failed_query("clGetEventProfilingInfo", status);
}

static void call_back(cl_event handle, cl_int status, void *data) {
  Callback callback = *(Callback *)data;
  free(data);
  /* A driver may run one callback inside another's calls. */
  guint64 outer = called_back_for;
  called_back_for = callback.event.id;
  reveal(&callback.event, status);
  callback.function(handle, status, callback.data);
  called_back_for = outer;
}

static cl_int set_callback(cl_event handle, cl_int when, EventFunc function, void *data) {
  Callback *callback = function ? malloc(sizeof *callback) : NULL;
  if (!callback)
    return note_failure("clSetEventCallback", next.clSetEventCallback(handle, when, function, data));
  *callback = (Callback){.function = function, .data = data, .event = event_get_facts(handle)};
  cl_int status = next.clSetEventCallback(handle, when, call_back, callback);
  if (status != CL_SUCCESS)
    free(callback);
  return note_failure("clSetEventCallback", status);
}

static cl_event create_user_event(cl_context context, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateUserEvent", ACTIVITY_USER_EVENT);
  cl_event handle = next.clCreateUserEvent(context, &status);
  if (handle) {
    layer_lock();
    event_add(handle, NULL, call.id);
    layer_unlock();
    contents_count_gates(1);
  }
  return call_end_creating(&call, handle, &status, status_out);
}

static cl_int set_user_event(cl_event handle, cl_int outcome) {
  TraceRecord call = call_begin("clSetUserEventStatus", ACTIVITY_SET_EVENT);
  call.waits[0] = event_get_facts(handle).id;
  call.waits[1] = call.waits[0] ? called_back_for : 0;
  cl_int status = call_end(&call, next.clSetUserEventStatus(handle, outcome));
  if (status == CL_SUCCESS && call.waits[0])
    contents_count_gates(-1);
  return status;
}

static cl_int retain(cl_event handle) {
  cl_int status = next.clRetainEvent(handle);
  event_count_reference(handle, status == CL_SUCCESS);
  return note_failure("clRetainEvent", status);
}

/* It is forgotten first, since another thread may be given the same handle at once. */
static cl_int release(cl_event handle) {
  event_count_reference(handle, -1);
  return note_failure("clReleaseEvent", next.clReleaseEvent(handle));
}

void event_install(cl_icd_dispatch *table) {
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_info;
  table->clGetEventProfilingInfo = get_stamp;
  table->clSetEventCallback = set_callback;
  table->clCreateUserEvent = create_user_event;
  table->clSetUserEventStatus = set_user_event;
  table->clRetainEvent = retain;
  table->clReleaseEvent = release;
}
