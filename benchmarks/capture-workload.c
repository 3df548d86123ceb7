/* Times tiny profiled commands, for benchmarks/capture-overhead. Prints a line for each way of issuing them: its name,
 * then the median nanoseconds a command on the wall clock and on the whole process's processor clock. */
#include "device/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 21
#define ROUND_COMMANDS 2000

typedef struct {
  const char *name;
  gboolean launches;
  int between_waits;
} Workload;

static cl_command_queue queue;
static cl_mem buffer;
static cl_kernel tiny;

static void check(cl_int status) {
  if (status != CL_SUCCESS)
    g_error("OpenCL failed with %s", opencl_status_name(status));
}

/* The first GPU, else the first device. */
static cl_device_id pick_device(void) {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(G_N_ELEMENTS(platforms), platforms, &count));
  for (cl_uint i = 0; i < MIN(count, G_N_ELEMENTS(platforms)) && !device; i++)
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
  if (!device)
    check(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return device;
}

static void set_up(void) {
  const char *source = "kernel void tiny(global int *value) { *value = 1; }";
  cl_device_id device = pick_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
  tiny = clCreateKernel(program, "tiny", NULL);
  check(clSetKernelArg(tiny, 0, sizeof buffer, &buffer));
}

static void run_round(const Workload *workload) {
  static const char bytes[64];
  const size_t one = 1;
  for (int i = 1; i <= ROUND_COMMANDS; i++) {
    cl_event event = NULL;
    check(workload->launches ? clEnqueueNDRangeKernel(queue, tiny, 1, NULL, &one, &one, 0, NULL, &event)
                             : clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, NULL, &event));
    if (i % workload->between_waits == 0)
      check(clFinish(queue));
    check(clReleaseEvent(event));
  }
}

static double read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int compare(const void *one, const void *other) {
  return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(void) {
  const Workload workloads[] = {{"writes", FALSE, 100}, {"kernels", TRUE, 100}, {"kernel-and-wait", TRUE, 1}};
  const clockid_t clocks[] = {CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID};
  set_up();
  for (gsize i = 0; i < G_N_ELEMENTS(workloads); i++) {
    double spent[G_N_ELEMENTS(clocks)][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      double before[] = {read_clock(clocks[0]), read_clock(clocks[1])};
      run_round(&workloads[i]);
      for (gsize clock = 0; clock < G_N_ELEMENTS(clocks); clock++)
        spent[clock][round] = (read_clock(clocks[clock]) - before[clock]) / ROUND_COMMANDS;
    }
    for (gsize clock = 0; clock < G_N_ELEMENTS(clocks); clock++)
      qsort(spent[clock], ROUNDS, sizeof(double), compare);
    printf("%s %.0f %.0f\n", workloads[i].name, spent[0][ROUNDS / 2], spent[1][ROUNDS / 2]);
  }
  return 0;
}
