#include "transfer/measure-facts.h"

#include "device/facts.h"
#include "support/units.h"
#include "transfer/memory.h"

#include <string.h>

#define SMALL_BYTES (4 * KIB)
/* A busy machine only adds time, so the best of several rounds counts. One fast round proves that memory is direct or
 * pinned, whereas the opposite needs all the rounds to be slow. */
#define LEAST_ROUNDS 3
#define MOST_ROUNDS 16
/* A write from pinned memory must be so many times as fast as one from heap to be worth the trouble. */
#define LEAST_PINNING_GAIN 1.15
/* A gain as large as this needs no more rounds. */
#define PLAIN_PINNING_GAIN 2

/* Waits for a command that was enqueued at `began`, and lowers `best` to the time that it took. */
static gboolean finish_timed(Device *device, CommandId command, gint64 began, gint64 *best) {
  if (!command || !device_wait(device, command, NULL))
    return FALSE;
  gint64 taken = clock_now() - began;
  *best = MIN(*best, taken);
  return TRUE;
}

static Buffer *new_filled_buffer(Device *device, Memory memory) {
  g_autoptr(Buffer) buffer = memory_allocate(device, memory, FACTS_BYTES, NULL);
  CommandId fill = buffer ? enqueue_zero((EnqueueInfo){QUEUE_UPLOAD}, (Region){buffer, 0}, FACTS_BYTES, NULL) : 0;
  return fill && device_wait(device, fill, NULL) ? g_steal_pointer(&buffer) : NULL;
}

/* The host's clock is used, since some drivers show such a copy in no event. */
static gboolean time_map(Buffer *buffer, guint64 bytes, gint64 *best) {
  EnqueueInfo enqueue = {QUEUE_UPLOAD};
  gint64 began = clock_now();
  if (!buffer_map(enqueue, (Region){buffer, 0}, bytes, CL_MAP_READ | CL_MAP_WRITE, NULL))
    return FALSE;
  return finish_timed(buffer->device, enqueue_unmap(enqueue, buffer, NULL), began, best);
}

static gboolean time_copy(Buffer *to, Buffer *from, gint64 *best) {
  gint64 began = clock_now();
  CommandId copy = enqueue_copy((EnqueueInfo){QUEUE_UPLOAD}, (Region){to, 0}, (Region){from, 0}, FACTS_BYTES, NULL);
  return finish_timed(to->device, copy, began, best);
}

static gboolean time_write(Buffer *to, const Buffer *from, gint64 *best) {
  gint64 began = clock_now();
  CommandId write =
      enqueue_write((EnqueueInfo){QUEUE_UPLOAD}, (Region){to, 0}, buffer_host_side(from, 0), FACTS_BYTES, NULL);
  return finish_timed(to->device, write, began, best);
}

/* A map and unmap that copy move the bytes twice, so half the time of one copy lies far from both cases. */
static gboolean measure_maps(Buffer *plain, Memory memory, gint64 *copy_time, gboolean *copies) {
  g_autoptr(Buffer) buffer = new_filled_buffer(plain->device, memory);
  if (!buffer)
    return FALSE;
  gint64 small = G_MAXINT64, large = G_MAXINT64;
  *copies = TRUE;
  for (guint round = 0; round < LEAST_ROUNDS || (*copies && round < MOST_ROUNDS); round++) {
    if (memory == MEMORY_DEVICE && !time_copy(buffer, plain, copy_time))
      return FALSE;
    if (!time_map(buffer, SMALL_BYTES, &small) || !time_map(buffer, FACTS_BYTES, &large))
      return FALSE;
    /* Where even the small maps were held up, their time is no excuse for the large ones. */
    *copies = large - MIN(small, *copy_time) > *copy_time / 2;
  }
  return TRUE;
}

static MemoryFacts measure_shared_memory(Buffer *plain) {
  /* Plain buffers come first, since they also give the time of a copy. */
  static const struct {
    Memory memory;
    MemoryFacts fact;
  } kinds[] = {{MEMORY_DEVICE, FACT_DEVICE_MAPS_COPY},
               {MEMORY_ALLOC_HOST, FACT_ALLOC_HOST_MAPS_COPY},
               {MEMORY_USE_HOST, FACT_USE_HOST_MAPS_COPY}};
  MemoryFacts facts = FACTS_MEASURED;
  gint64 copy_time = G_MAXINT64;
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    gboolean copies = FALSE;
    if (!measure_maps(plain, kinds[i].memory, &copy_time, &copies))
      return 0;
    facts |= copies ? kinds[i].fact : 0;
  }
  return facts;
}

static MemoryFacts measure_card(Buffer *plain) {
  Device *device = plain->device;
  g_autoptr(Buffer) heap = memory_allocate(device, MEMORY_HEAP, FACTS_BYTES, NULL);
  g_autoptr(Buffer) pinned =
      memory_allocate_mapped(device, memory_for(ROLE_PINNED, device_get_info(device)), FACTS_BYTES, NULL);
  if (!heap || !pinned)
    return 0;
  memset(heap->mapped, 1, FACTS_BYTES);
  memset(pinned->mapped, 1, FACTS_BYTES);
  gint64 from_heap = G_MAXINT64, from_pinned = G_MAXINT64;
  double gain = 0;
  for (guint round = 0; round < LEAST_ROUNDS || (gain < PLAIN_PINNING_GAIN && round < MOST_ROUNDS); round++) {
    if (!time_write(plain, heap, &from_heap) || !time_write(plain, pinned, &from_pinned))
      return 0;
    gain = (double)from_heap / (double)from_pinned;
  }
  return FACTS_MEASURED | (gain > LEAST_PINNING_GAIN ? 0 : FACT_PINNING_GAINS_NOTHING);
}

/* The device is opened apart, so that nothing of this shows in a run's trace or its budget. */
static MemoryFacts measure(const DeviceInfo *info) {
  guint64 free_bytes = 0;
  /* A full card of ROCm's would give host memory, and that would be measured. */
  if (!info->shares_host_memory && device_info_ask_free_memory(info, &free_bytes) && free_bytes < 2 * FACTS_BYTES)
    return 0;
  g_autoptr(Device) device = device_open(info, NULL, NULL);
  g_autoptr(Buffer) plain = device ? new_filled_buffer(device, MEMORY_DEVICE) : NULL;
  if (!plain)
    return 0;
  return info->shares_host_memory ? measure_shared_memory(plain) : measure_card(plain);
}

void facts_learn_afresh(DeviceInfo *info) {
  if (info->quirks.pinning_is_known_to_pay && !info->shares_host_memory)
    return;
  MemoryFacts measured = g_getenv(FACTS_VARIABLE) ? 0 : measure(info);
  if (measured)
    facts_store(info->name, info->driver, measured);
  info->link.facts = measured ? measured : facts_load(info->name, info->driver);
}

void facts_learn(DeviceInfo *info) {
  info->link.facts = facts_load(info->name, info->driver);
  if (!info->link.facts)
    facts_learn_afresh(info);
}
