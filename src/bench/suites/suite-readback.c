#include "bench/pattern.h"
#include "bench/suites/suites.h"
#include "bench/suites/sweep.h"
#include "engine/scan/workspace.h"
#include "support/units.h"
#include "transfer/readback.h"

/* Results take turns in a few slots, as a search's scans do. */
typedef struct {
  BenchRunner *runner;
  const BenchResult *of;
  guint slot_count;
  Readback *slots[SCAN_SLOTS];
  Pattern patterns[SCAN_SLOTS];
} Rotation;

static void rotation_clear(Rotation *rotation) {
  for (guint i = 0; i < rotation->slot_count; i++)
    g_clear_pointer(&rotation->slots[i], readback_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rotation, rotation_clear)

/* The kernel is timed too: where it writes to host memory, that is the transfer. */
static gboolean produce(Rotation *rotation, guint slot, GError **error) {
  Readback *readback = rotation->slots[slot];
  Pattern pattern = rotation->patterns[slot] = pattern_new(rotation->runner, rotation->of->method, rotation->of->bytes);
  CommandId written = pattern_enqueue_write(rotation->runner, pattern, readback_get_target(readback), error);
  return written && readback_start(readback, pattern.bytes, written, error);
}

static gboolean run_rotation(gpointer data, Lap *lap, GError **error) {
  Rotation *rotation = data;
  const void *landed[SCAN_SLOTS] = {0};
  guint64 count = rotation->of->count;
  lap_start(lap);
  for (guint64 i = 0; i < count + rotation->slot_count; i++) {
    guint slot = (guint)(i % rotation->slot_count);
    Readback *readback = rotation->slots[slot];
    if (i >= rotation->slot_count) {
      landed[slot] = readback_wait(readback, error);
      if (!landed[slot] || g_cancellable_set_error_if_cancelled(rotation->runner->cancellable, error))
        return FALSE;
    }
    if (i < count && (!readback_end(readback, error) || !produce(rotation, slot, error)))
      return FALSE;
  }
  for (guint slot = 0; slot < rotation->slot_count; slot++) {
    lap_stop(lap);
    if (!pattern_check(rotation->runner, rotation->patterns[slot], landed[slot], error))
      return FALSE;
    lap_start(lap);
    if (!readback_end(rotation->slots[slot], error))
      return FALSE;
  }
  gboolean finished = device_finish(rotation->runner->device, error);
  lap_stop(lap);
  return finished;
}

static gboolean measure(BenchRunner *runner, const void *mode, BenchResult *result, GError **error) {
  g_auto(Rotation) rotation = {runner, result, (guint)CLAMP(result->count, 1, SCAN_SLOTS)};
  for (guint i = 0; i < rotation.slot_count; i++) {
    rotation.slots[i] = readback_new(runner->device, mode, result->bytes, error);
    if (!rotation.slots[i])
      return FALSE;
  }
  return runner_time(runner, run_rotation, &rotation, result, error);
}

gboolean suite_readback(BenchRunner *runner, GError **error) {
  static const guint64 sizes[] = {4 * KIB, 64 * KIB, MIB, 16 * MIB, 64 * MIB, 256 * MIB, 0}, counts[] = {1, 100, 0};
  guint64 most_bytes = runner_fit(runner, runner->spec.quick ? 64 * MIB : 256 * MIB);
  Sweep sweep = {"Measuring readback",
                 "result",
                 BENCH_DOWNLOAD,
                 &readback_choices,
                 readback_why_lacking,
                 measure,
                 sizes,
                 counts,
                 most_bytes};
  if (!sweep_run(runner, &sweep, error))
    return FALSE;
  runner_answer(runner, "Here --readback auto is %s.", readback_resolve(NULL, runner->info, TRUE)->choice.name);
  return TRUE;
}
