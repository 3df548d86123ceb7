/* Making, flushing, finishing and releasing queues. */
#include "capture/layer/calls/failure.h"
#include "capture/layer/contents.h"
#include "capture/layer/harvest.h"
#include "capture/layer/log.h"

#include <string.h>

typedef cl_command_queue (*CreateQueue)(cl_context, cl_device_id, const cl_queue_properties *, cl_int *);

static cl_command_queue create(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                               cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateCommandQueue", ACTIVITY_SETUP);
  cl_command_queue handle = next.clCreateCommandQueue(context, device, bits | CL_QUEUE_PROFILING_ENABLE, &status);
  if (handle)
    queue_add(handle, device, bits, NULL, 0);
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
  TraceRecord call = call_begin(name, ACTIVITY_SETUP);
  cl_command_queue handle = real(context, device, follows ? profiled : asked, &status);
  if (handle && follows)
    queue_add(handle, device, bits, asked, asked ? length + 1 : 0);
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
  return note_failed_query("clGetCommandQueueInfo", status);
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
    return note_failure("clSetCommandQueueProperty", status);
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
  call.blocking = activity == ACTIVITY_WAIT;
  log_amend_call(&call);
  layer_unlock();
  return call;
}

static cl_int flush(cl_command_queue handle) {
  TraceRecord call = queue_call_begin(handle, "clFlush", ACTIVITY_FLUSH);
  return call_end(&call, next.clFlush(handle));
}

static cl_int finish(cl_command_queue handle) {
  TraceRecord call = queue_call_begin(handle, "clFinish", ACTIVITY_WAIT);
  call_end(&call, next.clFinish(handle));
  if (call.status == CL_SUCCESS)
    contents_note_success(call.queue, call.id, TRUE);
  contents_give_up_to(call.id);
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
  return note_failure("clRetainCommandQueue", status);
}

/* Only the last release is recorded: wrappers retain and release a queue around each use of it. */
static cl_int release(cl_command_queue handle) {
  layer_lock();
  TracedQueue *queue = queue_find(handle);
  gboolean last = queue && --queue->references == 0;
  guint32 number = last ? queue->number : 0;
  guint32 device = last ? queue->device.number : 0;
  if (last)
    queue_remove(queue);
  layer_unlock();
  if (!last)
    return note_failure("clReleaseCommandQueue", next.clReleaseCommandQueue(handle));
  TraceRecord call = call_begin("clReleaseCommandQueue", ACTIVITY_FLUSH);
  call.queue = number;
  call.device = device;
  call_end(&call, next.clReleaseCommandQueue(handle));
  /* Some drivers finish a queue when it is released, and some programs count on that. */
  contents_give_up_to(call.id);
  harvest_now();
  return call.status;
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
