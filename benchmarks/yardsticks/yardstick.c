#include "yardstick.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_PLATFORMS 16

typedef struct {
  const char *name, *summary;
  void (*measure)(const BareDevice *device, gsize size);
  guint64 gpu_mib, cpu_mib; /* the default size */
} Yardstick;

static const Yardstick yardsticks[] = {
    {.name = "link", .summary = "a write from pinned memory", .measure = measure_link, .gpu_mib = 256, .cpu_mib = 256},
    {.name = "pread",
     .summary = "a cached file in TMPDIR, through a pinned ring",
     .measure = measure_pread,
     .gpu_mib = 8192,
     .cpu_mib = 2048},
    {.name = "bits", .summary = "scans of 256-bit records", .measure = measure_bits, .gpu_mib = 4096, .cpu_mib = 128},
    {.name = "bytes",
     .summary = "a scan of 128-byte vectors, on NVIDIA's tensor cores",
     .measure = measure_bytes,
     .gpu_mib = 2048,
     .cpu_mib = 128},
};

void give_up(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_printerr("yardstick: %s\n", g_strdup_vprintf(format, arguments));
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void check_status(cl_int status, const char *what) {
  if (status != CL_SUCCESS)
    give_up("%s failed with %d", what, status);
}

double now(void) {
  return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* The generator is SplitMix64, since GLib's own would take longer than the measurement. */
void *new_noise(gsize size, guint64 seed) {
  guint64 *words = g_malloc(size);
  for (gsize i = 0; i < size / sizeof *words; i++) {
    seed += 0x9e3779b97f4a7c15;
    guint64 word = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    words[i] = word ^ word >> 31;
  }
  return words;
}

cl_mem new_buffer(const BareDevice *device, cl_mem_flags flags, gsize size, void *contents) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(device->context, flags, size, contents, &status);
  check_status(status, "clCreateBuffer");
  return buffer;
}

gboolean build_program(const BareDevice *device, const char *name, cl_program program, const char *options) {
  if (clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS)
    return TRUE;
  gsize size = 0;
  CHECK(clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
  g_autofree char *log = g_malloc0(size + 1);
  CHECK(clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL));
  g_printerr("yardstick: %s does not build on this device: %.1000s\n", name, log);
  return FALSE;
}

cl_program build_source(const BareDevice *device, const char *name, const char *source, const char *options) {
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
  check_status(status, "clCreateProgramWithSource");
  return build_program(device, name, program, options) ? program : NULL;
}

/* Opens the first GPU, or with none the first device. */
static BareDevice open_device(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
  BareDevice device = {0};
  for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS) && !device.is_gpu; i++)
    device.is_gpu = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device.id, NULL) == CL_SUCCESS;
  if (!device.is_gpu)
    CHECK(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device.id, NULL));

  cl_int status = CL_SUCCESS;
  device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
  check_status(status, "clCreateContext");
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  device.queue = clCreateCommandQueueWithProperties(device.context, device.id, properties, &status);
  check_status(status, "clCreateCommandQueueWithProperties");
  return device;
}

static int print_usage(void) {
  g_printerr("Usage: yardstick NAME [MIB]\n\nMeasures one of these, on that many MiB:\n");
  for (gsize i = 0; i < G_N_ELEMENTS(yardsticks); i++)
    g_printerr("  %-6s %s\n", yardsticks[i].name, yardsticks[i].summary);
  return 2;
}

int main(int argc, char **argv) {
  const Yardstick *yardstick = NULL;
  for (gsize i = 0; argc > 1 && i < G_N_ELEMENTS(yardsticks); i++) {
    if (g_str_equal(argv[1], yardsticks[i].name))
      yardstick = &yardsticks[i];
  }
  if (!yardstick || argc > 3)
    return print_usage();
  guint64 mib = 0;
  if (argc == 3 && !g_ascii_string_to_unsigned(argv[2], 10, 1, 1 << 20, &mib, NULL))
    give_up("MIB must be a whole number from 1 to %d, not '%s'", 1 << 20, argv[2]);

  BareDevice device = open_device();
  char name[256] = "";
  CHECK(clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof name, name, NULL));
  g_print("Device: %s\n", name);
  if (mib == 0)
    mib = device.is_gpu ? yardstick->gpu_mib : yardstick->cpu_mib;
  yardstick->measure(&device, mib * MIB);
  return 0;
}
