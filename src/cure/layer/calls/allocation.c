/* The calls that make and describe memory. A new buffer is asked of `pool`, and filled by `stage`. */
#include "cure/layer/objects/event.h"
#include "cure/layer/pool/pool.h"
#include "cure/layer/stage/stage.h"

#include <string.h>

/* Makes an object, once more if the cures could make room for it, and leaves the outcome in `status`. */
#define CREATE(function, ...)                                                                                          \
  cl_mem handle = next.function(__VA_ARGS__, &status);                                                                 \
  if (cures_make_room(status))                                                                                         \
  handle = next.function(__VA_ARGS__, &status)

/* The cures let go before the device is full, so that the program seldom meets a failure that must be retried. */
static void make_way_for(cl_context context, size_t bytes) {
  QueueDevice device;
  if (!context_find_device(context, &device))
    return;
  layer_lock();
  gboolean becomes_crowded = !device_is_crowded(&device, 0) && device_is_crowded(&device, bytes);
  layer_unlock();
  if (becomes_crowded)
    cures_shed_everywhere();
}

static CuredMemory describe_buffer(cl_context context, cl_mem_flags flags, size_t bytes) {
  return (CuredMemory){.context = context, .type = CL_MEM_OBJECT_BUFFER, .flags = flags, .bytes = bytes};
}

static const void *used_host(cl_mem_flags flags, const void *host) {
  return flags & CL_MEM_USE_HOST_PTR ? host : NULL;
}

static cl_mem take_or_create(CuredMemory *buffer, void *host, cl_int *status_out) {
  cl_mem pooled = host ? NULL : pool_take(buffer);
  if (pooled)
    return created(pooled, CL_SUCCESS, status_out);
  make_way_for(buffer->context, buffer->bytes);
  cl_int status = CL_SUCCESS;
  CREATE(clCreateBuffer, buffer->context, buffer->flags, buffer->bytes, host);
  if (handle)
    memory_add(handle, buffer, NULL, used_host(buffer->flags, host));
  return created(handle, status, status_out);
}

/* The driver makes a buffer without contents, which the ring then fills. */
static cl_mem create_staged(const CuredMemory *wanted, void *host) {
  /* Given no flag at all, some drivers report CL_MEM_READ_WRITE, and the program would see that. */
  Ring *ring = wanted->flags == CL_MEM_COPY_HOST_PTR ? NULL : stage_prepare_upload(wanted, host);
  if (!ring)
    return NULL;
  CuredMemory empty = *wanted;
  empty.flags &= ~CL_MEM_COPY_HOST_PTR;
  cl_mem handle = take_or_create(&empty, NULL, NULL);
  gboolean is_filled = stage_upload(ring, handle, host, wanted->bytes);
  layer_lock();
  CuredMemory *memory = handle ? memory_find(handle) : NULL;
  if (memory && is_filled) {
    memory->flags = wanted->flags;
    memory->hides_copy = memory->is_allocated = TRUE;
  }
  layer_unlock();
  if (memory && is_filled)
    return handle;
  if (handle)
    memory_release(handle);
  return NULL;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status_out) {
  CuredMemory buffer = describe_buffer(context, flags, bytes);
  cl_mem staged = host && (flags & CL_MEM_COPY_HOST_PTR) ? create_staged(&buffer, host) : NULL;
  if (staged)
    return created(staged, CL_SUCCESS, status_out);
  return take_or_create(&buffer, host, status_out);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t bytes, void *host, cl_int *status_out) {
  make_way_for(context, bytes);
  cl_int status = CL_SUCCESS;
  CREATE(clCreateBufferWithProperties, context, properties, flags, bytes, host);
  CuredMemory buffer = describe_buffer(context, flags, bytes);
  buffer.is_unusual = properties && properties[0];
  /* It remembers even an empty list, so it cannot stand in for another buffer. */
  buffer.is_watched = TRUE;
  if (handle)
    memory_add(handle, &buffer, NULL, used_host(flags, host));
  return created(handle, status, status_out);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  CREATE(clCreateSubBuffer, parent, flags, type, region);
  if (handle) {
    gboolean is_region = type == CL_BUFFER_CREATE_TYPE_REGION;
    CuredMemory part = describe_buffer(NULL, flags, is_region ? ((const cl_buffer_region *)region)->size : 0);
    memory_add(handle, &part, parent, NULL);
  }
  return created(handle, status, status_out);
}

/* A query that fails leaves a zero, and no transfer then fits the image. */
static cl_mem follow_image(cl_mem handle, cl_context context, cl_mem_flags flags, cl_mem parent, gboolean is_unusual) {
  if (!handle)
    return NULL;
  CuredMemory image = {.context = context, .flags = flags, .is_unusual = is_unusual};
  next.clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof image.type, &image.type, NULL);
  next.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof image.bytes, &image.bytes, NULL);
  next.clGetImageInfo(handle, CL_IMAGE_WIDTH, sizeof image.width, &image.width, NULL);
  next.clGetImageInfo(handle, CL_IMAGE_HEIGHT, sizeof image.height, &image.height, NULL);
  next.clGetImageInfo(handle, CL_IMAGE_ELEMENT_SIZE, sizeof image.pixel_bytes, &image.pixel_bytes, NULL);
  if (!parent)
    make_way_for(context, image.bytes);
  memory_add(handle, &image, parent, NULL);
  return handle;
}

/* Packed, planar and mipmapped images have rules of their own for transfers. */
static gboolean is_unusual_image(const cl_image_format *format, const cl_image_desc *description) {
  return format->image_channel_order < CL_R || format->image_channel_order > CL_LUMINANCE ||
         format->image_channel_order == CL_RGB || (description && description->num_mip_levels > 0);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  CREATE(clCreateImage, context, flags, format, description, host);
  if (handle)
    follow_image(handle, context, flags, description->buffer, is_unusual_image(format, description));
  return created(handle, status, status_out);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *description, void *host,
                                           cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  CREATE(clCreateImageWithProperties, context, properties, flags, format, description, host);
  if (handle)
    follow_image(handle, context, flags, description->buffer,
                 (properties && properties[0]) || is_unusual_image(format, description));
  return created(handle, status, status_out);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t pitch, void *host, cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  CREATE(clCreateImage2D, context, flags, format, width, height, pitch, host);
  if (handle)
    follow_image(handle, context, flags, NULL, is_unusual_image(format, NULL));
  return created(handle, status, status_out);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host,
                              cl_int *status_out) {
  cl_int status = CL_SUCCESS;
  CREATE(clCreateImage3D, context, flags, format, width, height, depth, row_pitch, slice_pitch, host);
  return created(follow_image(handle, context, flags, NULL, TRUE), status, status_out);
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t bytes, unsigned alignment) {
  make_way_for(context, bytes);
  void *address = next.clSVMAlloc(context, flags, bytes, alignment);
  if (!address && bytes > 0 && cures_make_room(CL_OUT_OF_RESOURCES))
    address = next.clSVMAlloc(context, flags, bytes, alignment);
  if (address)
    memory_note_svm(address, bytes);
  return address;
}

static void free_svm(cl_context context, void *address) {
  memory_note_svm_free(address);
  next.clSVMFree(context, address);
}

static cl_int set_destructor_callback(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *), void *data) {
  cl_int status = destructor_set(handle, notify, data);
  if (status != CL_SUCCESS)
    return status;
  layer_lock();
  CuredMemory *memory = memory_find(handle);
  if (memory) {
    memory->is_watched = TRUE;
    memory->destructors++;
  }
  layer_unlock();
  /* The layer will not see the last release of an object that it does not follow. */
  if (!memory)
    callbacks_expect(1);
  return status;
}

static cl_int get_memory_info(cl_mem handle, cl_mem_info name, size_t room, void *value, size_t *bytes_out) {
  cl_int status = next.clGetMemObjectInfo(handle, name, room, value, bytes_out);
  if (name != CL_MEM_FLAGS || status != CL_SUCCESS || !value)
    return status;
  cl_mem_flags flags = 0;
  memcpy(&flags, value, sizeof flags);
  layer_lock();
  const CuredMemory *memory = memory_find(handle);
  if (memory && memory->hides_copy)
    flags |= CL_MEM_COPY_HOST_PTR;
  layer_unlock();
  memcpy(value, &flags, sizeof flags);
  return status;
}

void allocation_install(cl_icd_dispatch *table) {
  table->clCreateBuffer = create_buffer;
  table->clCreateBufferWithProperties = create_buffer_with_properties;
  table->clCreateSubBuffer = create_sub_buffer;
  table->clCreateImage = create_image;
  table->clCreateImageWithProperties = create_image_with_properties;
  table->clCreateImage2D = create_image_2d;
  table->clCreateImage3D = create_image_3d;
  table->clSVMAlloc = allocate_svm;
  table->clSVMFree = free_svm;
  table->clRetainMemObject = memory_retain;
  table->clReleaseMemObject = memory_release;
  table->clSetMemObjectDestructorCallback = set_destructor_callback;
  table->clGetMemObjectInfo = get_memory_info;
}
