#include "bench/pattern.h"

#include "device/kernel.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/units.h"

#include <string.h>

#define PIECE_BYTES (4 * MIB)
#define GROUP_SIZE 256
#define WORD_BYTES sizeof(guint64)

typedef struct {
  guint64 seed;
  guint8 *bytes;
  atomic_bool wrong;
} Walk;

/* As in pattern.cl. */
static guint64 word_at(guint64 seed, guint64 offset) {
  return GUINT64_TO_LE((seed + offset / WORD_BYTES) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15));
}

Pattern pattern_new(BenchRunner *runner, const char *method, guint64 bytes) {
  return (Pattern){method, random_at(0, runner->seeds++), bytes};
}

static gboolean write_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  const Walk *walk = data;
  guint8 *bytes = walk->bytes;
  guint64 seed = walk->seed, tail = first + count - count % WORD_BYTES, word = 0;
  for (guint64 at = first; at < tail; at += WORD_BYTES) {
    word = word_at(seed, at);
    memcpy(bytes + at, &word, WORD_BYTES);
  }
  word = word_at(seed, tail);
  memcpy(bytes + tail, &word, count % WORD_BYTES);
  return TRUE;
}

void pattern_write(Pattern pattern, void *into) {
  parallel_for(pattern.bytes, PIECE_BYTES, write_piece, &(Walk){pattern.seed, into}, NULL);
}

static gboolean check_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  Walk *walk = data;
  guint64 tail = first + count - count % WORD_BYTES, differences = 0, word = 0;
  for (guint64 at = first; at < tail; at += WORD_BYTES) {
    memcpy(&word, walk->bytes + at, WORD_BYTES);
    differences |= word ^ word_at(walk->seed, at);
  }
  word = word_at(walk->seed, tail);
  if (differences || memcmp(walk->bytes + tail, &word, count % WORD_BYTES) != 0)
    walk->wrong = TRUE;
  return TRUE;
}

gboolean pattern_check(BenchRunner *runner, Pattern pattern, const void *bytes, GError **error) {
  Walk walk = {pattern.seed, (guint8 *)bytes};
  parallel_for(pattern.bytes, PIECE_BYTES, check_piece, &walk, NULL);
  if (!walk.wrong)
    return TRUE;
  return runner_fail_verification(runner, pattern.method, error);
}

static CommandId launch(BenchRunner *runner, gboolean checks, Pattern pattern, Buffer *buffer, EnqueueInfo enqueue,
                        GError **error) {
  Kernel *kernel = kernel_get(runner->device, checks ? "check_pattern" : "write_pattern",
                              (const char *[]){"pattern.cl", NULL}, "", error);
  if (!kernel)
    return 0;
  Argument arguments[] = {{buffer}, {.number = pattern.bytes}, {.number = pattern.seed}, {runner->wrong}};
  gsize group_size = MIN(GROUP_SIZE, kernel_get_largest_group(kernel));
  gsize groups = divide_up(pattern.bytes, WORD_BYTES * group_size);
  return enqueue_kernel(enqueue, kernel, (Launch){arguments, checks ? 4 : 3, groups, group_size, pattern.bytes}, error);
}

CommandId pattern_enqueue_write(BenchRunner *runner, Pattern pattern, Buffer *into, GError **error) {
  return launch(runner, FALSE, pattern, into, (EnqueueInfo){QUEUE_COMPUTE}, error);
}

CommandId pattern_enqueue_check(BenchRunner *runner, Pattern pattern, Buffer *buffer, EnqueueInfo enqueue,
                                GError **error) {
  return launch(runner, TRUE, pattern, buffer, enqueue, error);
}

gboolean pattern_check_on_device(BenchRunner *runner, Pattern pattern, Buffer *buffer, GError **error) {
  EnqueueInfo enqueue = {QUEUE_COMPUTE};
  guint32 wrong = TRUE;
  if (!pattern_enqueue_check(runner, pattern, buffer, enqueue, error) ||
      !enqueue_read(enqueue, (HostSide){&wrong, MEMORY_HEAP}, (Region){runner->wrong, 0}, sizeof wrong, error) ||
      !device_finish(runner->device, error))
    return FALSE;
  if (!wrong)
    return TRUE;
  return runner_fail_verification(runner, pattern.method, error);
}
