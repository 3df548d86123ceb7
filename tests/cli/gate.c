/* A loader layer that holds a program at a known point. With GATE="clBuildProgram 2", the second such call first reads
 * the FIFO named "gate" to its end. */
#include "device/opencl.h"

#include <CL/cl_layer.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch table, next;

static void pass_gate(const char *name) {
  static _Atomic long calls;
  const char *gate = getenv("GATE");
  if (!gate || !g_str_has_prefix(gate, name) || ++calls != strtol(gate + strlen(name), NULL, 10))
    return;
  /* A driver's signal handler may interrupt the wait. */
  int fifo = (int)TEMP_FAILURE_RETRY(open("gate", O_RDONLY | O_CLOEXEC));
  TEMP_FAILURE_RETRY(read(fifo, &(char){0}, 1));
  close(fifo);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                           cl_uint *count) {
  pass_gate("clGetDeviceIDs");
  return next.clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status) {
  pass_gate("clCreateBuffer");
  return next.clCreateBuffer(context, flags, bytes, host, status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *on_built)(cl_program, void *), void *data) {
  pass_gate("clBuildProgram");
  return next.clBuildProgram(program, count, devices, options, on_built, data);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *first, const size_t *items,
                     const size_t *group, cl_uint wait_count, const cl_event *waits, cl_event *event) {
  pass_gate("clEnqueueNDRangeKernel");
  return next.clEnqueueNDRangeKernel(queue, kernel, axes, first, items, group, wait_count, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (param_value)
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret)
    *param_value_size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret) {
  *num_entries_ret = MIN(num_entries, sizeof table / sizeof(void *));
  memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void *));
  table = (cl_icd_dispatch){.clGetDeviceIDs = list_devices,
                            .clCreateBuffer = create_buffer,
                            .clBuildProgram = build,
                            .clEnqueueNDRangeKernel = launch};
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}
