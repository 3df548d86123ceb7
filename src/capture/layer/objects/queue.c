#include "capture/layer/objects/queue.h"

#include "capture/layer/log.h"
#include "trace/core-wait.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static HandleTable queues;
static LIST_HEAD(, TracedQueue) all;
static guint32 queue_count;

TracedQueue *queue_find(cl_command_queue handle) {
  return table_find(&queues, handle);
}

TracedQueue *queue_get_newest(void) {
  return LIST_FIRST(&all);
}

void queue_remove(const TracedQueue *queue) {
  table_remove(&queues, &queue->key);
}

void queues_forget(void) {
  queues = (HandleTable){0};
  LIST_INIT(&all);
  queue_count = 0;
  devices_forget();
}

void queue_add(cl_command_queue handle, cl_device_id device, cl_command_queue_properties bits,
               const cl_queue_properties *asked, size_t asked_count) {
  DEFER_CANCELLATION();
  DeviceFacts facts = device_get_facts(device);
  TracedQueue *queue = malloc(sizeof *queue);
  layer_lock();
  if (queue)
    *queue = (TracedQueue){.key = key_of(handle, 1),
                           .number = ++queue_count,
                           .references = 1,
                           .device = facts,
                           .out_of_order = (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
                           .hides_profiling = !(bits & CL_QUEUE_PROFILING_ENABLE),
                           .asked_bytes = asked_count * sizeof *asked};
  if (queue && table_add(&queues, &queue->key)) {
    if (asked)
      memcpy(queue->asked, asked, queue->asked_bytes);
    TAILQ_INIT(&queue->pending);
    LIST_INSERT_HEAD(&all, queue, link);
    log_append(&(TraceRecord){.kind = RECORD_QUEUE, .device = facts.number, .queue = queue->number, .flags = bits});
  } else {
    free(queue);
    log_count_lost(ENOMEM);
  }
  gboolean is_first = queue_count == 1;
  layer_unlock();
  core_wait_watch_all();
  if (is_first)
    log_sample_core_wait();
}
