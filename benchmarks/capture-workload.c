/* Times tiny profiled commands, for benchmarks/capture-overhead. Prints a line for each way of issuing them: its name,
 * and the mean microseconds a command, of wall time and of the process's processor time. With --stamps it also reads
 * each event's four stamps, as any profiler must.
 *
 * With --storm it makes 200,000 launches instead, and prints the time of day at their start and at its own end. */
#include "device/opencl.h"
#include "support/units.h"

#include <stdio.h>
#include <time.h>

/* Long enough to hold many of the layer's periods. */
#define SECONDS 0.2
#define WARM_UP_SECONDS 0.05
#define MAX_BETWEEN_WAITS 100
#define STORM_LAUNCHES 200000
/* A stack takes longer to record the deeper it is. This many frames are added, as in a program of some size. */
#define ADDED_FRAMES 16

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
  cl_context_properties on_platform[] = {CL_CONTEXT_PLATFORM, 0, 0};
  check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &on_platform[1], NULL));
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(on_platform, 1, &device, NULL, NULL, &status);
  check(status);
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
  tiny = clCreateKernel(program, "tiny", NULL);
  check(clSetKernelArg(tiny, 0, sizeof buffer, &buffer));
}

static void run_batch(const Workload *workload, gboolean reads_stamps) {
  static const char bytes[64];
  const size_t one = 1;
  cl_event events[MAX_BETWEEN_WAITS];
  for (int i = 0; i < workload->between_waits; i++)
    check(workload->launches
              ? clEnqueueNDRangeKernel(queue, tiny, 1, NULL, &one, &one, 0, NULL, &events[i])
              : clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, NULL, &events[i]));
  check(clFinish(queue));
  for (int i = 0; i < workload->between_waits; i++) {
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; reads_stamps && name <= CL_PROFILING_COMMAND_END; name++)
      check(clGetEventProfilingInfo(events[i], name, sizeof(cl_ulong), &(cl_ulong){0}, NULL));
    check(clReleaseEvent(events[i]));
  }
}

/* Returns how many commands it ran. */
static double run_for(const Workload *workload, gboolean reads_stamps, double seconds) {
  gint64 start = clock_now();
  double commands = 0;
  for (; seconds_since(start) < seconds; commands += workload->between_waits)
    run_batch(workload, reads_stamps);
  return commands;
}

static void time_workloads(gboolean reads_stamps) {
  const Workload workloads[] = {{.name = "writes", .between_waits = MAX_BETWEEN_WAITS},
                                {.name = "kernels", .launches = TRUE, .between_waits = MAX_BETWEEN_WAITS},
                                {.name = "kernel-and-wait", .launches = TRUE, .between_waits = 1}};
  for (gsize i = 0; i < G_N_ELEMENTS(workloads); i++) {
    run_batch(&workloads[i], reads_stamps);
    run_for(&workloads[i], reads_stamps, WARM_UP_SECONDS);
    gint64 start = clock_now();
    clock_t busy_start = clock();
    double millions = run_for(&workloads[i], reads_stamps, SECONDS) / 1e6;
    printf("%s %.3f %.3f\n", workloads[i].name, seconds_since(start) / millions,
           (double)(clock() - busy_start) / CLOCKS_PER_SEC / millions);
  }
}

static void run_storm(void) {
  const Workload storm = {.launches = TRUE, .between_waits = MAX_BETWEEN_WAITS};
  gint64 start = g_get_real_time();
  for (int launches = 0; launches < STORM_LAUNCHES; launches += storm.between_waits)
    run_batch(&storm, FALSE);
  printf("%.3f %.3f\n", (double)start / G_USEC_PER_SEC, (double)g_get_real_time() / G_USEC_PER_SEC);
}

/* NOLINTNEXTLINE(misc-no-recursion): its frames are what it is for. */
static G_GNUC_NO_INLINE void run_below_frames(int frames, const char *option) {
  if (frames > 0)
    run_below_frames(frames - 1, option);
  else if (g_str_equal(option, "--storm"))
    run_storm();
  else
    time_workloads(g_str_equal(option, "--stamps"));
  /* Work after the call keeps the compiler from turning the recursion into a loop. */
  fflush(stdout);
}

int main(int argc, char **argv) {
  set_up();
  run_below_frames(ADDED_FRAMES, argc > 1 ? argv[1] : "");
  return 0;
}
