#include "bench/bench.h"

#include "bench/suites/suites.h"
#include "support/error.h"
#include "support/units.h"
#include "transfer/measure-facts.h"

static gboolean (*const suites[BENCH_SUITE_COUNT])(BenchRunner *runner, GError **error) = {
    [BENCH_LINK] = suite_link,     [BENCH_READBACK] = suite_readback, [BENCH_UPDATES] = suite_updates,
    [BENCH_MEMORY] = suite_memory, [BENCH_MATCH] = suite_match,
};

static gboolean is_wanted(const BenchSpec *spec, BenchSuite suite) {
  return spec->suites == 0 || (spec->suites >> suite & 1) != 0;
}

/* A transfer needs its bytes twice, and may need both on one side. */
static gboolean check_size(const BenchRunner *runner, GError **error) {
  const BenchSpec *spec = &runner->spec;
  gboolean multiplies = is_wanted(spec, BENCH_UPDATES) && spec->count > 1;
  guint64 count = multiplies ? spec->count : 1;
  const char *subject = multiplies ? "--size times --count" : "--size";
  if (spec->size > runner->info->largest_buffer / count)
    return fail(error, RIFFLE_ERROR_USAGE, "%s is more than the %s that one buffer on %s can hold", subject,
                size_text(runner->info->largest_buffer).text, runner->info->name);
  gboolean host = runner->limit.host < runner->limit.device;
  guint64 limit = host ? runner->limit.host : runner->limit.device;
  if (spec->size > limit / 2 / count)
    return fail(error, RIFFLE_ERROR_USAGE, "%s is more than half of the %s of %s memory; lower it or raise --%s-memory",
                subject, size_text(limit).text, host ? "host" : "device", host ? "host" : "device");
  return TRUE;
}

static gboolean run_suite(BenchRunner *runner, BenchSuite suite, GError **error) {
  BenchReport *report = runner->report;
  guint results_before = report->results->len;
  runner->suite = suite;
  gboolean ran = suites[suite](runner, error);
  progress_start(runner->hooks.progress, NULL, 0);
  if (!ran)
    return FALSE;
  if (report->results->len == results_before)
    return fail(error, RIFFLE_ERROR_MEMORY, "nothing of %s could be measured: %s",
                bench_choice(&bench_suite_choices, suite)->name, runner->last_skip->message);
  if (runner->hooks.on_suite)
    runner->hooks.on_suite(report, suite, runner->hooks.data);
  return TRUE;
}

BenchReport *bench_run(const DeviceInfo *device, const BenchSpec *spec, const BenchHooks *hooks,
                       GCancellable *cancellable, GError **error) {
  DeviceInfo measured = *device;
  facts_learn_afresh(&measured);
  g_autoptr(BenchRunner) runner = runner_open(&measured, spec, hooks, cancellable, error);
  if (!runner || !check_size(runner, error))
    return NULL;
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    if (is_wanted(spec, suite) && !run_suite(runner, suite, error))
      return NULL;
  }
  return g_steal_pointer(&runner->report);
}
