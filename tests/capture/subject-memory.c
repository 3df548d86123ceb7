/* Scenarios that make every kind of memory, and every command on it. */
#include "subject.h"

#include <string.h>

static const size_t corner[3];

static guint8 *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t bytes) {
  guint8 *host = clEnqueueMapBuffer(subject.queue, buffer, CL_TRUE, flags, offset, bytes, ALONE, NULL);
  g_assert_nonnull(host);
  return host;
}

static void unmap(cl_mem buffer, void *host) {
  check(clEnqueueUnmapMemObject(subject.queue, buffer, host, ALONE));
}

static void write_from(const void *host, size_t bytes) {
  check(clEnqueueWriteBuffer(subject.queue, subject.buffer, CL_TRUE, 0, bytes, host, ALONE));
}

void run_buffers(void) {
  cl_command_queue queue = subject.queue;
  cl_mem other = subject_new_buffer(0, NULL);
  const size_t box[] = {16, 4, 2};
  guint8 back[BYTES];
  write_from(subject.heap, BYTES);
  check(clEnqueueFillBuffer(queue, other, "\7", 1, 0, 2048, ALONE));
  check(clEnqueueCopyBuffer(queue, subject.buffer, other, 0, 0, 1024, ALONE));
  check(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, 1025, back, ALONE));
  g_assert_cmpmem(back, 1024, subject.heap, 1024);
  g_assert_cmpint(back[1024], ==, 7);

  check(clEnqueueWriteBufferRect(queue, other, CL_FALSE, corner, corner, box, 0, 0, 0, 0, subject.heap + 64, ALONE));
  check(clEnqueueCopyBufferRect(queue, other, subject.buffer, corner, corner, box, 0, 0, 0, 0, ALONE));
  check(clEnqueueReadBufferRect(queue, subject.buffer, CL_TRUE, corner, corner, box, 0, 0, 0, 0, back, ALONE));
  g_assert_cmpmem(back, 128, subject.heap + 64, 128);

  check(clEnqueueMigrateMemObjects(queue, 2, (cl_mem[]){other, subject.buffer}, 0, ALONE));
  guint8 *first = map(other, CL_MAP_READ, 0, 100);
  guint8 *second = map(other, CL_MAP_READ, 512, 200);
  g_assert_cmpmem(second, 200, subject.heap + 512, 200);
  unmap(other, second);
  unmap(other, first);
  check(clReleaseMemObject(other));
}

void run_images(void) {
  cl_command_queue queue = subject.queue;
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 16, 16};
  const size_t box[] = {16, 8, 1};
  cl_mem image = clCreateImage(subject.context, 0, &format, &shape, NULL, NULL);
  cl_mem other = clCreateImage2D(subject.context, 0, &format, 16, 16, 0, NULL, NULL);
  check(clEnqueueFillImage(queue, image, (cl_uint[]){1, 2, 3, 4}, corner, box, ALONE));
  check(clEnqueueWriteImage(queue, image, CL_FALSE, corner, box, 0, 0, subject.heap, ALONE));
  check(clEnqueueCopyImage(queue, image, other, corner, corner, box, ALONE));
  check(clEnqueueCopyImageToBuffer(queue, other, subject.buffer, corner, box, 0, ALONE));
  check(clEnqueueCopyBufferToImage(queue, subject.buffer, image, 0, corner, box, ALONE));
  guint8 back[512];
  check(clEnqueueReadImage(queue, image, CL_TRUE, corner, box, 0, 0, back, ALONE));
  g_assert_cmpmem(back, sizeof back, subject.heap, sizeof back);
  size_t pitch = 0;
  guint8 *host = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, corner, box, &pitch, NULL, ALONE, NULL);
  g_assert_cmpmem(host, 64, subject.heap, 64);
  unmap(image, host);
  check(clReleaseMemObject(image));
  check(clReleaseMemObject(other));
}

void run_svm(void) {
  cl_command_queue queue = subject.queue;
  guint8 *first = clSVMAlloc(subject.context, CL_MEM_READ_WRITE, BYTES, 0);
  guint8 *second = clSVMAlloc(subject.context, CL_MEM_READ_WRITE, 2048, 0);
  guint8 back[100];
  check(clEnqueueSVMMemFill(queue, second, "\7", 1, 2048, ALONE));
  check(clEnqueueSVMMemcpy(queue, CL_FALSE, first + 128, subject.heap, 300, ALONE));
  check(clEnqueueSVMMemcpy(queue, CL_FALSE, second, first + 128, 200, ALONE));
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, back, second, 100, ALONE));
  g_assert_cmpmem(back, 100, subject.heap, 100);
  check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, second, 256, ALONE));
  g_assert_cmpint(second[200], ==, 7);
  check(clEnqueueSVMUnmap(queue, second, ALONE));
  check(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){first}, NULL, 0, ALONE));
  check(clEnqueueSVMFree(queue, 1, (void *[]){second}, NULL, NULL, ALONE));
  check(clFinish(queue));
  clSVMFree(subject.context, first);
}

void run_kernels(void) {
  const char *source = "kernel void add_one(global uchar *bytes) { bytes[get_global_id(0)]++; }";
  cl_program program = clCreateProgramWithSource(subject.context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  size_t binary_bytes[16];
  check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary_bytes, binary_bytes, NULL));
  cl_kernel add_one = clCreateKernel(program, "add_one", NULL);
  check(clSetKernelArg(add_one, 0, sizeof(cl_mem), &subject.buffer));
  write_from(subject.heap, BYTES);
  check(clEnqueueNDRangeKernel(subject.queue, add_one, 1, NULL, (size_t[]){2}, (size_t[]){1}, ALONE));
  check(clEnqueueTask(subject.queue, add_one, ALONE));
  check(clEnqueueMarkerWithWaitList(subject.queue, ALONE));
  check(clEnqueueBarrierWithWaitList(subject.queue, ALONE));
  check(clEnqueueBarrier(subject.queue));
  check(clFlush(subject.queue));
  guint8 back[3];
  check(clEnqueueReadBuffer(subject.queue, subject.buffer, CL_TRUE, 0, 3, back, ALONE));
  g_assert_cmpmem(back, 3, "\2\2\2", 3);
  check(clReleaseKernel(add_one));
  check(clReleaseProgram(program));
}

/* Each write is known by its size. */
void run_pointers(void) {
  write_from(subject.heap, 1);
  write_from(subject.heap + 4, 2);
  cl_mem pinned = subject_new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL);
  guint8 *whole = map(pinned, CL_MAP_READ, 0, BYTES);
  guint8 *part = map(pinned, CL_MAP_READ, 1024, 1024);
  write_from(whole + 3001, 3);
  unmap(pinned, whole);
  write_from(part, 4);
  unmap(pinned, part);

  cl_mem wrapped = subject_new_buffer(CL_MEM_USE_HOST_PTR, subject.heap);
  write_from(subject.heap, 5);
  check(clReleaseMemObject(wrapped));
  write_from(subject.heap, 6);
  check(clReleaseMemObject(subject_new_buffer(CL_MEM_USE_HOST_PTR, subject.heap + 128)));
  check(clReleaseMemObject(pinned));
}

void run_host_only(void) {
  cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *) =
      clGetExtensionFunctionAddressForPlatform(subject.platform, "clCreateBufferNV");
  g_assert_nonnull(create);
  cl_mem pinned = create(subject.context, CL_MEM_READ_WRITE, 3, BYTES, NULL, NULL);
  guint8 *host = map(pinned, CL_MAP_WRITE_INVALIDATE_REGION, 0, BYTES);
  memset(host, 7, BYTES);
  write_from(host, BYTES);
  unmap(pinned, host);
  check(clEnqueueCopyBuffer(subject.queue, pinned, subject.buffer, 0, 0, 100, ALONE));
  check(clEnqueueCopyBuffer(subject.queue, subject.buffer, pinned, 0, 0, 200, ALONE));
  check(clFinish(subject.queue));
  check(clReleaseMemObject(pinned));
}

void run_references(void) {
  cl_mem whole = subject_new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL);
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 256}, NULL);
  check(clRetainMemObject(whole));
  check(clReleaseMemObject(whole));
  check(clReleaseMemObject(whole));
  check(clRetainCommandQueue(subject.queue));
  check(clReleaseCommandQueue(subject.queue));
  check(clEnqueueWriteBuffer(subject.queue, part, CL_TRUE, 0, 256, subject.heap, ALONE));
  check(clReleaseMemObject(part));
}

void run_unmap(void) {
  size_t bytes = (size_t)subject.number << 20;
  cl_mem pinned = clCreateBuffer(subject.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  unmap(pinned, map(pinned, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes));
  check(clFinish(subject.queue));
  check(clReleaseMemObject(pinned));
}
