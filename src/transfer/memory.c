#include "transfer/memory.h"

typedef enum {
  ON_HOST,
  ON_HOST_WITH_SHADOW, /* some drivers keep a copy on the card */
  ON_DEVICE,
} Residence;

typedef struct {
  Residence residence;
  gboolean (*allocate)(Buffer *buffer, GError **error);
  const char *(*why_lacking)(const DeviceInfo *device);
} MemoryKind;

static gboolean allocate_device(Buffer *buffer, GError **error) {
  return buffer_back_with_object(buffer, 0, error);
}

static gboolean allocate_alloc_host(Buffer *buffer, GError **error) {
  return buffer_back_with_object(buffer, CL_MEM_ALLOC_HOST_PTR, error);
}

static gboolean allocate_use_host(Buffer *buffer, GError **error) {
  return buffer_back_with_heap(buffer, error) && buffer_back_with_object(buffer, CL_MEM_USE_HOST_PTR, error);
}

static gboolean allocate_persistent(Buffer *buffer, GError **error) {
  return buffer_back_with_object(buffer, AMD_MEM_PERSISTENT, error);
}

static const char *lacks_host_only(const DeviceInfo *device) {
  return device->quirks.host_only_buffers ? NULL : "only NVIDIA's and Intel's cards have host-only buffers";
}

static const char *lacks_persistent(const DeviceInfo *device) {
  return device->quirks.has_persistent_memory ? NULL : "only AMD's PAL driver has persistent memory";
}

static const char *lacks_svm(const DeviceInfo *device) {
  return device->has_svm ? NULL : "its driver has no shared virtual memory";
}

static const MemoryKind kinds[MEMORY_COUNT] = {
    [MEMORY_HEAP] = {.residence = ON_HOST, .allocate = buffer_back_with_heap},
    [MEMORY_VENDOR_PINNED] = {.residence = ON_HOST,
                              .allocate = buffer_back_with_host_only_object,
                              .why_lacking = lacks_host_only},
    [MEMORY_ALLOC_HOST] = {.residence = ON_HOST_WITH_SHADOW, .allocate = allocate_alloc_host},
    [MEMORY_USE_HOST] = {.residence = ON_HOST_WITH_SHADOW, .allocate = allocate_use_host},
    [MEMORY_DEVICE] = {.residence = ON_DEVICE, .allocate = allocate_device},
    [MEMORY_PERSISTENT] = {.residence = ON_DEVICE, .allocate = allocate_persistent, .why_lacking = lacks_persistent},
    [MEMORY_SVM] = {.residence = ON_DEVICE, .allocate = buffer_back_with_svm, .why_lacking = lacks_svm},
};

Memory memory_for(MemoryRole role, const DeviceInfo *device) {
  Memory pinned = device->quirks.host_only_buffers ? MEMORY_VENDOR_PINNED : MEMORY_ALLOC_HOST;
  const Memory memories[] = {
      [ROLE_NOTHING] = MEMORY_UNKNOWN,
      [ROLE_HEAP] = MEMORY_HEAP,
      [ROLE_PINNED] = pinned,
      [ROLE_ALLOC_HOST] = MEMORY_ALLOC_HOST,
      [ROLE_USE_HOST] = MEMORY_USE_HOST,
      [ROLE_READABLE_HOST] = device->shares_host_memory ? MEMORY_USE_HOST : pinned,
      [ROLE_DEVICE] = MEMORY_DEVICE,
      [ROLE_PERSISTENT] = MEMORY_PERSISTENT,
      [ROLE_SVM] = MEMORY_SVM,
  };
  return memories[role];
}

const char *memory_why_lacking(Memory memory, const DeviceInfo *device) {
  return kinds[memory].why_lacking ? kinds[memory].why_lacking(device) : NULL;
}

const char *role_why_lacking(MemoryRole role, const DeviceInfo *device) {
  Memory memory = memory_for(role, device);
  if (role == ROLE_READABLE_HOST && memory_charge(memory, device, 1).device > 0)
    return "its driver copies host buffers to the card";
  return memory_why_lacking(memory, device);
}

Charge memory_charge(Memory memory, const DeviceInfo *device, guint64 bytes) {
  if (memory == MEMORY_UNKNOWN)
    return (Charge){0};
  Residence residence = kinds[memory].residence;
  gboolean keeps_shadows = !device->shares_host_memory && !device->quirks.host_buffers_stay_on_host;
  gboolean on_device = residence == ON_DEVICE || (residence == ON_HOST_WITH_SHADOW && keeps_shadows);
  return (Charge){.host = residence == ON_DEVICE ? 0 : bytes, .device = on_device ? bytes : 0};
}

Buffer *memory_allocate(Device *device, Memory memory, guint64 bytes, GError **error) {
  Charge charge = memory_charge(memory, device_get_info(device), bytes);
  g_autoptr(Buffer) buffer = buffer_reserve(device, memory, bytes, charge, error);
  return buffer && kinds[memory].allocate(buffer, error) ? g_steal_pointer(&buffer) : NULL;
}

Buffer *memory_allocate_mapped(Device *device, Memory memory, guint64 bytes, GError **error) {
  g_autoptr(Buffer) buffer = memory_allocate(device, memory, bytes, error);
  if (!buffer)
    return NULL;
  EnqueueInfo enqueue = {QUEUE_UPLOAD, "pin"};
  if (!buffer->mapped && !buffer_map(enqueue, (Region){buffer, 0}, bytes, CL_MAP_WRITE_INVALIDATE_REGION, error))
    return NULL;
  return g_steal_pointer(&buffer);
}

Buffer *memory_allocate_touched(Device *device, Memory memory, guint64 bytes, GError **error) {
  g_autoptr(Buffer) buffer = memory_allocate(device, memory, bytes, error);
  /* SVM is not lazy. */
  if (!buffer || buffer->svm)
    return g_steal_pointer(&buffer);
  CommandId touch = enqueue_zero((EnqueueInfo){QUEUE_UPLOAD, "touch"}, (Region){buffer, 0}, 1, error);
  return touch && device_wait(device, touch, error) ? g_steal_pointer(&buffer) : NULL;
}
