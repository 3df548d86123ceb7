#include "cure/layer/pool/progress.h"

#include "cure/layer/command.h"
#include "cure/layer/objects/event.h"

#define MAX_PROBED_QUEUES 16

guint64 progress_of_context(cl_context context) {
  layer_lock();
  guint64 through = last_command_number();
  for (const CuredQueue *queue = NULL; (queue = queue_next_in(context, queue));) {
    if (!queue_is_idle(queue))
      through = MIN(through, queue->finished_through);
  }
  layer_unlock();
  return through;
}

gboolean event_is_complete(cl_event event, cl_int *status) {
  cl_int execution_status = CL_QUEUED;
  *status =
      next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof execution_status, &execution_status, NULL);
  if (*status != CL_SUCCESS || execution_status > CL_COMPLETE)
    return FALSE;
  *status = execution_status == CL_COMPLETE ? next.clWaitForEvents(1, &event) : execution_status;
  return *status == CL_SUCCESS;
}

static void read_marker(CuredQueue *queue) {
  cl_int status = CL_SUCCESS;
  gboolean is_complete = event_is_complete(queue->marker, &status);
  if (!is_complete && status == CL_SUCCESS)
    return;
  next.clReleaseEvent(queue->marker);
  queue->marker = NULL;
  layer_lock();
  if (is_complete)
    queue->finished_through = MAX(queue->finished_through, queue->marked_through);
  layer_unlock();
}

/* While a thread is inside a call, its command has a number but may not be in the queue yet. */
static void enqueue_marker(CuredQueue *queue) {
  layer_lock();
  gboolean is_due = queue->open_calls == 0 && !queue_is_idle(queue);
  queue->marked_through = queue->last_command;
  layer_unlock();
  if (is_due && next.clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &queue->marker) == CL_SUCCESS)
    next.clFlush(queue->handle);
}

void progress_probe(cl_context context) {
  if (!next.clEnqueueMarkerWithWaitList || !user_events_are_set() || user_event_has_failed())
    return;
  CuredQueue *busy[MAX_PROBED_QUEUES];
  guint count = 0;
  layer_lock();
  for (CuredQueue *queue = NULL; count < MAX_PROBED_QUEUES && (queue = queue_next_in(context, queue));) {
    if (!queue_is_idle(queue) && !queue->is_probed) {
      queue->is_probed = TRUE;
      queue->users++;
      busy[count++] = queue;
    }
  }
  layer_unlock();
  for (guint i = 0; i < count; i++) {
    if (busy[i]->marker)
      read_marker(busy[i]);
    if (!busy[i]->marker)
      enqueue_marker(busy[i]);
    layer_lock();
    busy[i]->is_probed = FALSE;
    layer_unlock();
    queue_leave(busy[i]);
  }
}
