#include "bench/bench.h"

#include "bench/suites.h"
#include "support/error.h"
#include "support/units.h"

static gboolean (*const suites[BENCH_SUITE_COUNT])(Meter *meter, GError **error) = {
    [BENCH_LINK] = suite_link,     [BENCH_READBACK] = suite_readback, [BENCH_UPDATES] = suite_updates,
    [BENCH_MEMORY] = suite_memory, [BENCH_MATCH] = suite_match,
};

static gboolean is_wanted(const BenchSpec *spec, BenchSuite suite) {
  return spec->suites == 0 || (spec->suites >> suite & 1) != 0;
}

/* A transfer needs its bytes twice, and may need both on one side. */
static gboolean check_size(const Meter *meter, GError **error) {
  const BenchSpec *spec = &meter->spec;
  gboolean multiplies = is_wanted(spec, BENCH_UPDATES) && spec->count > 1;
  guint64 count = multiplies ? spec->count : 1;
  const char *subject = multiplies ? "--size times --count" : "--size";
  if (spec->size > meter->info->largest_buffer / count)
    return fail(error, RIFFLE_ERROR_USAGE, "%s is more than the %s that one buffer on %s can hold", subject,
                size_text(meter->info->largest_buffer).text, meter->info->name);
  gboolean host = meter->limit.host < meter->limit.device;
  guint64 limit = host ? meter->limit.host : meter->limit.device;
  if (spec->size > limit / 2 / count)
    return fail(error, RIFFLE_ERROR_USAGE, "%s is more than half of the %s of %s memory; lower it or raise --%s-memory",
                subject, size_text(limit).text, host ? "host" : "device", host ? "host" : "device");
  return TRUE;
}

static gboolean run_suite(Meter *meter, BenchSuite suite, GError **error) {
  BenchReport *report = meter->report;
  guint results_before = report->results->len;
  meter->suite = suite;
  gboolean ran = suites[suite](meter, error);
  progress_start(meter->hooks.progress, NULL, 0);
  if (!ran)
    return FALSE;
  if (report->results->len == results_before)
    return fail(error, RIFFLE_ERROR_MEMORY, "nothing of %s could be measured: %s",
                bench_choice(&bench_suite_choices, suite)->name, meter->last_skip->message);
  if (meter->hooks.on_suite)
    meter->hooks.on_suite(report, suite, meter->hooks.data);
  return TRUE;
}

BenchReport *bench_run(const DeviceInfo *device, const BenchSpec *spec, const BenchHooks *hooks,
                       GCancellable *cancellable, GError **error) {
  g_autoptr(Meter) meter = meter_open(device, spec, hooks, cancellable, error);
  if (!meter || !check_size(meter, error))
    return NULL;
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    if (is_wanted(spec, suite) && !run_suite(meter, suite, error))
      return NULL;
  }
  return g_steal_pointer(&meter->report);
}
