#include "buffer.h"

#include "mapping.h"
#include "support/units.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_BYTES 4096
#define HOST_POINTER_FLAGS (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)
#define KERNEL_ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
#define KNOWN_FLAGS                                                                                                    \
  (HOST_POINTER_FLAGS | CL_MEM_COPY_HOST_PTR | KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | AMD_MEM_PERSISTENT |          \
   CL_MEM_FORCE_HOST_MEMORY_INTEL)

static GList *buffers;
static guint64 device_bytes[MAX_DEVICES], persistent_bytes;

SimBuffer *buffer_at(const void *address) {
  for (GList *link = buffers; link; link = link->next) {
    SimBuffer *buffer = link->data;
    if (buffer->object.refs > 0 && (guintptr)address - (guintptr)buffer->host < buffer->size)
      return buffer;
  }
  return NULL;
}

SimBuffer *svm_at(const void *address) {
  SimBuffer *buffer = buffer_at(address);
  return object_find(SIMCARD_SVM, buffer ? buffer->host : NULL);
}

cl_int buffer_check_range(const SimBuffer *buffer, gsize offset, gsize size) {
  if (size == 0 || offset > buffer->size || size > buffer->size - offset)
    return bad_call(CL_INVALID_VALUE, "%zu bytes at %zu are no part of a buffer of %zu", size, offset, buffer->size);
  return CL_SUCCESS;
}

cl_int buffer_check_host_access(const SimBuffer *buffer, gboolean reads, gboolean writes) {
  cl_mem_flags flags = buffer->flags;
  if (flags & CL_MEM_HOST_NO_ACCESS || (reads && flags & CL_MEM_HOST_WRITE_ONLY) ||
      (writes && flags & CL_MEM_HOST_READ_ONLY))
    return bad_call(CL_INVALID_OPERATION, "the buffer's flags forbid this to the host");
  return CL_SUCCESS;
}

gboolean buffers_overlap(const SimBuffer *one, const SimBuffer *other) {
  return one->whole == other->whole && one->origin < other->origin + other->size &&
         other->origin < one->origin + one->size;
}

static void account(const SimBuffer *buffer, gint64 bytes) {
  for (guint device = 0; device < MAX_DEVICES && buffer->takes_device_memory; device++) {
    if (!(buffer->charged_devices & 1U << device))
      continue;
    device_bytes[device] += bytes;
    card.state.device_bytes += bytes;
    card.state.device_bytes_peak = MAX(card.state.device_bytes_peak, card.state.device_bytes);
  }
  if (buffer->pinned)
    card.state.pinned_bytes += bytes;
  if (buffer->persistent)
    persistent_bytes += bytes;
}

guint64 device_free_bytes(guint device) {
  return card.settings.memory - MIN(card.settings.memory, card.settings.taken + device_bytes[device]);
}

static gboolean fits_devices(const SimBuffer *buffer, guint devices) {
  for (guint device = 0; device < MAX_DEVICES; device++) {
    if (devices & 1U << device && buffer->size > device_free_bytes(device))
      return FALSE;
  }
  return TRUE;
}

static const char *find_shortage(const SimBuffer *buffer, guint devices) {
  if (buffer->takes_device_memory && !fits_devices(buffer, devices))
    return "device";
  if (buffer->pinned && card.state.pinned_bytes + buffer->size > card.settings.pinned)
    return "pinned";
  if (buffer->persistent && persistent_bytes + buffer->size > card.settings.persistent)
    return "persistent";
  return NULL;
}

cl_int buffer_charge(SimBuffer *buffer, guint device, gboolean for_map) {
  if (buffer->charged)
    return CL_SUCCESS;
  const Pose *pose = card.settings.pose;
  guint devices = pose->allocates_on_every_device ? buffer->context->devices : 1U << device;
  if (pose->is_rocm && buffer->takes_device_memory && !fits_devices(buffer, devices)) {
    buffer->takes_device_memory = FALSE;
    buffer->on_host = TRUE;
    card.state.spilled_bytes += buffer->size;
  }
  const char *shortage = find_shortage(buffer, devices);
  if (shortage) {
    g_autofree char *text =
        g_strdup_printf("%s found no %s memory for %s", current_call, shortage, size_text(buffer->size).text);
    context_explain(buffer->context, text);
    return for_map && pose->is_amd ? CL_MAP_FAILURE : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  buffer->charged = TRUE;
  buffer->charged_devices = devices;
  account(buffer, (gint64)buffer->size);
  return CL_SUCCESS;
}

gsize buffer_fill(SimBuffer *buffer) {
  if (buffer->filled)
    return 0;
  buffer->filled = TRUE;
  if (!(buffer->flags & CL_MEM_USE_HOST_PTR)) {
    memset(buffer->device, SIMCARD_POISON, buffer->size);
    return 0;
  }
  if (buffer->device != buffer->host)
    memcpy(buffer->device, buffer->host, buffer->size);
  return buffer->on_host ? 0 : buffer->size;
}

static void buffer_released(void *object) {
  SimBuffer *buffer = object;
  if (buffer->object.kind == SIMCARD_SVM && buffer->commands > 0 && !card.lost)
    violation(CL_SUCCESS, "commands that use the allocation have not finished, and this call does not wait for them");
  mappings_abandon(buffer);
}

static void buffer_clear(void *object) {
  SimBuffer *buffer = object;
  if (buffer->mappings->len == 0)
    poison_check(buffer, 0, buffer->size);
  if (buffer->charged)
    account(buffer, -(gint64)buffer->size);
  buffers = g_list_remove(buffers, buffer);
  if (buffer->device != buffer->host)
    free(buffer->device);
  if (!(buffer->flags & CL_MEM_USE_HOST_PTR))
    free(buffer->host);
  g_ptr_array_unref(buffer->mappings);
  object_unref(buffer->context);
}

static gboolean several(cl_mem_flags flags) {
  return (flags & (flags - 1)) != 0;
}

static cl_int check_flags(cl_mem_flags flags, const void *host) {
  if (flags & AMD_MEM_PERSISTENT && !card.settings.pose->is_amd)
    return violation(CL_INVALID_VALUE, "flag bit 6 means persistent memory only to AMD");
  if (flags & CL_MEM_FORCE_HOST_MEMORY_INTEL && !card.settings.pose->has_host_memory_flag)
    return bad_call(CL_INVALID_VALUE, "only Intel's driver has CL_MEM_FORCE_HOST_MEMORY_INTEL");
  if (flags & ~(cl_mem_flags)KNOWN_FLAGS)
    return bad_call(CL_INVALID_VALUE, "some of the flags 0x%" G_GINT64_MODIFIER "x mean nothing", (guint64)flags);
  if (several(flags & (HOST_POINTER_FLAGS | AMD_MEM_PERSISTENT)) || several(flags & KERNEL_ACCESS_FLAGS) ||
      several(flags & HOST_ACCESS_FLAGS) || several(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    return bad_call(CL_INVALID_VALUE, "the flags 0x%x exclude each other", (guint)flags);
  if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    return bad_call(CL_INVALID_HOST_PTR, "the host pointer does not go with the flags 0x%x", (guint)flags);
  return CL_SUCCESS;
}

static gboolean is_used_in_place(const SimBuffer *buffer, const void *host) {
  const Pose *pose = card.settings.pose;
  if (!(buffer->flags & HOST_POINTER_FLAGS) || buffer->size > card.settings.unmap_copy)
    return FALSE;
  /* Where a pose keeps neither kind on the host, `unmap_copy` alone decides. */
  if (!pose->use_host_alignment)
    return TRUE;
  return buffer->flags & CL_MEM_USE_HOST_PTR ? (guintptr)host % pose->use_host_alignment == 0 : pose->keeps_alloc_host;
}

static void place(SimBuffer *buffer, cl_bitfield nv_flags, const void *host) {
  const Pose *pose = card.settings.pose;
  gboolean host_only = nv_flags & NV_MEM_LOCATION_HOST || buffer->flags & CL_MEM_FORCE_HOST_MEMORY_INTEL;
  gboolean asks_to_pin =
      buffer->flags & (HOST_POINTER_FLAGS | CL_MEM_FORCE_HOST_MEMORY_INTEL) || nv_flags & NV_MEM_PINNED;
  buffer->persistent = buffer->flags & AMD_MEM_PERSISTENT && pose->has_persistent_memory;
  buffer->pinned = asks_to_pin && !pose->pins_nothing;
  buffer->on_host = host_only || is_used_in_place(buffer, host);
  buffer->takes_device_memory = !host_only && !(buffer->on_host && pose->use_host_alignment);
}

static guint8 *allocate_pages(gsize size) {
  void *pages = NULL;
  return posix_memalign(&pages, PAGE_BYTES, size) == 0 ? pages : NULL;
}

static gboolean allocate(SimBuffer *buffer, void *host) {
  gboolean timed = card.settings.link[0] > 0, borrowed = (buffer->flags & CL_MEM_USE_HOST_PTR) != 0;
  buffer->host = borrowed ? host : allocate_pages(buffer->size);
  gboolean one_copy =
      timed && (buffer->on_host || buffer->persistent) && (guintptr)buffer->host % LARGEST_VECTOR_BYTES == 0;
  buffer->device = one_copy ? buffer->host : allocate_pages(buffer->size);
  buffer->poisons = !timed && !borrowed;
  if (!buffer->host || !buffer->device)
    return FALSE;
  if (host && !borrowed) {
    memcpy(buffer->device, host, buffer->size);
    buffer->filled = TRUE;
  }
  return TRUE;
}

static void *buffer_new(SimcardKind kind, cl_context context_handle, cl_mem_flags flags, cl_bitfield nv_flags,
                        gsize size, void *host, cl_int *status) {
  SimContext *context = object_find(SIMCARD_CONTEXT, context_handle);
  cl_int refusal = context ? check_flags(flags, host) : CL_INVALID_CONTEXT;
  if (refusal || size == 0 || size > largest_buffer())
    return created(NULL, refusal ? refusal : CL_INVALID_BUFFER_SIZE, status);
  SimBuffer *buffer = object_new(kind, sizeof *buffer, buffer_clear);
  buffer->object.released = buffer_released;
  buffer->context = object_ref(context);
  buffer->whole = buffer;
  buffer->flags = flags;
  buffer->size = size;
  buffer->mappings = g_ptr_array_new_with_free_func(g_rc_box_release);
  place(buffer, nv_flags, host);
  if (!allocate(buffer, host)) {
    object_unref(buffer);
    return created(NULL, CL_OUT_OF_HOST_MEMORY, status);
  }
  buffers = g_list_prepend(buffers, buffer);
  /* With several devices, ROCm waits to see which one uses the buffer. */
  if (card.settings.pose->is_rocm && buffer->takes_device_memory && !several(context->devices))
    buffer_charge(buffer, g_bit_nth_lsf(context->devices, -1), FALSE);
  if (kind == SIMCARD_SVM)
    poison_start(buffer);
  return created(object_publish(buffer, kind == SIMCARD_SVM ? buffer->host : NULL), CL_SUCCESS, status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  CALL("clCreateBuffer");
  return fault ? created(NULL, fault, status) : buffer_new(SIMCARD_BUFFER, context, flags, 0, size, host, status);
}

static cl_mem create_with_properties(cl_context context, const cl_mem_properties *list, cl_mem_flags flags, size_t size,
                                     void *host, cl_int *status) {
  CALL("clCreateBufferWithProperties");
  if (fault || (list && *list))
    return created(NULL, fault ? fault : bad_call(CL_INVALID_PROPERTY, "buffers have no properties"), status);
  cl_mem handle = buffer_new(SIMCARD_BUFFER, context, flags, 0, size, host, status);
  if (handle && list)
    ((SimBuffer *)object_find(SIMCARD_BUFFER, handle))->has_property_list = TRUE;
  return handle;
}

/* A sub-buffer may allow less than its parent, and no more. */
static cl_int inherit_flags(const SimBuffer *parent, cl_mem_flags *flags) {
  cl_mem_flags kernel = *flags & KERNEL_ACCESS_FLAGS, parent_kernel = parent->flags & KERNEL_ACCESS_FLAGS;
  cl_mem_flags host = *flags & HOST_ACCESS_FLAGS, parent_host = parent->flags & HOST_ACCESS_FLAGS;
  if (*flags != (kernel | host) || several(kernel) || several(host))
    return bad_call(CL_INVALID_VALUE, "a sub-buffer cannot have the flags 0x%x", (guint)*flags);
  if ((kernel && parent_kernel & ~CL_MEM_READ_WRITE &&kernel != parent_kernel) ||
      (host & ~CL_MEM_HOST_NO_ACCESS && parent_host && host != parent_host))
    return bad_call(CL_INVALID_VALUE, "the flags 0x%x allow what the parent's forbid", (guint)*flags);
  *flags =
      (parent->flags ^ parent_kernel ^ parent_host) | (kernel ? kernel : parent_kernel) | (host ? host : parent_host);
  return CL_SUCCESS;
}

static cl_int check_region(const SimBuffer *parent, cl_buffer_create_type type, const cl_buffer_region *region) {
  if (parent->whole != parent)
    return bad_call(CL_INVALID_MEM_OBJECT, "the parent is a sub-buffer itself");
  if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
    return bad_call(CL_INVALID_VALUE, "a sub-buffer needs a region");
  if (region->size == 0)
    return bad_call(CL_INVALID_BUFFER_SIZE, "the region is empty");
  TRY(buffer_check_range(parent, region->origin, region->size));
  if (region->origin % LARGEST_VECTOR_BYTES != 0)
    return bad_call(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin is no multiple of %d", LARGEST_VECTOR_BYTES);
  return CL_SUCCESS;
}

static void sub_buffer_clear(void *object) {
  SimBuffer *buffer = object;
  mappings_forget(buffer);
  object_detach(buffer->whole);
}

static cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *status) {
  CALL("clCreateSubBuffer");
  SimBuffer *parent = fault ? NULL : object_find(SIMCARD_BUFFER, handle);
  if (!parent)
    return created(NULL, fault ? fault : CL_INVALID_MEM_OBJECT, status);
  const cl_buffer_region *region = info;
  cl_int refusal = check_region(parent, type, region);
  if (refusal == CL_SUCCESS)
    refusal = inherit_flags(parent, &flags);
  if (refusal != CL_SUCCESS)
    return created(NULL, refusal, status);
  SimBuffer *buffer = object_new(SIMCARD_BUFFER, sizeof *buffer, sub_buffer_clear);
  buffer->object.released = buffer_released;
  buffer->context = parent->context;
  buffer->whole = object_attach(parent);
  buffer->origin = region->origin;
  buffer->flags = flags;
  buffer->size = region->size;
  buffer->device = parent->device + region->origin;
  buffer->host = parent->host + region->origin;
  buffer->on_host = parent->on_host;
  buffer->pinned = parent->pinned;
  buffer->takes_device_memory = parent->takes_device_memory;
  return created(object_publish(buffer, NULL), CL_SUCCESS, status);
}

cl_mem buffer_create_nv(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t size, void *host,
                        cl_int *status) {
  CALL("clCreateBufferNV");
  if (fault || flags & CL_MEM_USE_HOST_PTR)
    return created(NULL, fault ? fault : bad_call(CL_INVALID_VALUE, "it takes no CL_MEM_USE_HOST_PTR"), status);
  return buffer_new(SIMCARD_BUFFER, context, flags, nv_flags, size, host, status);
}

static void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  CALL("clSVMAlloc");
  if (fault || flags & ~(cl_svm_mem_flags)KERNEL_ACCESS_FLAGS || alignment > PAGE_BYTES)
    return NULL;
  return buffer_new(SIMCARD_SVM, context, flags, 0, size, NULL, NULL);
}

static void svm_free(cl_context context, void *pointer) {
  /* It has no status to fail with, so it is not counted. */
  card_lock();
  current_call = "clSVMFree";
  if (pointer && object_find(SIMCARD_CONTEXT, context))
    object_release(SIMCARD_SVM, pointer);
  objects_bury();
  card_unlock();
}

static cl_int get_info(cl_mem handle, cl_mem_info name, size_t room, void *value, size_t *size) {
  CALL("clGetMemObjectInfo");
  TRY(fault);
  const SimBuffer *buffer = object_find(SIMCARD_BUFFER, handle);
  if (!buffer)
    return CL_INVALID_MEM_OBJECT;
  Reply reply = {room, value, size};
  switch (name) {
  case CL_MEM_TYPE:
    return REPLY(reply, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
  case CL_MEM_FLAGS:
    return REPLY(reply, cl_mem_flags, buffer->flags);
  case CL_MEM_SIZE:
    return REPLY(reply, size_t, buffer->size);
  case CL_MEM_HOST_PTR:
    return REPLY(reply, void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->host : NULL);
  case CL_MEM_REFERENCE_COUNT:
    return reply_references(reply, buffer);
  case CL_MEM_MAP_COUNT:
    return REPLY(reply, cl_uint, mappings_count(buffer));
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return REPLY(reply, cl_mem, buffer->whole == buffer ? NULL : buffer->whole->object.handle);
  case CL_MEM_OFFSET:
    return REPLY(reply, size_t, buffer->origin);
  case CL_MEM_USES_SVM_POINTER:
    return REPLY(reply, cl_bool, CL_FALSE);
  case CL_MEM_PROPERTIES:
    return reply_bytes(reply, &(cl_mem_properties){0}, buffer->has_property_list ? sizeof(cl_mem_properties) : 0);
  case CL_MEM_CONTEXT:
    return REPLY(reply, cl_context, buffer->context->object.handle);
  default:
    return bad_call(CL_INVALID_VALUE, "0x%x is no query of a buffer", name);
  }
}

static cl_int set_destructor(cl_mem buffer, void(CL_CALLBACK *function)(cl_mem, void *), void *user_data) {
  return call_set_destructor("clSetMemObjectDestructorCallback", SIMCARD_BUFFER, buffer, (DestructorCallback)function,
                             user_data);
}

DEFINE_RETAIN_AND_RELEASE(MemObject, cl_mem, SIMCARD_BUFFER)

void buffer_install(cl_icd_dispatch *table) {
  table->clCreateBuffer = create_buffer;
  table->clCreateBufferWithProperties = create_with_properties;
  table->clCreateSubBuffer = create_sub_buffer;
  table->clSetMemObjectDestructorCallback = set_destructor;
  table->clSVMAlloc = svm_alloc;
  table->clSVMFree = svm_free;
  table->clGetMemObjectInfo = get_info;
  table->clRetainMemObject = retain;
  table->clReleaseMemObject = release;
}
