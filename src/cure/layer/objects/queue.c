#include "cure/layer/objects/queue.h"

#include "cure/layer/batch/batch.h"
#include "cure/layer/stage/background.h"
#include "layer/driver.h"

#include <stdio.h>
#include <stdlib.h>

#define NVIDIA_VENDOR_ID 0x10de

static CuredQueue *queues;
static _Atomic gboolean finishes_may_be_early;
guint64 lost_sight_count;

CuredQueue *queue_find(cl_command_queue handle) {
  CuredQueue *queue = queues;
  while (queue && queue->handle != handle)
    queue = queue->next;
  return queue;
}

CuredQueue *queue_next_in(cl_context context, const CuredQueue *queue) {
  CuredQueue *later = queue ? queue->next : queues;
  while (later && later->device.context != context)
    later = later->next;
  return later;
}

gboolean context_find_device(cl_context context, QueueDevice *device) {
  layer_lock();
  const CuredQueue *queue = queue_next_in(context, NULL);
  if (queue)
    *device = queue->device;
  layer_unlock();
  return queue != NULL;
}

gboolean context_has_queue(cl_context context) {
  QueueDevice device;
  return context_find_device(context, &device);
}

guint queues_list_contexts(cl_context *contexts, guint room) {
  guint count = 0;
  layer_lock();
  for (const CuredQueue *queue = queues; queue && count < room; queue = queue->next) {
    if (queue_next_in(queue->device.context, NULL) == queue)
      contexts[count++] = queue->device.context;
  }
  layer_unlock();
  return count;
}

/* A marker's event waits for all that is in the queue, on every driver. Inside a callback that wait would never end. */
cl_int queue_finish(cl_command_queue handle) {
  if (finishes_may_be_early && !is_in_callback()) {
    cl_event marker = NULL;
    cl_int status = next.clEnqueueMarkerWithWaitList(handle, 0, NULL, &marker);
    if (status != CL_SUCCESS)
      return status;
    /* The wait fails where an earlier command did, which clFinish does not report. */
    next.clWaitForEvents(1, &marker);
    next.clReleaseEvent(marker);
  }
  return next.clFinish(handle);
}

cl_command_queue private_queue_new(const QueueDevice *device) {
  return next.clCreateCommandQueue(device->context, device->id, 0, NULL);
}

void private_queue_free(cl_command_queue queue) {
  if (!is_in_callback())
    queue_finish(queue);
  next.clReleaseCommandQueue(queue);
}

static gboolean was_measured_to_gain_nothing(cl_device_id id) {
  const char *cards = getenv(CURE_NO_PINNING_VARIABLE);
  char name[256] = "", line[sizeof name + 2];
  if (!cards || next.clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name - 1, name, NULL) != CL_SUCCESS)
    return FALSE;
  snprintf(line, sizeof line, "\n%s\n", name);
  return strstr(cards, line) != NULL;
}

static gboolean describe_device(cl_context context, cl_device_id id, QueueDevice *device) {
  cl_device_type type = 0;
  cl_bool is_unified = CL_FALSE;
  cl_ulong bytes = 0;
  cl_uint count = 0, vendor = 0;
  if (next.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL) != CL_SUCCESS ||
      next.clGetDeviceInfo(id, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL) != CL_SUCCESS ||
      next.clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes, NULL) != CL_SUCCESS ||
      next.clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL) != CL_SUCCESS)
    return FALSE;
  /* OpenCL 2.0 deprecated this query, so a driver may refuse it. */
  next.clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL);
  Quirks quirks = driver_ask_quirks(id);
  if (quirks.may_finish_early)
    finishes_may_be_early = TRUE;
  *device = (QueueDevice){.context = context,
                          .id = id,
                          .memory_bytes = bytes,
                          .shares_memory = is_unified || (type & CL_DEVICE_TYPE_CPU),
                          .is_alone = count == 1,
                          .is_nvidia = vendor == NVIDIA_VENDOR_ID,
                          .pinning_gains_nothing = quirks.pins_nothing || was_measured_to_gain_nothing(id),
                          .host_only_buffers = quirks.host_only_buffers};
  return TRUE;
}

/* A queue that cannot be described stays unknown, and its commands pass through. */
static cl_command_queue follow(cl_command_queue handle, cl_context context, cl_device_id id) {
  cl_command_queue_properties properties = 0;
  QueueDevice device;
  if (!handle ||
      next.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) != CL_SUCCESS ||
      (properties & CL_QUEUE_ON_DEVICE) || !describe_device(context, id, &device))
    return handle;
  CuredQueue *queue = malloc(sizeof *queue);
  if (!queue)
    return handle;
  layer_lock();
  *queue = (CuredQueue){.handle = handle,
                        .device = device,
                        .is_in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                        .is_profiled = (properties & CL_QUEUE_PROFILING_ENABLE) != 0,
                        .next = queues,
                        .program_references = 1,
                        .users = 1};
  queues = queue;
  layer_unlock();
  return handle;
}

static cl_command_queue create_queue(cl_context context, cl_device_id id, cl_command_queue_properties properties,
                                     cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  cl_command_queue handle = next.clCreateCommandQueue(context, id, properties, &status);
  if (cures_make_room(status))
    handle = next.clCreateCommandQueue(context, id, properties, &status);
  return created(follow(handle, context, id), status, status_out);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id id,
                                                     const cl_queue_properties *properties, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  cl_command_queue handle = next.clCreateCommandQueueWithProperties(context, id, properties, &status);
  if (cures_make_room(status))
    handle = next.clCreateCommandQueueWithProperties(context, id, properties, &status);
  return created(follow(handle, context, id), status, status_out);
}

static cl_int retain_queue(cl_command_queue handle) {
  cl_int status = next.clRetainCommandQueue(handle);
  layer_lock();
  CuredQueue *queue = queue_find(handle);
  if (queue && status == CL_SUCCESS)
    queue->program_references++;
  layer_unlock();
  return status;
}

cl_int queue_leave(CuredQueue *queue) {
  layer_lock();
  gboolean is_last = --queue->users == 0;
  layer_unlock();
  if (!is_last)
    return CL_SUCCESS;
  if (queue->marker)
    next.clReleaseEvent(queue->marker);
  cl_int status = next.clReleaseCommandQueue(queue->handle);
  free(queue);
  return status;
}

/* Returns the queue if that was the program's last reference. */
static CuredQueue *drop_program_reference(cl_command_queue handle) {
  layer_lock();
  CuredQueue **link = &queues;
  while (*link && (*link)->handle != handle)
    link = &(*link)->next;
  CuredQueue *queue = *link;
  if (queue && --queue->program_references == 0) {
    *link = queue->next;
    lost_sight_count += !queue_is_idle(queue);
  } else {
    queue = NULL;
  }
  layer_unlock();
  return queue;
}

static cl_int release_queue(cl_command_queue handle) {
  DEFER_CANCELLATION();
  cl_int batch_status = batch_send();
  CuredQueue *queue = drop_program_reference(handle);
  cl_int status = CL_SUCCESS;
  if (queue) {
    /* A release flushes, and another of the queue's users may put the release itself off. */
    layer_lock();
    gboolean is_in_use = queue->users > 1;
    layer_unlock();
    if (is_in_use)
      next.clFlush(handle);
    background_await_idle_thread(queue);
    if (!context_has_queue(queue->device.context))
      cures_shed(queue->device.context);
    status = queue_leave(queue);
  } else {
    status = next.clReleaseCommandQueue(handle);
  }
  return status != CL_SUCCESS ? status : batch_status;
}

void queues_install(cl_icd_dispatch *table) {
  table->clCreateCommandQueue = create_queue;
  table->clCreateCommandQueueWithProperties = create_queue_with_properties;
  table->clRetainCommandQueue = retain_queue;
  table->clReleaseCommandQueue = release_queue;
}

void queues_forget(void) {
  queues = NULL;
}
