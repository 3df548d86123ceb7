#include "example.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SUMS 65536
#define MAX_PLATFORMS 16

static const char *source = "kernel void hash(global const uint *chunk, uint count, global uint *sums) {\n"
                            "  uint sum = 0;\n"
                            "  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {\n"
                            "    uint x = chunk[i];\n"
                            "    for (int round = 0; round < 256; round++) x = (x ^ x >> 15) * 0x2c1b3c6d;\n"
                            "    sum += x;\n"
                            "  }\n"
                            "  sums[get_global_id(0)] += sum;\n"
                            "}";

void check(cl_int status) {
  if (status == CL_SUCCESS)
    return;
  fprintf(stderr, "an OpenCL call failed with status %d\n", status);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A GPU if there is one. */
static cl_device_id pick_device(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
  cl_device_id device = NULL;
  for (cl_uint i = 0; !device && i < count && i < MAX_PLATFORMS; i++)
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
  check(device ? CL_SUCCESS : clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return device;
}

Example example_open(int argc, char **argv) {
  long mebibytes = argc > 1 ? strtol(argv[1], NULL, 10) : 64, chunks = argc > 2 ? strtol(argv[2], NULL, 10) : 100;
  if (mebibytes < 1 || mebibytes > 1024 || chunks < 1 || chunks > 1000000) {
    fprintf(stderr, "Usage: %s [MEBIBYTES_A_CHUNK (1 to 1024) [CHUNKS (1 to 1000000)]]\n", argv[0]);
    exit(2);
  }
  Example example = {(size_t)mebibytes << 20, (unsigned)chunks, pick_device()};
  cl_int status = CL_SUCCESS;
  cl_platform_id platform = NULL;
  check(clGetDeviceInfo(example.device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
  example.context = clCreateContext(properties, 1, &example.device, NULL, NULL, &status);
  check(status);
  example.queue = clCreateCommandQueue(example.context, example.device, 0, &status);
  check(status);
  cl_program program = clCreateProgramWithSource(example.context, 1, &source, NULL, &status);
  check(status);
  check(clBuildProgram(program, 1, &example.device, "", NULL, NULL));
  example.kernel = clCreateKernel(program, "hash", &status);
  check(status);
  check(clReleaseProgram(program));
  example.sums = example_buffer(&example, CL_MEM_READ_WRITE, SUMS * sizeof(cl_uint));
  return example;
}

cl_mem example_buffer(const Example *example, cl_mem_flags flags, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(example->context, flags, bytes, NULL, &status);
  check(status);
  return buffer;
}

void example_start(Example *example, char *data) {
  check(data ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
  cl_uint *numbers = (cl_uint *)data, zero = 0;
  for (size_t i = 0; i < HELD_CHUNKS * example->chunk_bytes / sizeof *numbers; i++)
    numbers[i] = (cl_uint)i;
  example->started = now();
  check(clEnqueueFillBuffer(example->queue, example->sums, &zero, sizeof zero, 0, SUMS * sizeof zero, 0, NULL, NULL));
}

void example_hash(const Example *example, cl_mem chunk, const cl_event *after, cl_event *done) {
  const size_t items = SUMS;
  cl_uint count = (cl_uint)(example->chunk_bytes / sizeof(cl_uint));
  check(clSetKernelArg(example->kernel, 0, sizeof chunk, &chunk));
  check(clSetKernelArg(example->kernel, 1, sizeof count, &count));
  check(clSetKernelArg(example->kernel, 2, sizeof example->sums, &example->sums));
  check(clEnqueueNDRangeKernel(example->queue, example->kernel, 1, NULL, &items, NULL, after != NULL, after, done));
}

void example_finish(const Example *example) {
  static cl_uint sums[SUMS];
  check(clEnqueueReadBuffer(example->queue, example->sums, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));
  double seconds = now() - example->started;
  cl_uint checksum = 0;
  for (size_t i = 0; i < SUMS; i++)
    checksum += sums[i];
  printf("checksum %08x\n%.3f s\n", checksum, seconds);
}

void example_close(const Example *example) {
  check(clReleaseMemObject(example->sums));
  check(clReleaseKernel(example->kernel));
  check(clReleaseCommandQueue(example->queue));
  check(clReleaseContext(example->context));
}
