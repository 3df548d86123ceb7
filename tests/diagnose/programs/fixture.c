#include "fixture.h"

#include "support/units.h"

#include <stdio.h>
#include <string.h>

#define PAGE_BYTES 4096
#define MAX_PLATFORMS 16

static cl_device_id find_device(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_device_id device = NULL;
  CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
  for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++) {
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS)
      return device;
  }
  CHECK(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return device;
}

cl_kernel fixture_build_kernel(const Fixture *fixture) {
  const char *source = "kernel void spin(global uint *data, uint steps) {\n"
                       "  uint x = data[0];\n"
                       "  for (uint i = 0; i < steps; i++) x = x * 1664525 + (x >> 7) + 1;\n"
                       "  data[0] = x;\n"
                       "}";
  cl_program program = clCreateProgramWithSource(fixture->context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 1, &fixture->device, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "spin", NULL);
  CHECK(clSetKernelArg(kernel, 1, sizeof fixture->steps, &fixture->steps));
  CHECK(clReleaseProgram(program));
  return kernel;
}

void fixture_open(Fixture *fixture, gboolean with_kernel) {
  fixture->device = find_device();
  fixture->context = clCreateContext(NULL, 1, &fixture->device, NULL, NULL, NULL);
  fixture->queue = clCreateCommandQueue(fixture->context, fixture->device, 0, NULL);
  fixture->other_queue = clCreateCommandQueue(fixture->context, fixture->device, 0, NULL);
  g_assert_true(fixture->queue && fixture->other_queue);
  fixture->kernel = with_kernel ? fixture_build_kernel(fixture) : NULL;
  fixture->buffers = g_ptr_array_new();
}

void fixture_close(Fixture *fixture) {
  if (fixture->pinned) {
    CHECK(clEnqueueUnmapMemObject(fixture->queue, fixture->pinned_buffer, fixture->pinned, 0, NULL, NULL));
    CHECK(clFinish(fixture->queue));
  }
  for (guint i = 0; i < fixture->buffers->len; i++)
    CHECK(clReleaseMemObject(fixture->buffers->pdata[i]));
  g_ptr_array_unref(fixture->buffers);
  g_clear_pointer(&fixture->kernel, clReleaseKernel);
  CHECK(clReleaseCommandQueue(fixture->queue));
  CHECK(clReleaseCommandQueue(fixture->other_queue));
  CHECK(clReleaseContext(fixture->context));
}

cl_mem fixture_buffer(Fixture *fixture, cl_mem_flags flags, gsize bytes, void *host) {
  cl_mem buffer = clCreateBuffer(fixture->context, flags, bytes, host, NULL);
  g_assert_nonnull(buffer);
  g_ptr_array_add(fixture->buffers, buffer);
  return buffer;
}

static guint8 *map(const Fixture *fixture, cl_mem buffer, cl_map_flags flags, gsize bytes) {
  guint8 *mapped = clEnqueueMapBuffer(fixture->queue, buffer, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, NULL);
  g_assert_nonnull(mapped);
  return mapped;
}

guint8 *fixture_pin(Fixture *fixture, gsize bytes) {
  fixture->pinned_buffer = fixture_buffer(fixture, CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
  fixture->pinned = map(fixture, fixture->pinned_buffer, CL_MAP_WRITE, bytes);
  return memset(fixture->pinned, 1, bytes);
}

guint8 *dup_heap(gsize bytes) {
  gsize whole = round_up(bytes, PAGE_BYTES) + PAGE_BYTES;
  guint8 *heap = aligned_alloc(PAGE_BYTES, whole);
  g_assert_nonnull(heap);
  return memset(heap, 1, whole);
}

void fixture_start(Fixture *fixture) {
  fixture->started = clock_now();
}

void fixture_stop(const Fixture *fixture) {
  CHECK(clFinish(fixture->queue));
  printf("%.6f\n", seconds_since(fixture->started));
}

void fixture_launch(const Fixture *fixture, cl_mem buffer, const cl_event *after, cl_event *done) {
  const size_t items = 1;
  CHECK(clSetKernelArg(fixture->kernel, 0, sizeof buffer, &buffer));
  CHECK(clEnqueueNDRangeKernel(fixture->queue, fixture->kernel, 1, NULL, &items, &items, after != NULL, after, done));
}

void fixture_touch(const Fixture *fixture, cl_mem buffer, cl_map_flags flags) {
  guint8 *mapped = map(fixture, buffer, flags, fixture->bytes);
  mapped[0] = 1;
  CHECK(clEnqueueUnmapMemObject(fixture->queue, buffer, mapped, 0, NULL, NULL));
  CHECK(clFinish(fixture->queue));
}
