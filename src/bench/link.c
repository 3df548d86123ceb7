#include "bench/link.h"

#include "bench/pattern.h"
#include "support/units.h"

#include <string.h>

#define FIRST_BYTES (256 * KIB)
#define MOST_BYTES (64 * MIB)
/* A transfer of this size or length is not slowed by a command's own cost. */
#define AMPLE_BYTES (16 * MIB)
#define AMPLE_SECONDS 0.015
#define MOST_HOST_DELAY 4

typedef struct {
  Buffer *pinned, *remote;
  guint64 bytes;
  gboolean downloads;
} Trip;

static gboolean run_trip(gpointer data, Lap *lap, GError **error) {
  const Trip *trip = data;
  HostSide host = buffer_host_side(trip->pinned, 0);
  Region region = {trip->remote, 0};
  guint64 stamps[STAMP_COUNT] = {0};
  Order order = {trip->downloads ? QUEUE_READBACK : QUEUE_UPLOAD, .stamps = stamps};
  lap_start(lap);
  CommandId moved = trip->downloads ? enqueue_read(order, host, region, trip->bytes, error)
                                    : enqueue_write(order, region, host, trip->bytes, error);
  gboolean done = moved && device_finish(trip->remote->device, error);
  lap_stop(lap);
  /* A busy host wakes late, which is no fault of the link. Stamps far from the host's time are not believed. */
  double on_device = (double)(stamps[STAMP_END] - stamps[STAMP_START]) / NS_PER_SECOND;
  if (on_device < lap->seconds && on_device > lap->seconds / MOST_HOST_DELAY)
    lap->seconds = on_device;
  return done;
}

/* The bytes go there and back, so that checking them needs no kernel to be built. */
static gboolean time_round_trip(Meter *meter, guint64 bytes, LinkRate *rate, GError **error) {
  g_autoptr(Buffer) pinned = memory_allocate_mapped(meter->device, memory_for(NEED_PINNED, meter->info), bytes, error);
  g_autoptr(Buffer) remote = pinned ? memory_allocate_touched(meter->device, MEMORY_DEVICE, bytes, error) : NULL;
  if (!remote)
    return FALSE;
  Pattern pattern = pattern_new(meter, "pinned", bytes);
  pattern_write(pattern, pinned->mapped);
  BenchResult up, down;
  if (!meter_time(meter, run_trip, &(Trip){pinned, remote, bytes, FALSE}, &up, error))
    return FALSE;
  memset(pinned->mapped, 0, bytes);
  if (!meter_time(meter, run_trip, &(Trip){pinned, remote, bytes, TRUE}, &down, error) ||
      !pattern_check(meter, pattern, pinned->mapped, error))
    return FALSE;
  /* It is a ceiling, and a busy machine only ever adds time. */
  *rate = (LinkRate){(double)bytes / up.best_seconds, (double)bytes / down.best_seconds};
  return TRUE;
}

gboolean link_measure(Meter *meter, GError **error) {
  LinkRate *rate = &meter->report->link;
  if (rate->upload > 0)
    return TRUE;
  guint64 most = meter_fit(meter, MOST_BYTES);
  for (guint64 bytes = MIN(FIRST_BYTES, most);; bytes = MIN(4 * bytes, most)) {
    GError *cause = NULL;
    if (!time_round_trip(meter, bytes, rate, &cause)) {
      if (rate->upload > 0)
        return meter_skip(meter, NULL, cause, error);
      g_propagate_error(error, cause);
      return FALSE;
    }
    gboolean slow = (double)bytes / MAX(rate->upload, rate->download) >= AMPLE_SECONDS;
    if (slow || bytes >= AMPLE_BYTES)
      link_rate_store(meter->info->name, meter->info->driver, *rate);
    if (slow || bytes == most)
      return TRUE;
  }
}

gboolean bench_get_link_rate(const DeviceInfo *device, LinkRate *rate, GCancellable *cancellable, GError **error) {
  if (link_rate_load(device->name, device->driver, rate))
    return TRUE;
  g_autoptr(Meter) meter = meter_open(device, &(BenchSpec){.runs = 3}, NULL, cancellable, error);
  if (!meter || !link_measure(meter, error))
    return FALSE;
  *rate = meter->report->link;
  return TRUE;
}
