#include "bench/runner.h"

#include "support/error.h"
#include "support/units.h"

#include <string.h>

#define MIN_BUDGET (16 * MIB)
#define FLAG_BYTES sizeof(guint32)
#define USUAL_MAX_RUNS 25

static gboolean check_budget(const char *side, guint64 limit, GError **error) {
  if (limit >= MIN_BUDGET)
    return TRUE;
  return fail(error, RIFFLE_ERROR_USAGE, "%s of %s memory is too little to measure with; give --%s-memory %s or more",
              size_text(limit).text, side, side, size_argument(MIN_BUDGET).text);
}

BenchRunner *runner_open(const DeviceInfo *info, const BenchSpec *spec, const BenchHooks *hooks,
                         GCancellable *cancellable, GError **error) {
  /* What ROCm gave beyond its free memory would lie on the host, and be measured as the card's. */
  guint64 free_bytes = info->memory_bytes;
  if (!info->shares_host_memory)
    device_info_ask_free_memory(info, &free_bytes);
  Charge limit = {spec->host_memory ? MIN(spec->host_memory, host_memory_bytes()) : host_memory_bytes() / 2,
                  spec->device_memory ? MIN(spec->device_memory, info->memory_bytes) : free_bytes / 2};
  if (!check_budget("host", limit.host, error) || !check_budget("device", limit.device, error))
    return NULL;
  Device *device = device_open(info, NULL, error);
  if (!device)
    return NULL;
  device_get_budget(device)->limit = limit;
  g_autoptr(BenchRunner) runner = g_new(BenchRunner, 1);
  *runner = (BenchRunner){
      *spec, hooks ? *hooks : (BenchHooks){0}, cancellable, device, device_get_info(device), limit, bench_report_new()};
  runner->report->device = info->name;
  runner->report->driver = info->driver;
  runner->report->shares_host_memory = info->shares_host_memory;
  runner->wrong = memory_allocate(device, MEMORY_DEVICE, FLAG_BYTES, error);
  if (!runner->wrong || !enqueue_zero((EnqueueInfo){QUEUE_COMPUTE}, (Region){runner->wrong, 0}, FLAG_BYTES, error) ||
      !device_finish(device, error))
    return NULL;
  return g_steal_pointer(&runner);
}

void runner_close(BenchRunner *runner) {
  g_clear_pointer(&runner->wrong, buffer_free);
  device_close(runner->device);
  g_clear_pointer(&runner->report, bench_report_free);
  g_clear_error(&runner->last_skip);
  g_free(runner);
}

guint64 runner_fit(const BenchRunner *runner, guint64 most) {
  guint64 room = MIN(runner->limit.host, runner->limit.device - FLAG_BYTES) / 4;
  return (guint64)1 << (g_bit_storage(MIN(MIN(room, runner->info->largest_buffer), most)) - 1);
}

guint64 runner_pick_size(const BenchRunner *runner, guint64 usual) {
  return runner->spec.size ? MAX(runner->spec.size, MIB) : runner_fit(runner, usual);
}

void lap_start(Lap *lap) {
  lap->started = clock_now();
}

void lap_stop(Lap *lap) {
  lap->seconds += seconds_since(lap->started);
}

static int compare_laps(gconstpointer a, gconstpointer b) {
  const Lap *first = a, *second = b;
  return (first->seconds > second->seconds) - (first->seconds < second->seconds);
}

static gboolean wants_another(const BenchSpec *spec, guint runs, double elapsed) {
  if (spec->runs)
    return runs < spec->runs;
  return runs < (spec->quick ? 3 : 5) || (runs < USUAL_MAX_RUNS && elapsed < (spec->quick ? 0.01 : 0.1));
}

gboolean runner_time(BenchRunner *runner, LapFunc func, gpointer data, BenchResult *result, GError **error) {
  if (g_cancellable_set_error_if_cancelled(runner->cancellable, error) || !func(data, &(Lap){0}, error))
    return FALSE;
  g_autoptr(GArray) laps = g_array_new(FALSE, FALSE, sizeof(Lap));
  for (gint64 begin = clock_now(); wants_another(&runner->spec, laps->len, seconds_since(begin));) {
    Lap lap = {0};
    if (g_cancellable_set_error_if_cancelled(runner->cancellable, error) || !func(data, &lap, error))
      return FALSE;
    g_array_append_val(laps, lap);
  }
  g_array_sort(laps, compare_laps);
  const Lap *sorted = (const Lap *)laps->data;
  guint runs = laps->len;
  result->runs = runs;
  result->best_seconds = sorted[0].seconds;
  result->median_seconds = (sorted[(runs - 1) / 2].seconds + sorted[runs / 2].seconds) / 2;
  result->spread_seconds = sorted[runs - 1 - runs / 4].seconds - sorted[runs / 4].seconds;
  result->stamps = sorted[(runs - 1) / 2].stamps;
  return TRUE;
}

void runner_add(BenchRunner *runner, BenchResult result) {
  result.suite = runner->suite;
  g_array_append_val(runner->report->results, result);
  if (runner->hooks.on_result)
    runner->hooks.on_result(&result, runner->hooks.data);
}

void runner_answer(BenchRunner *runner, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(runner->report->suites[runner->suite].answers, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

static gboolean still_works(BenchRunner *runner) {
  device_finish(runner->device, NULL);
  return enqueue_zero((EnqueueInfo){QUEUE_COMPUTE}, (Region){runner->wrong, 0}, FLAG_BYTES, NULL) &&
         device_finish(runner->device, NULL);
}

gboolean runner_skip(BenchRunner *runner, const BenchResult *result, GError *cause, GError **error) {
  gboolean wrong = runner->met_wrong_data;
  runner->met_wrong_data = FALSE;
  if (!(wrong ? result != NULL : g_error_matches(cause, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY)) || !still_works(runner)) {
    g_propagate_error(error, cause);
    return FALSE;
  }
  if (wrong && runner->report->wrong_cases++ == 0)
    runner_answer(runner, "WARNING: %s gave wrong data. Figures are shown only where the data was right.",
                  result->method);
  /* The advice that ends the message is for a run that failed. */
  const char *advice = strrchr(cause->message, ';');
  int length = (int)(advice ? (gsize)(advice - cause->message) : strlen(cause->message));
  if (result)
    g_ptr_array_add(runner->report->suites[runner->suite].skipped,
                    g_strdup_printf("%s%s at %s: %.*s", result->method,
                                    result->direction == BENCH_DOWNLOAD ? " download" : "",
                                    size_text(result->bytes).text, length, cause->message));
  g_clear_error(&runner->last_skip);
  runner->last_skip = cause;
  return TRUE;
}

gboolean runner_lacks(BenchRunner *runner, const char *method, const char *why) {
  if (why)
    g_ptr_array_add(runner->report->suites[runner->suite].skipped, g_strdup_printf("%s: %s", method, why));
  return why != NULL;
}

gboolean runner_fail_verification(BenchRunner *runner, const char *method, GError **error) {
  runner->met_wrong_data = TRUE;
  return fail(error, RIFFLE_ERROR_DEVICE, "%s gave wrong data by '%s'; check its driver, or pick another with --device",
              runner->info->name, method);
}
