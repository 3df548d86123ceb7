#include "bench/method.h"

#include "bench/pattern.h"
#include "support/units.h"

typedef enum {
  STEP_MAP,
  STEP_UNMAP,
  STEP_MOVE,
  STEP_COUNT
} Step;

/* One direction of a way. */
typedef struct {
  BenchRunner *runner;
  const TransferMethod *method;
  gboolean uploads;
  Buffer *near, *far; /* what the host touches, and the device buffer if that is another */
  Buffer *heap;       /* which `near` wraps, if it is offset */
  Pattern pattern;
  guint64 stamps[STEP_COUNT][STAMP_COUNT];
} Leg;

typedef struct {
  Leg legs[2];
  guint leg_count;
  guint64 count;
} Journey;

static void journey_clear(Journey *journey) {
  for (guint i = 0; i < journey->leg_count; i++) {
    g_clear_pointer(&journey->legs[i].far, buffer_free);
    g_clear_pointer(&journey->legs[i].near, buffer_free);
    g_clear_pointer(&journey->legs[i].heap, buffer_free);
  }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journey, journey_clear)

Buffer *method_wrap_heap(const Buffer *heap, guint64 offset, guint64 bytes, GError **error) {
  Charge charge = {.device = memory_charge(MEMORY_USE_HOST, device_get_info(heap->device), bytes).device};
  g_autoptr(Buffer) buffer = buffer_reserve(heap->device, MEMORY_USE_HOST, bytes, charge, error);
  return buffer && buffer_back_with_borrowed(buffer, heap->heap + offset, error) ? g_steal_pointer(&buffer) : NULL;
}

static EnqueueInfo order_of(Leg *leg, Step step) {
  return (EnqueueInfo){leg->uploads ? QUEUE_UPLOAD : QUEUE_READBACK, .stamps = leg->stamps[step]};
}

static HostSide host_side(const Leg *leg) {
  return buffer_host_side(leg->near, leg->near->memory == MEMORY_HEAP ? leg->method->offset : 0);
}

/* The buffer that kernels use. */
static Buffer *device_side(const Leg *leg) {
  return leg->far ? leg->far : leg->near;
}

static gboolean allocate(Leg *leg, GError **error) {
  const TransferMethod *method = leg->method;
  Device *device = leg->runner->device;
  Memory memory = memory_for(method->role, leg->runner->info);
  guint64 bytes = leg->pattern.bytes, padded = bytes + (method->offset ? PAGE_BYTES : 0);
  if (memory == MEMORY_USE_HOST && method->offset) {
    leg->heap = memory_allocate(device, MEMORY_HEAP, padded, error);
    leg->near = leg->heap ? method_wrap_heap(leg->heap, method->offset, bytes, error) : NULL;
  } else {
    leg->near = (method->move == MOVE_HOST_POINTER ? memory_allocate_mapped : memory_allocate_touched)(device, memory,
                                                                                                       padded, error);
  }
  if (!leg->near || (method->move != MOVE_HOST_POINTER && method->move != MOVE_COPY))
    return leg->near != NULL;
  leg->far = memory_allocate_touched(device, MEMORY_DEVICE, bytes, error);
  return leg->far != NULL;
}

static gboolean map_near(Leg *leg, cl_map_flags flags, GError **error) {
  return buffer_map(order_of(leg, STEP_MAP), (Region){leg->near, 0}, leg->pattern.bytes, flags, error);
}

static gboolean unmap_near(Leg *leg, GError **error) {
  return enqueue_unmap(order_of(leg, STEP_UNMAP), leg->near, error) != 0;
}

/* Gives the source new bytes, so that a driver cannot skip a copy of what it has already. */
static gboolean renew_source(Leg *leg, GError **error) {
  leg->pattern = pattern_new(leg->runner, leg->method->name, leg->pattern.bytes);
  if (!leg->uploads)
    return pattern_enqueue_write(leg->runner, leg->pattern, device_side(leg), error) &&
           device_finish(leg->runner->device, error);
  pattern_write(leg->pattern, host_side(leg).address);
  return TRUE;
}

static gboolean prepare(Leg *leg, GError **error) {
  if (!allocate(leg, error))
    return FALSE;
  if (leg->method->maps)
    return TRUE;
  if (leg->method->move == MOVE_HOST_POINTER)
    return renew_source(leg, error);
  return map_near(leg, CL_MAP_WRITE_INVALIDATE_REGION, error) && renew_source(leg, error) && unmap_near(leg, error);
}

static CommandId enqueue_move(Leg *leg, GError **error) {
  EnqueueInfo enqueue = order_of(leg, STEP_MOVE);
  Region near = {leg->near, 0}, far = {leg->far, 0};
  guint64 bytes = leg->pattern.bytes;
  if (leg->method->move == MOVE_KERNEL)
    return pattern_enqueue_check(leg->runner, leg->pattern, leg->near, enqueue, error);
  if (leg->method->move == MOVE_COPY)
    return enqueue_copy(enqueue, leg->uploads ? far : near, leg->uploads ? near : far, bytes, error);
  return leg->uploads ? enqueue_write(enqueue, far, host_side(leg), bytes, error)
                      : enqueue_read(enqueue, host_side(leg), far, bytes, error);
}

static gboolean upload_by_map(Leg *leg, Lap *lap, GError **error) {
  if (!map_near(leg, leg->method->maps, error))
    return FALSE;
  /* Filling persistent memory for a kernel is itself the transfer. */
  gboolean pauses = leg->near->memory != MEMORY_PERSISTENT || leg->method->move != MOVE_KERNEL;
  if (pauses)
    lap_stop(lap);
  renew_source(leg, NULL);
  if (pauses)
    lap_start(lap);
  return unmap_near(leg, error) && (leg->method->move == MOVE_NOTHING || enqueue_move(leg, error));
}

/* On NVIDIA, the map of a host-only buffer completes before the commands ahead of it, so the copy is waited for too. */
static gboolean fetch(Leg *leg, GError **error) {
  Device *device = leg->runner->device;
  CommandId copy = leg->far ? enqueue_move(leg, error) : 0;
  if (leg->far && !copy)
    return FALSE;
  CommandId map =
      enqueue_map(order_of(leg, STEP_MAP), (Region){leg->near, 0}, leg->pattern.bytes, leg->method->maps, error);
  return map && device_wait(device, copy, error) && device_wait(device, map, error);
}

static gboolean download_by_map(Leg *leg, Lap *lap, GError **error) {
  lap_stop(lap);
  if (!renew_source(leg, error))
    return FALSE;
  lap_start(lap);
  if (!fetch(leg, error))
    return FALSE;
  lap_stop(lap);
  if (!pattern_check(leg->runner, leg->pattern, leg->near->mapped, error))
    return FALSE;
  lap_start(lap);
  return unmap_near(leg, error);
}

static gboolean transfer(Leg *leg, Lap *lap, GError **error) {
  if (!leg->method->maps)
    return enqueue_move(leg, error) != 0;
  /* The transfer before this one must not go on while the clock is stopped. */
  return device_finish(leg->runner->device, error) && (leg->uploads ? upload_by_map : download_by_map)(leg, lap, error);
}

static double seconds_after_queued(const guint64 *stamps, Stamp stamp) {
  return (double)(gint64)(stamps[stamp] - stamps[STAMP_QUEUED]) / NS_PER_SECOND;
}

static BenchStamps longest_command(const Leg *leg, double in_calls) {
  const TransferMethod *method = leg->method;
  const char *moves[] = {NULL, leg->uploads ? "write" : "read", "copy", "kernel"};
  /* A map that invalidates has nothing to move. */
  const char *names[STEP_COUNT] = {method->maps & (CL_MAP_READ | CL_MAP_WRITE) ? "map" : NULL,
                                   method->maps ? "unmap" : NULL, moves[method->move]};
  BenchStamps longest = {0};
  for (Step step = 0; step < STEP_COUNT; step++) {
    const guint64 *stamps = leg->stamps[step];
    BenchStamps each = {names[step], seconds_after_queued(stamps, STAMP_SUBMIT),
                        seconds_after_queued(stamps, STAMP_START), seconds_after_queued(stamps, STAMP_END), in_calls};
    /* A driver may leave some stamps at zero where a command had nothing to do. */
    gboolean stamped = stamps[STAMP_QUEUED] && stamps[STAMP_SUBMIT] && stamps[STAMP_START] && stamps[STAMP_END];
    if (each.command && stamped && (!longest.command || each.end - each.start > longest.end - longest.start))
      longest = each;
  }
  return longest;
}

static gboolean run_journey(gpointer data, Lap *lap, GError **error) {
  Journey *journey = data;
  BenchRunner *runner = journey->legs[0].runner;
  lap_start(lap);
  for (guint64 i = 0; i < journey->count * journey->leg_count; i++) {
    if (g_cancellable_set_error_if_cancelled(runner->cancellable, error) ||
        !transfer(&journey->legs[i % journey->leg_count], lap, error))
      return FALSE;
  }
  double in_calls = lap->seconds + seconds_since(lap->started);
  /* The queues are finished in turn, and the download must not wait for its turn to start. */
  if ((journey->leg_count > 1 && !device_flush(runner->device, QUEUE_READBACK, error)) ||
      !device_finish(runner->device, error))
    return FALSE;
  lap_stop(lap);
  lap->stamps = longest_command(&journey->legs[0], in_calls);
  return TRUE;
}

static gboolean check_arrival(Leg *leg, GError **error) {
  if (leg->uploads)
    return pattern_check_on_device(leg->runner, leg->pattern, device_side(leg), error);
  if (leg->method->maps)
    return TRUE;
  return pattern_check(leg->runner, leg->pattern, host_side(leg).address, error);
}

gboolean method_time(BenchRunner *runner, const TransferMethod *method, BenchResult *result, GError **error) {
  result->method = method->name;
  result->direction = method->direction;
  g_auto(Journey) journey = {.leg_count = method->direction == BENCH_BOTH ? 2 : 1, .count = result->count};
  for (guint i = 0; i < journey.leg_count; i++) {
    gboolean uploads = i == 0 && method->direction != BENCH_DOWNLOAD;
    journey.legs[i] = (Leg){runner, method, uploads, .pattern.bytes = result->bytes};
    if (!prepare(&journey.legs[i], error))
      return FALSE;
  }
  result->count *= journey.leg_count;
  gboolean sound = runner_time(runner, run_journey, &journey, result, error);
  for (guint i = 0; i < journey.leg_count && sound; i++)
    sound = check_arrival(&journey.legs[i], error);
  return sound;
}
