#include "capture/layer/calls/command.h"

#include "capture/layer/contents.h"
#include "capture/layer/harvest.h"
#include "capture/layer/log.h"
#include "capture/layer/objects/event.h"

void command_begin(TracedCommand *it, const char *name, Activity activity, cl_command_queue queue, ORDER_PARAMETERS) {
  it->call = call_begin(name, activity);
  it->handle = queue;
  it->supplied = NULL;
  it->host.first = NULL;
  layer_lock();
  it->queue = queue_find(queue);
  if (it->queue) {
    it->queue->callers++;
    it->call.queue = it->queue->number;
    it->call.device = it->queue->device.number;
  }
  /* Before the call, which may store its event over the list. */
  events_describe(&it->call, wait_count, waits);
  log_amend_call(&it->call);
  layer_unlock();
  it->event = event || !it->queue ? event : &it->supplied;
}

static Arrival *follow_contents(TracedCommand *it) {
  TraceRecord *call = &it->call;
  if (!contents_are_wanted())
    return NULL;
  contents_hold_work();
  if (call->blocking && command_accepted(it))
    contents_note_success(call->queue, call->id, FALSE);
  if (call->blocking)
    contents_give_up_to(call->id);
  return command_accepted(it) ? contents_follow(call, it->queue, &it->host) : NULL;
}

cl_int command_end(TracedCommand *it, cl_bool blocking) {
  cl_event event = it->queue && command_accepted(it) ? *it->event : NULL;
  gboolean shared = event && it->event != &it->supplied;
  gboolean owned = event && (!shared || next.clRetainEvent(event) == CL_SUCCESS);
  it->call.blocking = blocking != CL_FALSE;
  call_note_mapping(&it->call);
  Arrival *arrival = follow_contents(it);
  layer_lock();
  if (shared)
    event_add(event, it->queue, it->call.id);
  it->call.enqueued = owned && harvest_expect(it->queue, event, &it->call, arrival);
  log_append(&it->call);
  if (it->queue)
    it->queue->callers--;
  layer_unlock();
  if (contents_are_wanted())
    contents_release_work();
  if (!it->call.enqueued)
    contents_finish(arrival, FALSE, HASH_IN_CALL);
  if (owned && !it->call.enqueued)
    next.clReleaseEvent(event);
  if (blocking)
    harvest_awaited(it->handle, it->call.id);
  return it->call.status;
}

guint64 command_box_bytes(const TracedCommand *it, const size_t *sides, size_t element_bytes) {
  return command_accepted(it) ? sides[0] * sides[1] * sides[2] * element_bytes : 0;
}
