/* The calls after which memory is no longer blank. Some of them block, and so tell the program about earlier reads. */
#include "cure/digest/arrivals.h"
#include "cure/digest/memory.h"

#include <string.h>

static Fence begin_write(cl_command_queue queue, cl_mem object) {
  memory_note_written(object);
  return arrivals_make_fence(FENCE_ASSUMED, queue);
}

static cl_int end_write(const Fence *fence, cl_bool blocking, cl_int status) {
  if (blocking)
    arrivals_pass_fence(fence, status);
  return status;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           const void *host, ORDER_PARAMETERS) {
  Fence fence = begin_write(queue, buffer);
  cl_int status = next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, ORDER_ARGUMENTS);
  return end_write(&fence, blocking, status);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                              const size_t *host_origin, const size_t *sides, size_t row_pitch, size_t slice_pitch,
                              size_t host_row_pitch, size_t host_slice_pitch, const void *host, ORDER_PARAMETERS) {
  Fence fence = begin_write(queue, buffer);
  cl_int status = next.clEnqueueWriteBufferRect(queue, buffer, blocking, origin, host_origin, sides, row_pitch,
                                                slice_pitch, host_row_pitch, host_slice_pitch, host, ORDER_ARGUMENTS);
  return end_write(&fence, blocking, status);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *sides, size_t row_pitch, size_t slice_pitch, const void *host,
                          ORDER_PARAMETERS) {
  Fence fence = begin_write(queue, image);
  cl_int status =
      next.clEnqueueWriteImage(queue, image, blocking, origin, sides, row_pitch, slice_pitch, host, ORDER_ARGUMENTS);
  return end_write(&fence, blocking, status);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t bytes, ORDER_PARAMETERS) {
  memory_note_written(to);
  return next.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, ORDER_ARGUMENTS);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *sides, size_t from_row_pitch,
                             size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, ORDER_PARAMETERS) {
  memory_note_written(to);
  return next.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, sides, from_row_pitch, from_slice_pitch,
                                      to_row_pitch, to_slice_pitch, ORDER_ARGUMENTS);
}

static cl_int copy_from_image(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                              const size_t *sides, size_t offset, ORDER_PARAMETERS) {
  memory_note_written(buffer);
  return next.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, sides, offset, ORDER_ARGUMENTS);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                          size_t offset, size_t bytes, ORDER_PARAMETERS) {
  memory_note_written(buffer);
  return next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, offset, bytes, ORDER_ARGUMENTS);
}

static cl_int fill_svm(cl_command_queue queue, void *address, const void *pattern, size_t pattern_bytes, size_t bytes,
                       ORDER_PARAMETERS) {
  memory_note_written(address);
  return next.clEnqueueSVMMemFill(queue, address, pattern, pattern_bytes, bytes, ORDER_ARGUMENTS);
}

static void note_handles(const void *values, size_t bytes) {
  for (size_t at = 0; values && at + sizeof(void *) <= bytes; at += sizeof(void *)) {
    const void *object = NULL;
    memcpy(&object, (const char *)values + at, sizeof object);
    memory_note_written(object);
  }
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
  cl_int status = next.clSetKernelArg(kernel, index, bytes, value);
  if (status == CL_SUCCESS && bytes == sizeof(cl_mem))
    note_handles(value, bytes);
  return status;
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *address) {
  memory_note_written(address);
  return next.clSetKernelArgSVMPointer(kernel, index, address);
}

static cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void *value) {
  cl_int status = next.clSetKernelExecInfo(kernel, name, bytes, value);
  if (status == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    note_handles(value, bytes);
  return status;
}

static cl_int run_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments, size_t bytes,
                         cl_uint object_count, const cl_mem *objects, const void **places, ORDER_PARAMETERS) {
  /* The program's own function may change or free anything that earlier commands have filled. */
  arrivals_give_up_all();
  cl_int status =
      next.clEnqueueNativeKernel(queue, function, arguments, bytes, object_count, objects, places, ORDER_ARGUMENTS);
  if (status == CL_SUCCESS)
    note_handles(objects, object_count * sizeof(cl_mem));
  return status;
}

/* A buffer can be written through a part of it, or through an image that lies over it. */
static cl_mem create_part(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                          cl_int *status) {
  memory_note_written(buffer);
  return next.clCreateSubBuffer(buffer, flags, type, region, status);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status) {
  if (shape)
    memory_note_written(shape->buffer);
  return next.clCreateImage(context, flags, format, shape, host, status);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape, void *host,
                                           cl_int *status) {
  if (shape)
    memory_note_written(shape->buffer);
  return next.clCreateImageWithProperties(context, properties, flags, format, shape, host, status);
}

void writes_install(cl_icd_dispatch *table) {
  table->clEnqueueWriteBuffer = write_buffer;
  table->clEnqueueWriteBufferRect = write_rectangle;
  table->clEnqueueWriteImage = write_image;
  table->clEnqueueCopyBuffer = copy_buffer;
  table->clEnqueueCopyBufferRect = copy_rectangle;
  table->clEnqueueCopyImageToBuffer = copy_from_image;
  table->clEnqueueFillBuffer = fill_buffer;
  table->clEnqueueSVMMemFill = fill_svm;
  table->clSetKernelArg = set_argument;
  table->clSetKernelArgSVMPointer = set_svm_argument;
  table->clSetKernelExecInfo = set_execution_info;
  table->clEnqueueNativeKernel = run_native;
  table->clCreateSubBuffer = create_part;
  table->clCreateImage = create_image;
  table->clCreateImageWithProperties = create_image_with_properties;
}
