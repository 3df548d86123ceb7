/* Finding devices, and making contexts. */
#include "capture/layer/layer.h"

#include <CL/cl_ext.h>

typedef void (*NoticeFunc)(const char *text, const void *binary, size_t binary_bytes, void *data);

/* To find nothing is an answer, and no failure. */
static void end_search(TraceRecord *call, cl_int status) {
  call_end(call, status == CL_DEVICE_NOT_FOUND || status == CL_PLATFORM_NOT_FOUND_KHR ? CL_SUCCESS : status);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  TraceRecord call = call_begin("clGetPlatformIDs", ACTIVITY_SETUP);
  cl_int status = next.clGetPlatformIDs(room, platforms, count);
  end_search(&call, status);
  return status;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count) {
  TraceRecord call = call_begin("clGetDeviceIDs", ACTIVITY_SETUP);
  cl_int status = next.clGetDeviceIDs(platform, type, room, devices, count);
  end_search(&call, status);
  return status;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 NoticeFunc function, void *data, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateContext", ACTIVITY_SETUP);
  cl_context context = next.clCreateContext(properties, count, devices, function, data, &status);
  return call_end_creating(&call, context, &status, status_out);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           NoticeFunc function, void *data, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  TraceRecord call = call_begin("clCreateContextFromType", ACTIVITY_SETUP);
  cl_context context = next.clCreateContextFromType(properties, type, function, data, &status);
  end_search(&call, status);
  return created(context, status, status_out);
}

void setup_install(cl_icd_dispatch *table) {
  table->clGetPlatformIDs = get_platforms;
  table->clGetDeviceIDs = get_devices;
  table->clCreateContext = create_context;
  table->clCreateContextFromType = create_context_from_type;
}
