#include "bench/link.h"

#include "bench/pattern.h"
#include "support/units.h"
#include "trace/pcie.h"

#include <string.h>

#define FIRST_BYTES (256 * KIB)
#define MAX_BYTES (64 * MIB)
/* A transfer of this size or length is not slowed by a command's own cost. */
#define AMPLE_BYTES (16 * MIB)
#define AMPLE_SECONDS 0.015
#define MAX_HOST_DELAY 4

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
  EnqueueInfo enqueue = {trip->downloads ? QUEUE_READBACK : QUEUE_UPLOAD, .stamps = stamps};
  lap_start(lap);
  CommandId moved = trip->downloads ? enqueue_read(enqueue, host, region, trip->bytes, error)
                                    : enqueue_write(enqueue, region, host, trip->bytes, error);
  gboolean done = moved && device_finish(trip->remote->device, error);
  lap_stop(lap);
  /* A busy host wakes late, which is no fault of the link. Stamps far from the host's time are not believed. */
  double on_device = (double)(stamps[STAMP_END] - stamps[STAMP_START]) / NS_PER_SECOND;
  if (on_device < lap->seconds && on_device > lap->seconds / MAX_HOST_DELAY)
    lap->seconds = on_device;
  return done;
}

/* The bytes go there and back, so that checking them needs no kernel to be built. */
static gboolean time_round_trip(BenchRunner *runner, guint64 bytes, LinkRate *rate, GError **error) {
  g_autoptr(Buffer) pinned =
      memory_allocate_mapped(runner->device, memory_for(ROLE_PINNED, runner->info), bytes, error);
  g_autoptr(Buffer) remote = pinned ? memory_allocate_touched(runner->device, MEMORY_DEVICE, bytes, error) : NULL;
  if (!remote)
    return FALSE;
  Pattern pattern = pattern_new(runner, "pinned", bytes);
  pattern_write(pattern, pinned->mapped);
  BenchResult up, down;
  if (!runner_time(runner, run_trip, &(Trip){pinned, remote, bytes, FALSE}, &up, error))
    return FALSE;
  runner->report->pcie = device_read_link(runner->device, pinned->mapped);
  memset(pinned->mapped, 0, bytes);
  if (!runner_time(runner, run_trip, &(Trip){pinned, remote, bytes, TRUE}, &down, error) ||
      !pattern_check(runner, pattern, pinned->mapped, error))
    return FALSE;
  /* It is a ceiling, and a busy machine only ever adds time. */
  *rate = (LinkRate){(double)bytes / up.best_seconds, (double)bytes / down.best_seconds};
  return TRUE;
}

gboolean link_measure(BenchRunner *runner, GError **error) {
  LinkRate *rate = &runner->report->link;
  if (rate->upload > 0)
    return TRUE;
  guint64 most = runner_fit(runner, MAX_BYTES);
  for (guint64 bytes = MIN(FIRST_BYTES, most);; bytes = MIN(4 * bytes, most)) {
    GError *cause = NULL;
    if (!time_round_trip(runner, bytes, rate, &cause)) {
      if (rate->upload > 0)
        return runner_skip(runner, NULL, cause, error);
      g_propagate_error(error, cause);
      return FALSE;
    }
    gboolean slow = (double)bytes / MAX(rate->upload, rate->download) >= AMPLE_SECONDS;
    if (slow || bytes >= AMPLE_BYTES)
      link_rate_store(runner->info->name, runner->info->driver, *rate);
    if (slow || bytes == most)
      return TRUE;
  }
}

gboolean bench_get_link_rate(const DeviceInfo *device, LinkRate *rate, GCancellable *cancellable, GError **error) {
  if (link_rate_load(device->name, device->driver, rate))
    return TRUE;
  g_autoptr(BenchRunner) runner = runner_open(device, &(BenchSpec){.runs = 3}, NULL, cancellable, error);
  if (!runner || !link_measure(runner, error))
    return FALSE;
  *rate = runner->report->link;
  return TRUE;
}

DeviceLink bench_read_pcie(const DeviceInfo *device, GCancellable *cancellable) {
  LinkReadings idle = {.link = device->link};
  pcie_take_reading(&idle, NULL);
  if (!link_is_narrow(&idle.link))
    return idle.link;
  g_autoptr(BenchRunner) runner = runner_open(device, &(BenchSpec){.runs = 3}, NULL, cancellable, NULL);
  g_autoptr(GError) error = NULL;
  DeviceLink link = runner && link_measure(runner, &error) ? runner->report->pcie : device->link;
  /* Where this process's memory happened to be says nothing of the card. */
  link.memory_node = 0;
  return link;
}
