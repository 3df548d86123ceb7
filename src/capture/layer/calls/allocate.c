/* Making and releasing buffers and images. */
#include "capture/layer/calls/failure.h"
#include "capture/layer/contents.h"
#include "capture/layer/objects/device.h"
#include "capture/layer/objects/memory.h"

#include <stdlib.h>

#define NV_LOCATION_HOST 1
#define AMD_PERSISTENT (1 << 6)

typedef cl_mem (*CreateBufferNV)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

typedef struct {
  TraceRecord call;
  cl_context context;
  cl_int status;
  gboolean is_image;
  size_t row_pitch, slice_pitch; /* of an image's pixels on the host */
} Allocation;

/* An image's size is known only once it is made. */
static Allocation allocation_begin(const char *name, cl_context context, cl_mem_flags flags, size_t bytes,
                                   const void *host) {
  Allocation it = {.call = call_begin(name, ACTIVITY_ALLOCATE), .context = context};
  it.call.buffer = it.call.id;
  it.call.flags = flags;
  it.call.bytes = bytes;
  it.call.host_address = (guintptr)host;
  return it;
}

static Memory memory_from_flags(cl_mem_flags flags, DeviceFacts device) {
  if (flags & CL_MEM_USE_HOST_PTR)
    return MEMORY_USE_HOST;
  if (flags & CL_MEM_FORCE_HOST_MEMORY_INTEL)
    return MEMORY_VENDOR_PINNED;
  if (flags & CL_MEM_ALLOC_HOST_PTR)
    return MEMORY_ALLOC_HOST;
  return device.has_persistent_memory && flags & AMD_PERSISTENT ? MEMORY_PERSISTENT : MEMORY_DEVICE;
}

static guint64 hash_copied(const Allocation *it, cl_mem object) {
  const void *host = (const void *)(guintptr)it->call.host_address;
  HostBox box = it->is_image ? image_query_host_box(object, host, NULL, it->row_pitch, it->slice_pitch)
                             : host_stretch(host, it->call.bytes);
  contents_hold_work();
  return contents_hash(&box);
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
  if (object && call->flags & CL_MEM_COPY_HOST_PTR && contents_are_wanted())
    call->content = hash_copied(it, object);
  if (object)
    memory_add(in_object(object), call);
  call_log(call);
  contents_release_work();
  return created(object, it->status, status_out);
}

/* It takes no memory of its own. */
static cl_mem view_end(Allocation *it, cl_mem view, Place start, guint64 bytes, cl_int *status_out) {
  it->call.activity = ACTIVITY_OTHER;
  memory_describe(start, &it->call);
  if (view)
    memory_add_view(view, start, bytes, it->call.flags);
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
  cl_mem view = next.clCreateSubBuffer(parent, flags, type, region, &it.status);
  cl_buffer_region part = {0};
  if (view && type == CL_BUFFER_CREATE_TYPE_REGION)
    part = *(const cl_buffer_region *)region;
  return view_end(&it, view, in_buffer(parent, part.origin), part.size, status_out);
}

static cl_mem image_end(Allocation *it, cl_mem image, const cl_image_desc *shape, cl_int *status_out) {
  if (!image || !shape)
    return allocation_end(it, image, status_out);
  if (shape->buffer)
    return view_end(it, image, in_object(shape->buffer), 0, status_out);
  it->is_image = TRUE;
  it->row_pitch = shape->image_row_pitch;
  it->slice_pitch = shape->image_slice_pitch;
  return allocation_end(it, image, status_out);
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
  return image_end(&it, image, &(cl_image_desc){.image_row_pitch = row_pitch}, status_out);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                              cl_int *status_out) {
  Allocation it = allocation_begin("clCreateImage3D", context, flags, 0, host);
  cl_mem image =
      next.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, &it.status);
  return image_end(&it, image, &(cl_image_desc){.image_row_pitch = row_pitch, .image_slice_pitch = slice_pitch},
                   status_out);
}

static cl_int retain(cl_mem object) {
  cl_int status = next.clRetainMemObject(object);
  if (status == CL_SUCCESS)
    memory_retain(in_object(object));
  return note_failure("clRetainMemObject", status);
}

/* Only a release that frees memory is recorded. */
static cl_int release(cl_mem object) {
  TraceRecord freed = {0};
  if (!memory_release(in_object(object), &freed))
    return note_failure("clReleaseMemObject", next.clReleaseMemObject(object));
  contents_before_unmapping();
  TraceRecord call = call_begin("clReleaseMemObject", ACTIVITY_RELEASE);
  call.buffer = freed.buffer;
  call.bytes = freed.bytes;
  call.memory = freed.memory;
  call.device = freed.device;
  return call_end(&call, next.clReleaseMemObject(object));
}

typedef void (*DestructorFunc)(cl_mem object, void *data);

typedef struct {
  DestructorFunc function;
  void *data;
} Destructor;

/* It tells the program that every read from the buffer has ended. */
static void call_destructor(cl_mem object, void *data) {
  Destructor destructor = *(Destructor *)data;
  free(data);
  contents_give_up_all();
  destructor.function(object, destructor.data);
}

static cl_int set_destructor(cl_mem object, DestructorFunc function, void *data) {
  static const char name[] = "clSetMemObjectDestructorCallback";
  if (!function || !contents_are_wanted())
    return note_failure(name, next.clSetMemObjectDestructorCallback(object, function, data));
  Destructor *destructor = malloc(sizeof *destructor);
  if (!destructor)
    return note_failure(name, CL_OUT_OF_HOST_MEMORY);
  *destructor = (Destructor){.function = function, .data = data};
  cl_int status = next.clSetMemObjectDestructorCallback(object, call_destructor, destructor);
  if (status != CL_SUCCESS)
    free(destructor);
  return note_failure(name, status);
}

void allocate_install(cl_icd_dispatch *table) {
  table->clSetMemObjectDestructorCallback = set_destructor;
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
