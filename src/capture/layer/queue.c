#include "capture/layer/queue.h"

#include "capture/layer/harvest.h"
#include "capture/layer/log.h"
#include "trace/core-wait.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef cl_command_queue (*CreateQueue)(cl_context, cl_device_id, const cl_queue_properties *, cl_int *);

static HandleTable queues;
static LIST_HEAD(, TracedQueue) all;
static guint32 queue_count;

TracedQueue *queue_find(cl_command_queue handle) {
  return table_find(&queues, handle);
}

TracedQueue *queue_get_newest(void) {
  return LIST_FIRST(&all);
}

void queues_forget(void) {
  queues = (HandleTable){0};
  LIST_INIT(&all);
  queue_count = 0;
  devices_forget();
}

static void add_queue(cl_command_queue handle, cl_device_id device, cl_command_queue_properties bits,
                      const cl_queue_properties *asked, size_t asked_count) {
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

static cl_command_queue create(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                               cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateCommandQueue", ACTIVITY_OTHER);
  cl_command_queue handle = next.clCreateCommandQueue(context, device, bits | CL_QUEUE_PROFILING_ENABLE, &status);
  if (handle)
    add_queue(handle, device, bits, NULL, 0);
  return call_end_creating(&call, handle, &status, status_out);
}

static cl_command_queue create_from_list(CreateQueue real, const char *name, cl_context context, cl_device_id device,
                                         const cl_queue_properties *asked, cl_int *status_out) {
  cl_queue_properties profiled[MAX_QUEUE_PROPERTIES + 2] = {0};
  size_t length = 0;
  cl_queue_properties *bits_at = NULL;
  for (; asked && asked[length] && length + 2 < MAX_QUEUE_PROPERTIES; length += 2) {
    memcpy(profiled + length, asked + length, 2 * sizeof *asked);
    if (asked[length] == CL_QUEUE_PROPERTIES)
      bits_at = profiled + length + 1;
  }
  if (!bits_at) {
    profiled[length] = CL_QUEUE_PROPERTIES;
    bits_at = profiled + length + 1;
  }
  cl_command_queue_properties bits = *bits_at;
  *bits_at |= CL_QUEUE_PROFILING_ENABLE;
  /* The host enqueues nothing on a device-side queue. */
  gboolean follows = !(bits & CL_QUEUE_ON_DEVICE) && !(asked && asked[length]);

  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin(name, ACTIVITY_OTHER);
  cl_command_queue handle = real(context, device, follows ? profiled : asked, &status);
  if (handle && follows)
    add_queue(handle, device, bits, asked, asked ? length + 1 : 0);
  return call_end_creating(&call, handle, &status, status_out);
}

static cl_command_queue create_with_properties(cl_context context, cl_device_id device,
                                               const cl_queue_properties *asked, cl_int *status_out) {
  return create_from_list(next.clCreateCommandQueueWithProperties, "clCreateCommandQueueWithProperties", context,
                          device, asked, status_out);
}

static cl_command_queue create_with_properties_khr(cl_context context, cl_device_id device,
                                                   const cl_queue_properties *asked, cl_int *status_out) {
  return create_from_list((CreateQueue)create_queue_khr_extension.real, create_queue_khr_extension.name, context,
                          device, asked, status_out);
}

Extension create_queue_khr_extension = {"clCreateCommandQueueWithPropertiesKHR", create_with_properties_khr};

static cl_int get_info(cl_command_queue handle, cl_command_queue_info name, size_t room, void *value,
                       size_t *bytes_out) {
  layer_lock();
  const TracedQueue *queue = queue_find(handle);
  gboolean hides = queue && queue->hides_profiling;
  layer_unlock();
  if (queue && name == CL_QUEUE_PROPERTIES_ARRAY) {
    /* A driver older than 3.0 refuses the query. */
    size_t bytes = 0;
    cl_int status = next.clGetCommandQueueInfo(handle, name, 0, NULL, &bytes);
    return status == CL_SUCCESS ? reply(queue->asked, queue->asked_bytes, room, value, bytes_out) : status;
  }
  cl_int status = next.clGetCommandQueueInfo(handle, name, room, value, bytes_out);
  if (hides && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value)
    *(cl_command_queue_properties *)value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
  return status;
}

/* OpenCL 1.0 lets a program turn profiling on and off. For the driver it stays on. */
static cl_int set_property(cl_command_queue handle, cl_command_queue_properties bits, cl_bool enable,
                           cl_command_queue_properties *before) {
  const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
  layer_lock();
  TracedQueue *queue = queue_find(handle);
  layer_unlock();
  cl_int status = next.clSetCommandQueueProperty(handle, queue && !enable ? bits & ~profiling : bits, enable, before);
  if (!queue || status != CL_SUCCESS)
    return status;
  layer_lock();
  if (before && queue->hides_profiling)
    *before &= ~profiling;
  if (bits & profiling)
    queue->hides_profiling = !enable;
  layer_unlock();
  return status;
}

static TraceRecord queue_call_begin(cl_command_queue handle, const char *name, Activity activity) {
  TraceRecord call = call_begin(name, activity);
  layer_lock();
  const TracedQueue *queue = queue_find(handle);
  if (queue) {
    call.queue = queue->number;
    call.device = queue->device.number;
  }
  layer_unlock();
  return call;
}

static cl_int flush(cl_command_queue handle) {
  TraceRecord call = queue_call_begin(handle, "clFlush", ACTIVITY_FLUSH);
  return call_end(&call, next.clFlush(handle));
}

static cl_int finish(cl_command_queue handle) {
  TraceRecord call = queue_call_begin(handle, "clFinish", ACTIVITY_WAIT);
  call.blocking = TRUE;
  call_end(&call, next.clFinish(handle));
  harvest_awaited(handle, call.id);
  return call.status;
}

static cl_int retain(cl_command_queue handle) {
  cl_int status = next.clRetainCommandQueue(handle);
  layer_lock();
  TracedQueue *queue = queue_find(handle);
  if (queue && status == CL_SUCCESS)
    queue->references++;
  layer_unlock();
  return status;
}

/* Only the last release is recorded: wrappers retain and release a queue around each use of it. */
static cl_int release(cl_command_queue handle) {
  TraceRecord call = queue_call_begin(handle, "clReleaseCommandQueue", ACTIVITY_FLUSH);
  layer_lock();
  TracedQueue *queue = queue_find(handle);
  gboolean last = queue && --queue->references == 0;
  if (last)
    table_remove(&queues, &queue->key);
  layer_unlock();
  cl_int status = next.clReleaseCommandQueue(handle);
  if (last) {
    call_end(&call, status);
    harvest_now();
  }
  return status;
}

void queue_install(cl_icd_dispatch *table) {
  table->clCreateCommandQueue = create;
  table->clCreateCommandQueueWithProperties = create_with_properties;
  table->clGetCommandQueueInfo = get_info;
  table->clSetCommandQueueProperty = set_property;
  table->clFlush = flush;
  table->clFinish = finish;
  table->clRetainCommandQueue = retain;
  table->clReleaseCommandQueue = release;
}
