/* The calls on a queue that no cure changes. They only keep the layer's order. */
#include "cure/layer/command.h"
#include "cure/layer/objects/event.h"
#include "cure/layer/objects/memory.h"
#include "cure/layer/stage/background.h"

/* Makes a call on `queue` between the steps that all commands share, and leaves its outcome in `status`. */
#define PASS_ON(call)                                                                                                  \
  Command command = {0};                                                                                               \
  cl_int status = command_begin(&command, queue);                                                                      \
  if (status == CL_SUCCESS) {                                                                                          \
    do                                                                                                                 \
      (call);                                                                                                          \
    while (command_should_retry(&command, status));                                                                    \
    command_end(&command, status);                                                                                     \
  }

#define UNWRAPPED(...) __VA_ARGS__
/* Each row has a call's name, then its parameters and its arguments after the queue. */
// clang-format off
#define FOR_EACH_COMMAND(DO) \
  DO(clEnqueueCopyBuffer, (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t bytes, ORDER_PARAMETERS), \
     (from, to, from_offset, to_offset, bytes, ORDER_ARGUMENTS)) \
  DO(clEnqueueCopyBufferRect, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, \
      const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice, ORDER_PARAMETERS), \
     (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice, ORDER_ARGUMENTS)) \
  DO(clEnqueueCopyImage, (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, \
      const size_t *region, ORDER_PARAMETERS), (from, to, from_origin, to_origin, region, ORDER_ARGUMENTS)) \
  DO(clEnqueueCopyImageToBuffer, (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset, \
      ORDER_PARAMETERS), (from, to, origin, region, offset, ORDER_ARGUMENTS)) \
  DO(clEnqueueCopyBufferToImage, (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region, \
      ORDER_PARAMETERS), (from, to, offset, origin, region, ORDER_ARGUMENTS)) \
  DO(clEnqueueFillBuffer, (cl_mem buffer, const void *pattern, size_t pattern_bytes, size_t offset, size_t bytes, \
      ORDER_PARAMETERS), (buffer, pattern, pattern_bytes, offset, bytes, ORDER_ARGUMENTS)) \
  DO(clEnqueueFillImage, (cl_mem image, const void *colour, const size_t origin[3], const size_t region[3], \
      ORDER_PARAMETERS), (image, colour, origin, region, ORDER_ARGUMENTS)) \
  DO(clEnqueueMigrateMemObjects, (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags, ORDER_PARAMETERS), \
     (count, objects, flags, ORDER_ARGUMENTS)) \
  DO(clEnqueueNDRangeKernel, (cl_kernel kernel, cl_uint dimensions, const size_t *offsets, const size_t *items, \
      const size_t *group, ORDER_PARAMETERS), (kernel, dimensions, offsets, items, group, ORDER_ARGUMENTS)) \
  DO(clEnqueueTask, (cl_kernel kernel, ORDER_PARAMETERS), (kernel, ORDER_ARGUMENTS)) \
  DO(clEnqueueMarker, (cl_event *event), (event)) \
  DO(clEnqueueWaitForEvents, (cl_uint count, const cl_event *events), (count, events)) \
  DO(clEnqueueMarkerWithWaitList, (ORDER_PARAMETERS), (ORDER_ARGUMENTS)) \
  DO(clEnqueueBarrierWithWaitList, (ORDER_PARAMETERS), (ORDER_ARGUMENTS)) \
  DO(clEnqueueAcquireGLObjects, (cl_uint count, const cl_mem *objects, ORDER_PARAMETERS), (count, objects, ORDER_ARGUMENTS)) \
  DO(clEnqueueReleaseGLObjects, (cl_uint count, const cl_mem *objects, ORDER_PARAMETERS), (count, objects, ORDER_ARGUMENTS)) \
  DO(clEnqueueAcquireEGLObjectsKHR, (cl_uint count, const cl_mem *objects, ORDER_PARAMETERS), \
     (count, objects, ORDER_ARGUMENTS)) \
  DO(clEnqueueReleaseEGLObjectsKHR, (cl_uint count, const cl_mem *objects, ORDER_PARAMETERS), \
     (count, objects, ORDER_ARGUMENTS)) \
  DO(clEnqueueSVMMemFill, (void *address, const void *pattern, size_t pattern_bytes, size_t bytes, ORDER_PARAMETERS), \
     (address, pattern, pattern_bytes, bytes, ORDER_ARGUMENTS)) \
  DO(clEnqueueSVMMap, (cl_bool blocking, cl_map_flags flags, void *address, size_t bytes, ORDER_PARAMETERS), \
     (blocking, flags, address, bytes, ORDER_ARGUMENTS)) \
  DO(clEnqueueSVMUnmap, (void *address, ORDER_PARAMETERS), (address, ORDER_ARGUMENTS)) \
  DO(clEnqueueSVMMigrateMem, (cl_uint count, const void **addresses, const size_t *sizes, cl_mem_migration_flags flags, \
      ORDER_PARAMETERS), (count, addresses, sizes, flags, ORDER_ARGUMENTS))
// clang-format on

#define DEFINE_COMMAND(name, parameters, arguments)                                                                    \
  static cl_int pass_##name(cl_command_queue queue, UNWRAPPED parameters) {                                            \
    PASS_ON(status = next.name(queue, UNWRAPPED arguments))                                                            \
    return status;                                                                                                     \
  }
#define INSTALL_COMMAND(name, parameters, arguments) table->name = pass_##name;

FOR_EACH_COMMAND(DEFINE_COMMAND)

static cl_int enqueue_barrier(cl_command_queue queue) {
  PASS_ON(status = next.clEnqueueBarrier(queue))
  return status;
}

/* A native kernel is the program's code on a thread of the driver's, as a callback is. */
static cl_int run_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *block, size_t bytes,
                         cl_uint count, const cl_mem *objects, const void **places, ORDER_PARAMETERS) {
  callbacks_expect(1);
  PASS_ON(status = next.clEnqueueNativeKernel(queue, function, block, bytes, count, objects, places, ORDER_ARGUMENTS))
  return status;
}

static cl_int finish(cl_command_queue queue) {
  Command command = {0};
  return command_finish_queue(&command, queue);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                        size_t bytes, ORDER_PARAMETERS, cl_int *status_out) {
  void *address = NULL;
  PASS_ON(address = next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, ORDER_ARGUMENTS, &status))
  if (address)
    memory_note_map(buffer, address, bytes);
  return created(address, status, status_out);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
                       const size_t *region, size_t *row_pitch, size_t *slice_pitch, ORDER_PARAMETERS,
                       cl_int *status_out) {
  void *address = NULL;
  PASS_ON(address = next.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch, slice_pitch,
                                           ORDER_ARGUMENTS, &status))
  if (address)
    memory_note_map(image, address, *row_pitch * region[1]);
  return created(address, status, status_out);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *address, ORDER_PARAMETERS) {
  PASS_ON(status = next.clEnqueueUnmapMemObject(queue, memory, address, ORDER_ARGUMENTS))
  if (status == CL_SUCCESS)
    memory_note_unmap(memory, address);
  return status;
}

static cl_int copy_svm(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t bytes,
                       ORDER_PARAMETERS) {
  background_await_delivery(from, bytes);
  PASS_ON(status = next.clEnqueueSVMMemcpy(queue, blocking, to, from, bytes, ORDER_ARGUMENTS))
  return status;
}

static cl_int free_svm(cl_command_queue queue, cl_uint count, void **addresses,
                       void(CL_CALLBACK *free_them)(cl_command_queue, cl_uint, void **, void *), void *data,
                       ORDER_PARAMETERS) {
  /* A function of the program's frees them with clSVMFree(), if at all. */
  for (cl_uint i = 0; addresses && !free_them && i < count; i++)
    memory_note_svm_free(addresses[i]);
  callbacks_expect(free_them != NULL);
  PASS_ON(status = next.clEnqueueSVMFree(queue, count, addresses, free_them, data, ORDER_ARGUMENTS))
  return status;
}

void commands_install(cl_icd_dispatch *table) {
  FOR_EACH_COMMAND(INSTALL_COMMAND)
  table->clEnqueueBarrier = enqueue_barrier;
  table->clEnqueueNativeKernel = run_native;
  table->clFinish = finish;
  table->clEnqueueMapBuffer = map_buffer;
  table->clEnqueueMapImage = map_image;
  table->clEnqueueUnmapMemObject = unmap;
  table->clEnqueueSVMMemcpy = copy_svm;
  table->clEnqueueSVMFree = free_svm;
}
