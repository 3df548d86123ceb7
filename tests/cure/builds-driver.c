#include "builds-driver.h"

#include <string.h>

typedef struct {
  cl_program program;
  void(CL_CALLBACK *function)(cl_program program, void *data);
  void *data;
} Callback;

Driver driver;
cl_icd_dispatch next;
static cl_icd_dispatch real;
static Callback build_callback, release_callback;

gboolean context_has_queue(cl_context context) {
  return driver.has_queue;
}

void tally_count(CureId cure, guint64 bytes) {
  driver.saved++;
}

void tally_aside(CureId cure, AsideReason reason) {}

cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *bytes_out) {
  g_assert_true(!value || room >= bytes);
  if (value)
    memcpy(value, answer, bytes);
  if (bytes_out)
    *bytes_out = bytes;
  return CL_SUCCESS;
}

static cl_program create(cl_context context, cl_uint count, const char **parts, const size_t *lengths, cl_int *status) {
  driver.live++;
  return real.clCreateProgramWithSource(context, count, parts, lengths, status);
}

static cl_int retain(cl_program program) {
  driver.live++;
  return real.clRetainProgram(program);
}

static cl_int release(cl_program program) {
  driver.live--;
  if (program == release_callback.program) {
    release_callback.program = NULL;
    release_callback.function(program, release_callback.data);
  }
  return real.clReleaseProgram(program);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *function)(cl_program, void *), void *data) {
  if (driver.is_out_of_memory)
    return CL_OUT_OF_RESOURCES;
  driver.builds++;
  if (!driver.defers_callbacks || !function)
    return real.clBuildProgram(program, count, devices, options, function, data);
  build_callback = (Callback){.program = program, .function = function, .data = data};
  real.clRetainProgram(program);
  return real.clBuildProgram(program, count, devices, options, NULL, NULL);
}

void driver_finish_build(void) {
  Callback callback = build_callback;
  build_callback.program = NULL;
  callback.function(callback.program, callback.data);
  real.clReleaseProgram(callback.program);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void *value, size_t *bytes) {
  if (name == CL_PROGRAM_BUILD_STATUS && program == build_callback.program)
    return reply(&(cl_build_status){CL_BUILD_IN_PROGRESS}, sizeof(cl_build_status), room, value, bytes);
  if (name != CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
    return real.clGetProgramBuildInfo(program, device, name, room, value, bytes);
  return driver.size_error ? driver.size_error : reply(&driver.variable_bytes, sizeof(size_t), room, value, bytes);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                                size_t *bytes) {
  static const char vendor[] = "NVIDIA Corporation";
  if (driver.ptx && name == CL_PLATFORM_VENDOR)
    return reply(vendor, sizeof vendor, room, value, bytes);
  return real.clGetPlatformInfo(platform, name, room, value, bytes);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value, size_t *bytes) {
  if (!driver.ptx || (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES))
    return real.clGetProgramInfo(program, name, room, value, bytes);
  /* NVIDIA's text ends in null characters. */
  size_t size = strlen(driver.ptx) + 2;
  if (name == CL_PROGRAM_BINARY_SIZES)
    return reply(&size, sizeof size, room, value, bytes);
  strncpy(*(char **)value, driver.ptx, size);
  return CL_SUCCESS;
}

static cl_int set_release_callback(cl_program program, void(CL_CALLBACK *function)(cl_program, void *), void *data) {
  release_callback = (Callback){.program = program, .function = function, .data = data};
  return CL_SUCCESS;
}

static cl_int set_constant(cl_program program, cl_uint id, size_t bytes, const void *value) {
  return CL_INVALID_PROGRAM;
}

void driver_start(void) {
  g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
  cl_platform_id platform = NULL;
  cl_uint count = 0;
  g_assert_cmpint(clGetPlatformIDs(1, &platform, NULL), ==, CL_SUCCESS);
  g_assert_cmpint(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, driver.devices, &count), ==, CL_SUCCESS);
  /* Every OpenCL object starts with a pointer to its driver's table. */
  real = **(const cl_icd_dispatch **)platform;
  next = real;
  next.clCreateProgramWithSource = create;
  next.clRetainProgram = retain;
  next.clReleaseProgram = release;
  next.clBuildProgram = build;
  next.clGetProgramBuildInfo = get_build_info;
  next.clGetPlatformInfo = get_platform_info;
  next.clGetProgramInfo = get_program_info;
  next.clSetProgramReleaseCallback = set_release_callback;
  next.clSetProgramSpecializationConstant = set_constant;
  driver.plain = next;
  driver.cured = next;
  builds_cure.install(&driver.cured);
}
