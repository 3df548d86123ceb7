#include "capture/layer/event.h"

#include "capture/layer/harvest.h"

#include <stdlib.h>

typedef struct {
  HandleKey key;
  guint references;
  guint64 id;
  cl_command_queue queue_handle;
  guint32 queue, device;
  gboolean hides_profiling;
} Event;

static HandleTable events;

void events_forget(void) {
  events = (HandleTable){0};
}

void event_add(cl_event handle, const TracedQueue *queue, guint64 id) {
  Event *event = malloc(sizeof *event);
  if (!event)
    return;
  *event = (Event){.key = key_of(handle, 1),
                   .references = 1,
                   .id = id,
                   .queue_handle = (cl_command_queue)queue->key.first,
                   .queue = queue->number,
                   .device = queue->device.number,
                   .hides_profiling = queue->hides_profiling};
  if (!table_add(&events, &event->key))
    free(event);
}

void events_describe(TraceRecord *call, cl_uint count, const cl_event *handles) {
  guint32 queues[TRACE_MAX_WAITS];
  guint kept = 0;
  for (cl_uint i = 0; handles && i < count; i++) {
    const Event *event = table_find(&events, handles[i]);
    if (!event)
      continue;
    if (!call->queue) {
      call->queue = event->queue;
      call->device = event->device;
    }
    guint slot = count <= TRACE_MAX_WAITS ? kept : 0;
    while (slot < kept && queues[slot] != event->queue)
      slot++;
    if (slot == TRACE_MAX_WAITS)
      continue;
    queues[slot] = event->queue;
    call->waits[slot] = MAX(call->waits[slot], event->id);
    kept = MAX(kept, slot + 1);
  }
  call->wait_count = kept < count ? MIN(count, TRACE_LONGEST_WAIT_LIST) : 0;
}

static cl_int wait_for_events(cl_uint count, const cl_event *handles) {
  TraceRecord call = call_begin("clWaitForEvents", ACTIVITY_WAIT);
  call.blocking = TRUE;
  layer_lock();
  events_describe(&call, count, handles);
  layer_unlock();
  call_end(&call, next.clWaitForEvents(count, handles));

  layer_lock();
  for (cl_uint i = 0; handles && i < count; i++) {
    const Event *event = table_find(&events, handles[i]);
    TracedQueue *queue = event ? queue_find(event->queue_handle) : NULL;
    if (queue)
      queue->awaited = MAX(queue->awaited, event->id);
  }
  layer_unlock();
  harvest_now();
  return call.status;
}

static cl_int get_stamp(cl_event handle, cl_profiling_info name, size_t room, void *value, size_t *bytes_out) {
  layer_lock();
  const Event *event = table_find(&events, handle);
  gboolean hidden = event && event->hides_profiling;
  layer_unlock();
  return hidden ? CL_PROFILING_INFO_NOT_AVAILABLE : next.clGetEventProfilingInfo(handle, name, room, value, bytes_out);
}

static void count_reference(cl_event handle, int change) {
  layer_lock();
  Event *event = table_find(&events, handle);
  if (event)
    event->references += change;
  if (event && event->references == 0) {
    table_remove(&events, &event->key);
    free(event);
  }
  layer_unlock();
}

static cl_int retain(cl_event handle) {
  cl_int status = next.clRetainEvent(handle);
  count_reference(handle, status == CL_SUCCESS);
  return status;
}

/* It is forgotten first, since another thread may be given the same handle at once. */
static cl_int release(cl_event handle) {
  count_reference(handle, -1);
  return next.clReleaseEvent(handle);
}

void event_install(cl_icd_dispatch *table) {
  table->clWaitForEvents = wait_for_events;
  table->clGetEventProfilingInfo = get_stamp;
  table->clRetainEvent = retain;
  table->clReleaseEvent = release;
}
