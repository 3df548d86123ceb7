#include "capture/layer/calls/failure.h"

#include "capture/layer/objects/kernel.h"

cl_int note_failure(const char *name, cl_int status) {
  if (status == CL_SUCCESS)
    return status;
  TraceRecord call = call_begin(name, ACTIVITY_OTHER);
  return call_end(&call, status);
}

cl_int note_failed_query(const char *name, cl_int status) {
  switch (status) {
  case CL_INVALID_PLATFORM:
  case CL_INVALID_DEVICE:
  case CL_INVALID_CONTEXT:
  case CL_INVALID_COMMAND_QUEUE:
  case CL_INVALID_MEM_OBJECT:
  case CL_INVALID_SAMPLER:
  case CL_INVALID_PROGRAM:
  case CL_INVALID_KERNEL:
  case CL_INVALID_EVENT:
  case CL_OUT_OF_RESOURCES:
  case CL_OUT_OF_HOST_MEMORY:
    return note_failure(name, status);
  default:
    return status;
  }
}

/* Each of these defines `watch_FUNCTION`. Parameters and arguments come in brackets. */
#define WATCH(function, parameters, arguments)                                                                         \
  static cl_int watch_##function parameters {                                                                          \
    return note_failure(#function, next.function arguments);                                                           \
  }

#define UNBRACKET(...) __VA_ARGS__

/* For a function whose last parameter takes the status. */
#define WATCH_CREATION(Type, function, parameters, arguments)                                                          \
  static Type watch_##function(UNBRACKET parameters, cl_int *status_out) {                                             \
    cl_int status = CL_SUCCESS;                                                                                        \
    Type object = next.function(UNBRACKET arguments, &status);                                                         \
    return created(object, note_failure(#function, status), status_out);                                               \
  }

/* For a function that ends with the question, and the room for its answer. */
#define WATCH_QUERY(function, parameters, arguments)                                                                   \
  static cl_int watch_##function(UNBRACKET parameters, cl_uint name, size_t room, void *value, size_t *bytes_out) {    \
    return note_failed_query(#function, next.function(UNBRACKET arguments, name, room, value, bytes_out));             \
  }

WATCH(clRetainContext, (cl_context context), (context))
WATCH(clReleaseContext, (cl_context context), (context))
WATCH(clRetainDevice, (cl_device_id device), (device))
WATCH(clReleaseDevice, (cl_device_id device), (device))
WATCH(clRetainSampler, (cl_sampler sampler), (sampler))
WATCH(clReleaseSampler, (cl_sampler sampler), (sampler))
WATCH(clSetDefaultDeviceCommandQueue, (cl_context context, cl_device_id device, cl_command_queue queue),
      (context, device, queue))
WATCH(clSetContextDestructorCallback, (cl_context context, void (*function)(cl_context, void *), void *data),
      (context, function, data))
WATCH(clSetProgramReleaseCallback, (cl_program program, void (*function)(cl_program, void *), void *data),
      (program, function, data))
WATCH(clCreateSubDevices,
      (cl_device_id device, const cl_device_partition_property *way, cl_uint room, cl_device_id *parts, cl_uint *count),
      (device, way, room, parts, count))
WATCH(clGetSupportedImageFormats,
      (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room, cl_image_format *formats,
       cl_uint *count),
      (context, flags, type, room, formats, count))

WATCH_CREATION(cl_sampler, clCreateSampler,
               (cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter),
               (context, normalized, addressing, filter))
WATCH_CREATION(cl_sampler, clCreateSamplerWithProperties, (cl_context context, const cl_sampler_properties *properties),
               (context, properties))
WATCH_CREATION(cl_mem, clCreateFromGLBuffer, (cl_context context, cl_mem_flags flags, cl_GLuint buffer),
               (context, flags, buffer))
WATCH_CREATION(cl_mem, clCreateFromGLRenderbuffer, (cl_context context, cl_mem_flags flags, cl_GLuint buffer),
               (context, flags, buffer))
WATCH_CREATION(cl_mem, clCreateFromGLTexture,
               (cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture),
               (context, flags, target, level, texture))
WATCH_CREATION(cl_mem, clCreatePipe,
               (cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint packets,
                const cl_pipe_properties *properties),
               (context, flags, packet_bytes, packets, properties))

WATCH_QUERY(clGetPlatformInfo, (cl_platform_id platform), (platform))
WATCH_QUERY(clGetDeviceInfo, (cl_device_id device), (device))
WATCH_QUERY(clGetContextInfo, (cl_context context), (context))
WATCH_QUERY(clGetMemObjectInfo, (cl_mem object), (object))
WATCH_QUERY(clGetImageInfo, (cl_mem image), (image))
WATCH_QUERY(clGetSamplerInfo, (cl_sampler sampler), (sampler))
WATCH_QUERY(clGetProgramBuildInfo, (cl_program program, cl_device_id device), (program, device))
WATCH_QUERY(clGetKernelInfo, (cl_kernel handle), (handle))
WATCH_QUERY(clGetKernelArgInfo, (cl_kernel handle, cl_uint index), (handle, index))
WATCH_QUERY(clGetKernelWorkGroupInfo, (cl_kernel handle, cl_device_id device), (handle, device))

/* The layer does not follow what passes through a pipe. */
static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint packets,
                          const cl_pipe_properties *properties, cl_int *status_out) {
  kernels_expect_foreign_memory();
  return watch_clCreatePipe(context, flags, packet_bytes, packets, properties, status_out);
}

#define INSTALL(function) table->function = watch_##function

void failure_install(cl_icd_dispatch *table) {
  INSTALL(clRetainContext);
  INSTALL(clReleaseContext);
  INSTALL(clRetainDevice);
  INSTALL(clReleaseDevice);
  INSTALL(clRetainSampler);
  INSTALL(clReleaseSampler);
  INSTALL(clSetDefaultDeviceCommandQueue);
  INSTALL(clSetContextDestructorCallback);
  INSTALL(clSetProgramReleaseCallback);
  INSTALL(clCreateSubDevices);
  INSTALL(clGetSupportedImageFormats);
  INSTALL(clCreateSampler);
  INSTALL(clCreateSamplerWithProperties);
  INSTALL(clCreateFromGLBuffer);
  INSTALL(clCreateFromGLRenderbuffer);
  INSTALL(clCreateFromGLTexture);
  INSTALL(clGetPlatformInfo);
  INSTALL(clGetDeviceInfo);
  INSTALL(clGetContextInfo);
  INSTALL(clGetMemObjectInfo);
  INSTALL(clGetImageInfo);
  INSTALL(clGetSamplerInfo);
  INSTALL(clGetProgramBuildInfo);
  INSTALL(clGetKernelInfo);
  INSTALL(clGetKernelArgInfo);
  INSTALL(clGetKernelWorkGroupInfo);
  table->clCreatePipe = create_pipe;
}
