/* Commands of extensions that keep a device busy. Unrecorded, their time would pass for the host's. */
#include "capture/layer/calls/transfer.h"

typedef cl_int (*UsmCopy)(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                          ORDER_PARAMETERS);
typedef cl_int (*UsmFill)(cl_command_queue queue, void *address, const void *pattern, size_t pattern_bytes,
                          size_t bytes, ORDER_PARAMETERS);
typedef cl_int (*EnqueueCommandBuffer)(cl_uint queue_count, cl_command_queue *queues, void *buffer, ORDER_PARAMETERS);

/* The layer does not follow USM's allocations, so the copy has no kind of memory and no direction. */
static cl_int usm_copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                       ORDER_PARAMETERS) {
  UsmCopy real = (UsmCopy)usm_copy_extension.real;
  TracedCommand it;
  command_begin(&it, usm_copy_extension.name, ACTIVITY_COPY, queue, wait_count, waits, event);
  call_returned(&it.call, real(queue, blocking, to, from, bytes, wait_count, waits, it.event));
  it.call.bytes = bytes;
  it.host = host_stretch(to, bytes);
  return command_end(&it, blocking);
}

static cl_int usm_fill(cl_command_queue queue, void *address, const void *pattern, size_t pattern_bytes, size_t bytes,
                       ORDER_PARAMETERS) {
  UsmFill real = (UsmFill)usm_fill_extension.real;
  TracedCommand it;
  command_begin(&it, usm_fill_extension.name, ACTIVITY_OTHER, queue, wait_count, waits, event);
  call_returned(&it.call, real(queue, address, pattern, pattern_bytes, bytes, wait_count, waits, it.event));
  it.call.bytes = bytes;
  it.host = host_stretch(address, bytes);
  return command_end(&it, CL_FALSE);
}

/* One event cannot time the many commands of a buffer, so it stands as a launch without device times. */
static cl_int enqueue_command_buffer(cl_uint queue_count, cl_command_queue *queues, void *buffer, ORDER_PARAMETERS) {
  EnqueueCommandBuffer real = (EnqueueCommandBuffer)command_buffer_extension.real;
  TraceRecord call = call_begin(command_buffer_extension.name, ACTIVITY_KERNEL);
  return call_end(&call, real(queue_count, queues, buffer, wait_count, waits, event));
}

Extension usm_copy_extension = {.name = "clEnqueueMemcpyINTEL", .wrapper = usm_copy};
Extension usm_fill_extension = {.name = "clEnqueueMemFillINTEL", .wrapper = usm_fill};
Extension command_buffer_extension = {.name = "clEnqueueCommandBufferKHR", .wrapper = enqueue_command_buffer};
