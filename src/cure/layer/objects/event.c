#include "cure/layer/objects/event.h"

#include "cure/layer/batch/batch.h"
#include "layer/table.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *EventNotify)(cl_event event, cl_int status, void *data);

typedef struct {
  EventNotify notify;
  void *data;
} EventCallback;

typedef struct {
  void(CL_CALLBACK *notify)(cl_mem handle, void *data);
  void *data;
} Destructor;

typedef struct {
  HandleKey key;
  guint references; /* the program's, and one for each callback that is due */
  gint64 before, after;
} StretchedEvent;

static atomic_uint unset_user_events;
static atomic_bool has_failed;
static guint due_callbacks;
static _Thread_local guint callback_depth;
static HandleTable stretched_events;
static atomic_uint stretched_count;

gboolean user_events_are_set(void) {
  return unset_user_events == 0;
}

gboolean user_event_has_failed(void) {
  return has_failed;
}

gboolean callbacks_are_due(void) {
  return due_callbacks > 0;
}

gboolean is_in_callback(void) {
  return callback_depth > 0;
}

static cl_event create_user_event(cl_context context, cl_int *status_out) {
  cl_event event = next.clCreateUserEvent(context, status_out);
  unset_user_events += event != NULL;
  return event;
}

/* The commands that this lets go may read what a batch holds. */
static cl_int set_user_event_status(cl_event event, cl_int execution_status) {
  cl_int batch_status = batch_send();
  if (execution_status < 0)
    has_failed = TRUE;
  cl_int status = next.clSetUserEventStatus(event, execution_status);
  if (status != CL_SUCCESS)
    return status;
  unset_user_events--;
  return batch_status;
}

void event_follow_stamps(cl_event event) {
  StretchedEvent *stretched = malloc(sizeof *stretched);
  if (!stretched)
    return;
  *stretched = (StretchedEvent){.key = key_of(event, 1), .references = 1};
  layer_lock();
  if (table_add(&stretched_events, &stretched->key))
    stretched_count++;
  else
    free(stretched);
  layer_unlock();
}

void event_stretch(cl_event event, gint64 nanoseconds_before, gint64 nanoseconds_after) {
  layer_lock();
  StretchedEvent *stretched = table_find(&stretched_events, event);
  if (stretched) {
    stretched->before = nanoseconds_before;
    stretched->after = nanoseconds_after;
  }
  layer_unlock();
}

static void count_reference(cl_event event, int change) {
  if (stretched_count == 0)
    return;
  layer_lock();
  StretchedEvent *stretched = table_find(&stretched_events, event);
  if (stretched && (stretched->references += change) == 0) {
    table_remove(&stretched_events, &stretched->key);
    stretched_count--;
    free(stretched);
  }
  layer_unlock();
}

static cl_int retain_event(cl_event event) {
  cl_int status = next.clRetainEvent(event);
  if (status == CL_SUCCESS)
    count_reference(event, 1);
  return status;
}

static cl_int release_event(cl_event event) {
  count_reference(event, -1);
  return next.clReleaseEvent(event);
}

static cl_ulong stamp_of(cl_event event, cl_profiling_info name) {
  cl_ulong stamp = 0;
  next.clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL);
  return stamp;
}

/* The stamps stay in order: none moves before the time at which the command was queued. */
static cl_ulong stretch_stamp(cl_event event, cl_profiling_info name, cl_ulong stamp, const StretchedEvent *by) {
  if (name == CL_PROFILING_COMMAND_END || name == CL_PROFILING_COMMAND_COMPLETE)
    return stamp + by->after;
  if (name == CL_PROFILING_COMMAND_QUEUED || by->before == 0)
    return stamp;
  cl_ulong queued = stamp_of(event, CL_PROFILING_COMMAND_QUEUED);
  cl_ulong start = stamp_of(event, CL_PROFILING_COMMAND_START);
  return MIN(stamp, start > queued + by->before ? start - by->before : queued);
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *bytes_out) {
  cl_int status = next.clGetEventProfilingInfo(event, name, room, value, bytes_out);
  if (status != CL_SUCCESS || !value || room < sizeof(cl_ulong) || stretched_count == 0)
    return status;
  layer_lock();
  const StretchedEvent *found = table_find(&stretched_events, event);
  StretchedEvent stretched = found ? *found : (StretchedEvent){0};
  layer_unlock();
  cl_ulong stamp = 0;
  memcpy(&stamp, value, sizeof stamp);
  stamp = stretch_stamp(event, name, stamp, &stretched);
  memcpy(value, &stamp, sizeof stamp);
  return status;
}

static void count_callback(cl_event event, int change) {
  layer_lock();
  due_callbacks += change;
  layer_unlock();
  count_reference(event, change);
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data) {
  /* The driver's hand-over between threads is one that a checker of races cannot see. */
  layer_lock();
  EventCallback callback = *(EventCallback *)data;
  layer_unlock();
  free(data);
  callback_depth++;
  callback.notify(event, status, callback.data);
  callback_depth--;
  count_callback(event, -1);
}

/* Sending a batch waits for the device, which a callback must not do. So no batch is held while one is due. */
static cl_int set_event_callback(cl_event event, cl_int on_status, EventNotify notify, void *data) {
  if (!notify)
    return next.clSetEventCallback(event, on_status, notify, data);
  EventCallback *callback = malloc(sizeof *callback);
  if (!callback)
    return CL_OUT_OF_HOST_MEMORY;
  *callback = (EventCallback){.notify = notify, .data = data};
  count_callback(event, 1);
  cl_int status = batch_send();
  if (status == CL_SUCCESS)
    status = next.clSetEventCallback(event, on_status, call_back, callback);
  if (status != CL_SUCCESS) {
    count_callback(event, -1);
    free(callback);
  }
  return status;
}

static void CL_CALLBACK call_destructor(cl_mem handle, void *data) {
  layer_lock();
  Destructor destructor = *(Destructor *)data;
  layer_unlock();
  free(data);
  callback_depth++;
  destructor.notify(handle, destructor.data);
  callback_depth--;
  layer_lock();
  due_callbacks--;
  layer_unlock();
}

cl_int destructor_set(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *), void *data) {
  if (!notify)
    return next.clSetMemObjectDestructorCallback(handle, notify, data);
  Destructor *destructor = malloc(sizeof *destructor);
  if (!destructor)
    return CL_OUT_OF_HOST_MEMORY;
  *destructor = (Destructor){.notify = notify, .data = data};
  cl_int status = next.clSetMemObjectDestructorCallback(handle, call_destructor, destructor);
  if (status != CL_SUCCESS)
    free(destructor);
  return status;
}

void callbacks_expect(guint count) {
  if (count == 0)
    return;
  layer_lock();
  due_callbacks += count;
  layer_unlock();
  batch_send_before_query();
}

void events_install(cl_icd_dispatch *table) {
  table->clCreateUserEvent = create_user_event;
  table->clSetUserEventStatus = set_user_event_status;
  table->clSetEventCallback = set_event_callback;
  table->clRetainEvent = retain_event;
  table->clReleaseEvent = release_event;
  table->clGetEventProfilingInfo = get_profiling_info;
}

void events_forget(void) {
  unset_user_events = 0;
  due_callbacks = 0;
  stretched_events = (HandleTable){0};
  stretched_count = 0;
}
