#include "transfer/readback.h"

enum {
  AUTO,
  READ,
  READ_PINNED,
  COPY,
  MAP,
  MAP_PINNED,
  USE_HOST_PTR
};

static const ReadbackMode modes[] = {
    [AUTO] = {.choice = {"auto", "Picks read-pinned on a card, and a map that copies nothing where memory is shared"}},
    [READ] = {.choice = {"read", "Reads into heap memory"}, .target = ROLE_DEVICE, .landing = ROLE_HEAP},
    [READ_PINNED] = {.choice = {"read-pinned", "Reads into mapped pinned memory"},
                     .target = ROLE_DEVICE,
                     .landing = ROLE_PINNED},
    [COPY] = {.choice = {"copy", "Copies into a pinned buffer, then maps it"},
              .target = ROLE_DEVICE,
              .landing = ROLE_PINNED,
              .maps = TRUE},
    [MAP] = {.choice = {"map", "Maps the device buffer"}, .target = ROLE_DEVICE, .maps = TRUE},
    [MAP_PINNED] = {.choice = {"map-pinned", "Maps an ALLOC_HOST_PTR buffer that the kernel wrote"},
                    .target = ROLE_ALLOC_HOST,
                    .maps = TRUE},
    [USE_HOST_PTR] = {.choice = {"use-host-ptr", "Maps a USE_HOST_PTR buffer that the kernel wrote"},
                      .target = ROLE_USE_HOST,
                      .maps = TRUE},
};

const Choices readback_choices = CHOICES("readback mode", modes);

struct Readback {
  const ReadbackMode *mode;
  Buffer *target, *landing;
  CommandId copy, fetch, unmap;
};

const char *readback_why_lacking(const void *mode, const DeviceInfo *device) {
  return role_why_lacking(((const ReadbackMode *)mode)->target, device);
}

const ReadbackMode *readback_resolve(const ReadbackMode *mode, const DeviceInfo *device, gboolean may_pin) {
  if (mode && mode != &modes[AUTO])
    return mode;
  if (device_info_maps_in_place(device, MEMORY_DEVICE))
    return &modes[MAP];
  if (device_info_maps_in_place(device, MEMORY_USE_HOST))
    return &modes[USE_HOST_PTR];
  return &modes[may_pin && !device->shares_host_memory ? READ_PINNED : READ];
}

Readback *readback_new(Device *device, const ReadbackMode *mode, guint64 bytes, GError **error) {
  const DeviceInfo *info = device_get_info(device);
  g_autoptr(Readback) readback = g_new0(Readback, 1);
  readback->mode = mode;
  readback->target = memory_allocate_touched(device, memory_for(mode->target, info), bytes, error);
  if (!readback->target)
    return NULL;
  if (mode->landing) {
    Memory memory = memory_for(mode->landing, info);
    readback->landing = (mode->maps ? memory_allocate_touched : memory_allocate_mapped)(device, memory, bytes, error);
    if (!readback->landing)
      return NULL;
  }
  return g_steal_pointer(&readback);
}

void readback_free(Readback *readback) {
  g_clear_pointer(&readback->target, buffer_free);
  g_clear_pointer(&readback->landing, buffer_free);
  g_free(readback);
}

Buffer *readback_get_target(Readback *readback) {
  return readback->target;
}

static Buffer *seen_by_host(Readback *readback) {
  return readback->landing ? readback->landing : readback->target;
}

/* A map moves nothing unless the card holds a copy of the buffer. */
static Traffic fetch_traffic(const Readback *readback) {
  const Buffer *target = readback->target;
  gboolean on_card = !device_get_info(target->device)->shares_host_memory && target->charge.device > 0;
  return readback->landing || on_card ? TRAFFIC_DOWNLOAD : TRAFFIC_NONE;
}

static CommandId enqueue_fetch(Readback *readback, guint64 bytes, CommandId after, GError **error) {
  EnqueueInfo enqueue = {QUEUE_READBACK, "results", fetch_traffic(readback), {after, readback->unmap}};
  Region target = {readback->target, 0};
  if (!readback->mode->maps)
    return enqueue_read(enqueue, buffer_host_side(readback->landing, 0), target, bytes, error);
  if (readback->landing) {
    readback->copy = enqueue_copy(enqueue, (Region){readback->landing, 0}, target, bytes, error);
    if (!readback->copy)
      return 0;
    enqueue = (EnqueueInfo){QUEUE_READBACK, "results"};
  }
  return enqueue_map(enqueue, (Region){seen_by_host(readback), 0}, bytes, CL_MAP_READ, error);
}

gboolean readback_start(Readback *readback, guint64 bytes, CommandId after, GError **error) {
  if (!readback_end(readback, error))
    return FALSE;
  readback->fetch = enqueue_fetch(readback, bytes, after, error);
  return readback->fetch && device_flush(readback->target->device, QUEUE_READBACK, error);
}

const void *readback_wait(Readback *readback, GError **error) {
  Device *device = readback->target->device;
  /* NVIDIA's driver completes a map of host-only memory without waiting for the copy before it in the queue. */
  gboolean arrived = device_wait(device, readback->copy, error) && device_wait(device, readback->fetch, error);
  return arrived ? seen_by_host(readback)->mapped : NULL;
}

gboolean readback_end(Readback *readback, GError **error) {
  if (!readback->mode->maps || !seen_by_host(readback)->mapped)
    return TRUE;
  /* Not on the readback queue, where it would stand behind fetches that wait for later kernels. */
  EnqueueInfo enqueue = {QUEUE_COMPUTE, "results", .after = {readback->fetch}};
  readback->unmap = enqueue_unmap(enqueue, seen_by_host(readback), error);
  return readback->unmap != 0;
}
