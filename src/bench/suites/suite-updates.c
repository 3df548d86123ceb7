#include "bench/pattern.h"
#include "bench/suites/suites.h"
#include "bench/suites/sweep.h"
#include "support/units.h"
#include "transfer/updater.h"

#include <string.h>

#define TARGET_BYTES (16 * MIB)
/* What the planner gives an updater where memory is no object. */
#define STAGING_BYTES (4 * MIB)

typedef struct {
  Updater *updater;
  Buffer *target;
  const Patch *patches;
  gsize count;
} Batch;

static gboolean run_batch(gpointer data, Lap *lap, GError **error) {
  const Batch *batch = data;
  lap_start(lap);
  gboolean applied = updater_apply(batch->updater, batch->target, batch->patches, batch->count, error) &&
                     device_finish(batch->target->device, error);
  lap_stop(lap);
  return applied;
}

static gboolean is_zero(const guint8 *bytes, guint64 length) {
  return length == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0);
}

/* Every patch is in its place, and nothing between them has changed. */
static gboolean check_target(BenchRunner *runner, const Batch *batch, const char *method, GError **error) {
  Buffer *target = batch->target;
  g_autoptr(Buffer) copy = memory_allocate(runner->device, MEMORY_HEAP, target->bytes, error);
  if (!copy ||
      !enqueue_read((EnqueueInfo){QUEUE_READBACK}, buffer_host_side(copy, 0), (Region){target, 0}, target->bytes,
                    error) ||
      !device_finish(runner->device, error))
    return FALSE;
  gboolean right = TRUE;
  guint64 checked = 0;
  for (const Patch *patch = batch->patches; patch < batch->patches + batch->count && right; patch++) {
    right = is_zero(copy->mapped + checked, patch->offset - checked) &&
            memcmp(copy->mapped + patch->offset, patch->bytes, patch->length) == 0;
    checked = patch->offset + patch->length;
  }
  if (right && is_zero(copy->mapped + checked, target->bytes - checked))
    return TRUE;
  return runner_fail_verification(runner, method, error);
}

static gboolean measure(BenchRunner *runner, const void *mode, BenchResult *result, GError **error) {
  guint64 bytes = result->bytes * result->count;
  guint64 target_bytes = MAX(runner_fit(runner, TARGET_BYTES), bytes);
  g_autoptr(Buffer) source = memory_allocate(runner->device, MEMORY_HEAP, bytes, error);
  g_autoptr(Buffer) target = source ? memory_allocate(runner->device, MEMORY_DEVICE, target_bytes, error) : NULL;
  if (!target || !enqueue_zero((EnqueueInfo){QUEUE_UPLOAD}, (Region){target, 0}, target_bytes, error))
    return FALSE;
  pattern_write(pattern_new(runner, result->method, bytes), source->mapped);
  /* Rows of one size, spread evenly over the buffer. */
  guint64 stride = target_bytes / bytes * result->bytes;
  g_autofree Patch *patches = g_new(Patch, result->count);
  for (guint64 i = 0; i < result->count; i++)
    patches[i] = (Patch){i * stride, result->bytes, source->mapped + i * result->bytes};

  g_autoptr(Updater) updater = updater_new(runner->device, mode, MIN(STAGING_BYTES, runner_fit(runner, GIB) / 2));
  Batch batch = {updater, target, patches, result->count};
  return runner_time(runner, run_batch, &batch, result, error) && check_target(runner, &batch, result->method, error);
}

gboolean suite_updates(BenchRunner *runner, GError **error) {
  static const guint64 sizes[] = {32, 256, 4 * KIB, 64 * KIB, 0}, counts[] = {1, 100, 10000, 0};
  Sweep sweep = {.stage = "Measuring updates",
                 .noun = "update",
                 .direction = BENCH_UPLOAD,
                 .modes = &update_choices,
                 .why_lacking = update_why_lacking,
                 .measure = measure,
                 .sizes = runner->spec.quick ? sizes + 1 : sizes,
                 .counts = counts,
                 .most_bytes = runner_fit(runner, TARGET_BYTES)};
  return sweep_run(runner, &sweep, error);
}
