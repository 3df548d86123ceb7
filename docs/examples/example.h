/* What the slow and the fast example share. Each makes a few chunks of numbers on the host, streams them to the device
 * many times over, and has a kernel hash every number into a table of sums.
 *
 *   slow|fast [MEBIBYTES_A_CHUNK [CHUNKS]] */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* The host holds this many chunks, and sends them in rotation. */
#define HELD_CHUNKS 4

typedef struct {
  size_t chunk_bytes;
  unsigned chunks;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem sums;
  double started;
} Example;

/* Exits on any status but CL_SUCCESS. */
void check(cl_int status);

Example example_open(int argc, char **argv);
cl_mem example_buffer(const Example *example, cl_mem_flags flags, size_t bytes);
/* Fills HELD_CHUNKS chunks, and starts the clock. */
void example_start(Example *example, char *data);
/* Enqueues the kernel on `example->queue`. `after` and `done` may be NULL. */
void example_hash(const Example *example, cl_mem chunk, const cl_event *after, cl_event *done);
/* Waits, and prints the result and the time. */
void example_finish(const Example *example);
void example_close(const Example *example);
