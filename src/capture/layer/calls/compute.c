/* Contexts, builds, kernels, and the commands that only order others. */
#include "capture/layer/calls/command.h"
#include "capture/wire.h"

typedef void (*NoticeFunc)(const char *text, const void *binary, size_t binary_bytes, void *data);
typedef void (*BuiltFunc)(cl_program program, void *data);

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 NoticeFunc function, void *data, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateContext", ACTIVITY_OTHER);
  cl_context context = next.clCreateContext(properties, count, devices, function, data, &status);
  return call_end_creating(&call, context, &status, status_out);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           NoticeFunc function, void *data, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateContextFromType", ACTIVITY_OTHER);
  cl_context context = next.clCreateContextFromType(properties, type, function, data, &status);
  return call_end_creating(&call, context, &status, status_out);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    BuiltFunc function, void *data) {
  TraceRecord call = call_begin("clBuildProgram", ACTIVITY_BUILD);
  return call_end(&call, next.clBuildProgram(program, count, devices, options, function, data));
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **header_names, BuiltFunc function,
                      void *data) {
  TraceRecord call = call_begin("clCompileProgram", ACTIVITY_BUILD);
  return call_end(&call, next.clCompileProgram(program, count, devices, options, header_count, headers, header_names,
                                               function, data));
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint part_count, const cl_program *parts, BuiltFunc function, void *data,
                               cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clLinkProgram", ACTIVITY_BUILD);
  cl_program program = next.clLinkProgram(context, count, devices, options, part_count, parts, function, data, &status);
  return call_end_creating(&call, program, &status, status_out);
}

/* PoCL compiles a program's kernels when it is first asked for the binaries or their sizes. */
static cl_int get_program_info(cl_program program, cl_program_info name, size_t bytes, void *value, size_t *returned) {
  if (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES)
    return next.clGetProgramInfo(program, name, bytes, value, returned);
  TraceRecord call = call_begin("clGetProgramInfo", ACTIVITY_BUILD);
  return call_end(&call, next.clGetProgramInfo(program, name, bytes, value, returned));
}

static cl_int kernel_end(TracedCommand *it, cl_kernel handle) {
  char name[4 * WIRE_LONGEST_TEXT];
  if (handle && it->call.status != CL_INVALID_KERNEL &&
      next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) == CL_SUCCESS)
    it->call.label = name;
  it->call.traffic = TRAFFIC_SCAN;
  cl_int status = command_end(it, CL_FALSE);
  it->call.label = NULL;
  return status;
}

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t *offsets,
                     const size_t *sizes, const size_t *group_sizes, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueNDRangeKernel, ACTIVITY_KERNEL, handle, dimensions, offsets, sizes, group_sizes);
  return kernel_end(&it, handle);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel handle, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueTask, ACTIVITY_KERNEL, handle);
  return kernel_end(&it, handle);
}

static cl_int launch_native(cl_command_queue queue, void (*function)(void *), void *arguments, size_t argument_bytes,
                            cl_uint count, const cl_mem *objects, const void **places, ORDER_PARAMETERS) {
  TracedCommand it;
  ENQUEUE(&it, clEnqueueNativeKernel, ACTIVITY_KERNEL, function, arguments, argument_bytes, count, objects, places);
  return kernel_end(&it, NULL);
}

#define DEFINE_ORDERING(name, function)                                                                                \
  static cl_int name(cl_command_queue queue, ORDER_PARAMETERS) {                                                       \
    TracedCommand it;                                                                                                  \
    ENQUEUE(&it, function, ACTIVITY_OTHER);                                                                            \
    return command_end(&it, CL_FALSE);                                                                                 \
  }

/* With no objects, the call succeeds without a command, and need not make an event. */
#define DEFINE_HANDOVER(name, function)                                                                                \
  static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *objects, ORDER_PARAMETERS) {                 \
    if (count == 0)                                                                                                    \
      return next.function(queue, count, objects, wait_count, waits, event);                                           \
    TracedCommand it;                                                                                                  \
    ENQUEUE(&it, function, ACTIVITY_OTHER, count, objects);                                                            \
    return command_end(&it, CL_FALSE);                                                                                 \
  }

DEFINE_ORDERING(marker, clEnqueueMarkerWithWaitList)
DEFINE_ORDERING(barrier, clEnqueueBarrierWithWaitList)
DEFINE_HANDOVER(acquire_from_gl, clEnqueueAcquireGLObjects)
DEFINE_HANDOVER(release_to_gl, clEnqueueReleaseGLObjects)

/* OpenCL 1.1's marker must be given an event, and its two kinds of barrier have none. */
static cl_int old_marker(cl_command_queue queue, cl_event *event) {
  TracedCommand it;
  command_begin(&it, "clEnqueueMarker", ACTIVITY_OTHER, queue, 0, NULL, event);
  call_returned(&it.call, next.clEnqueueMarker(queue, event));
  return command_end(&it, CL_FALSE);
}

static cl_int old_barrier(cl_command_queue queue) {
  TracedCommand it;
  command_begin(&it, "clEnqueueBarrier", ACTIVITY_OTHER, queue, 0, NULL, NULL);
  call_returned(&it.call, next.clEnqueueBarrier(queue));
  return command_end(&it, CL_FALSE);
}

static cl_int old_barrier_after(cl_command_queue queue, cl_uint wait_count, const cl_event *waits) {
  TracedCommand it;
  command_begin(&it, "clEnqueueWaitForEvents", ACTIVITY_OTHER, queue, wait_count, waits, NULL);
  call_returned(&it.call, next.clEnqueueWaitForEvents(queue, wait_count, waits));
  return command_end(&it, CL_FALSE);
}

void compute_install(cl_icd_dispatch *table) {
  table->clCreateContext = create_context;
  table->clCreateContextFromType = create_context_from_type;
  table->clBuildProgram = build;
  table->clCompileProgram = compile;
  table->clLinkProgram = link_program;
  table->clGetProgramInfo = get_program_info;
  table->clEnqueueNDRangeKernel = launch;
  table->clEnqueueTask = launch_task;
  table->clEnqueueNativeKernel = launch_native;
  table->clEnqueueMarkerWithWaitList = marker;
  table->clEnqueueBarrierWithWaitList = barrier;
  table->clEnqueueAcquireGLObjects = acquire_from_gl;
  table->clEnqueueReleaseGLObjects = release_to_gl;
  table->clEnqueueMarker = old_marker;
  table->clEnqueueBarrier = old_barrier;
  table->clEnqueueWaitForEvents = old_barrier_after;
}
