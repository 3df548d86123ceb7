#include "capture/layer/calls/command.h"

#include "capture/layer/event.h"
#include "capture/layer/harvest.h"
#include "capture/layer/log.h"

void command_begin(TracedCommand *it, const char *name, Activity activity, cl_command_queue queue, ORDER_PARAMETERS) {
  it->call = call_begin(name, activity);
  it->handle = queue;
  it->supplied = NULL;
  layer_lock();
  it->queue = queue_find(queue);
  if (it->queue) {
    it->queue->callers++;
    it->call.queue = it->queue->number;
    it->call.device = it->queue->device.number;
  }
  /* Before the call, which may store its event over the list. */
  events_describe(&it->call, wait_count, waits);
  layer_unlock();
  it->event = event || !it->queue ? event : &it->supplied;
}

cl_int command_end(TracedCommand *it, cl_bool blocking) {
  cl_event event = it->queue && command_accepted(it) ? *it->event : NULL;
  gboolean shared = event && it->event != &it->supplied;
  gboolean owned = event && (!shared || next.clRetainEvent(event) == CL_SUCCESS);
  it->call.blocking = blocking != CL_FALSE;
  call_note_mapping(&it->call);
  layer_lock();
  if (shared)
    event_add(event, it->queue, it->call.id);
  it->call.enqueued = owned && harvest_expect(it->queue, event, &it->call);
  log_append(&it->call);
  if (it->queue)
    it->queue->callers--;
  layer_unlock();
  if (owned && !it->call.enqueued)
    next.clReleaseEvent(event);
  if (blocking)
    harvest_awaited(it->handle, it->call.id);
  return it->call.status;
}

guint64 command_box_bytes(const TracedCommand *it, const size_t *sides, size_t element_bytes) {
  return command_accepted(it) ? sides[0] * sides[1] * sides[2] * element_bytes : 0;
}
