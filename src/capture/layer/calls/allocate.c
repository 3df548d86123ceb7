/* Making and releasing buffers and images. */
#include "capture/layer/device.h"
#include "capture/layer/memory.h"

#define NV_LOCATION_HOST 1
#define AMD_PERSISTENT (1 << 6)

typedef cl_mem (*CreateBufferNV)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

typedef struct {
  TraceRecord call;
  cl_context context;
  cl_int status;
} Allocation;

/* An image's size is known only once it is made. */
static Allocation allocation_begin(const char *name, cl_context context, cl_mem_flags flags, size_t bytes,
                                   const void *host) {
  Allocation it = {call_begin(name, ACTIVITY_ALLOCATE), context, CL_SUCCESS};
  it.call.buffer = it.call.id;
  it.call.flags = flags;
  it.call.bytes = bytes;
  it.call.host_address = (guintptr)host;
  return it;
}

static Memory memory_from_flags(cl_mem_flags flags, DeviceFacts device) {
  if (flags & CL_MEM_USE_HOST_PTR)
    return MEMORY_USE_HOST;
  if (flags & CL_MEM_ALLOC_HOST_PTR)
    return MEMORY_ALLOC_HOST;
  return device.is_amd && flags & AMD_PERSISTENT ? MEMORY_PERSISTENT : MEMORY_DEVICE;
}

static cl_mem allocation_end(Allocation *it, cl_mem object, cl_int *status_out) {
  TraceRecord *call = &it->call;
  call_returned(call, it->status);
  DeviceFacts device = it->status == CL_INVALID_CONTEXT ? (DeviceFacts){0} : context_get_facts(it->context);
  call->device = device.number;
  if (!call->memory)
    call->memory = memory_from_flags(call->flags, device);
  if (object && !call->bytes)
    call->bytes = memory_query_bytes(object);
  if (object)
    memory_add(in_object(object), call);
  call_log(call);
  return created(object, it->status, status_out);
}

/* It takes no memory of its own. */
static cl_mem view_end(Allocation *it, cl_mem view, cl_mem parent, cl_int *status_out) {
  it->call.activity = ACTIVITY_OTHER;
  memory_describe(in_object(parent), &it->call);
  if (view)
    memory_add_view(view, parent);
  return call_end_creating(&it->call, view, &it->status, status_out);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status_out) {
  Allocation it = allocation_begin("clCreateBuffer", context, flags, bytes, host);
  return allocation_end(&it, next.clCreateBuffer(context, flags, bytes, host, &it.status), status_out);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t bytes, void *host, cl_int *status_out) {
  Allocation it = allocation_begin("clCreateBufferWithProperties", context, flags, bytes, host);
  cl_mem buffer = next.clCreateBufferWithProperties(context, properties, flags, bytes, host, &it.status);
  return allocation_end(&it, buffer, status_out);
}

static cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t bytes, void *host,
                               cl_int *status_out) {
  CreateBufferNV real = (CreateBufferNV)create_buffer_nv_extension.real;
  Allocation it = allocation_begin(create_buffer_nv_extension.name, context, flags, bytes, host);
  if (nv_flags & NV_LOCATION_HOST)
    it.call.memory = MEMORY_VENDOR_PINNED;
  return allocation_end(&it, real(context, flags, nv_flags, bytes, host, &it.status), status_out);
}

Extension create_buffer_nv_extension = {"clCreateBufferNV", create_buffer_nv};

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *status_out) {
  Allocation it = allocation_begin("clCreateSubBuffer", NULL, flags, 0, NULL);
  return view_end(&it, next.clCreateSubBuffer(parent, flags, type, region, &it.status), parent, status_out);
}

static cl_mem image_end(Allocation *it, cl_mem image, const cl_image_desc *shape, cl_int *status_out) {
  return image && shape && shape->buffer ? view_end(it, image, shape->buffer, status_out)
                                         : allocation_end(it, image, status_out);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status_out) {
  Allocation it = allocation_begin("clCreateImage", context, flags, 0, host);
  return image_end(&it, next.clCreateImage(context, flags, format, shape, host, &it.status), shape, status_out);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *shape, void *host,
                                           cl_int *status_out) {
  Allocation it = allocation_begin("clCreateImageWithProperties", context, flags, 0, host);
  cl_mem image = next.clCreateImageWithProperties(context, properties, flags, format, shape, host, &it.status);
  return image_end(&it, image, shape, status_out);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *host, cl_int *status_out) {
  Allocation it = allocation_begin("clCreateImage2D", context, flags, 0, host);
  cl_mem image = next.clCreateImage2D(context, flags, format, width, height, row_pitch, host, &it.status);
  return allocation_end(&it, image, status_out);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                              cl_int *status_out) {
  Allocation it = allocation_begin("clCreateImage3D", context, flags, 0, host);
  cl_mem image =
      next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, &it.status);
  return allocation_end(&it, image, status_out);
}

static cl_int retain(cl_mem object) {
  cl_int status = next.clRetainMemObject(object);
  if (status == CL_SUCCESS)
    memory_retain(in_object(object));
  return status;
}

static cl_int release(cl_mem object) {
  TraceRecord call = call_begin("clReleaseMemObject", ACTIVITY_RELEASE);
  gboolean frees = memory_release(in_object(object), &call);
  cl_int status = next.clReleaseMemObject(object);
  return frees ? call_end(&call, status) : status;
}

void allocate_install(cl_icd_dispatch *table) {
  table->clCreateBuffer = create_buffer;
  table->clCreateBufferWithProperties = create_buffer_with_properties;
  table->clCreateSubBuffer = create_sub_buffer;
  table->clCreateImage = create_image;
  table->clCreateImageWithProperties = create_image_with_properties;
  table->clCreateImage2D = create_image_2d;
  table->clCreateImage3D = create_image_3d;
  table->clRetainMemObject = retain;
  table->clReleaseMemObject = release;
}
