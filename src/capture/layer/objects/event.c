#include "capture/layer/objects/event.h"

#include <stdlib.h>

typedef struct {
  HandleKey key;
  guint references;
  cl_command_queue queue_handle;
  EventFacts facts;
} Event;

static HandleTable events;

void events_forget(void) {
  events = (HandleTable){0};
}

void event_add(cl_event handle, const TracedQueue *queue, guint64 id) {
  Event *event = malloc(sizeof *event);
  if (!event)
    return;
  *event = (Event){.key = key_of(handle, 1), .references = 1, .facts.id = id};
  if (queue) {
    event->queue_handle = (cl_command_queue)queue->key.first;
    event->facts.queue = queue->number;
    event->facts.device = queue->device.number;
    event->facts.hides_profiling = queue->hides_profiling;
  }
  if (!table_add(&events, &event->key))
    free(event);
}

void events_describe(TraceRecord *call, cl_uint count, const cl_event *handles) {
  guint32 queues[TRACE_MAX_WAITS];
  guint kept = 0;
  for (cl_uint i = 0; handles && i < count; i++) {
    const Event *known = table_find(&events, handles[i]);
    if (!known)
      continue;
    const EventFacts *event = &known->facts;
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

void event_note_awaited(cl_event handle) {
  Event *event = table_find(&events, handle);
  if (!event)
    return;
  event->facts.is_seen_ended = TRUE;
  TracedQueue *queue = queue_find(event->queue_handle);
  if (queue)
    queue->awaited = MAX(queue->awaited, event->facts.id);
}

EventFacts event_get_facts(cl_event handle) {
  layer_lock();
  const Event *event = table_find(&events, handle);
  EventFacts facts = event ? event->facts : (EventFacts){0};
  layer_unlock();
  return facts;
}

void event_count_reference(cl_event handle, int change) {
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
