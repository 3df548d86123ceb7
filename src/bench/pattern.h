/* Test data that either side can write and check. Each seed gives other bytes, so stale data never passes. */
#pragma once

#include "bench/runner.h"

typedef struct {
  const char *method; /* that carries it, for the error */
  guint64 seed, bytes;
} Pattern;

Pattern pattern_new(BenchRunner *runner, const char *method, guint64 bytes);

/* On the host's cores. */
void pattern_write(Pattern pattern, void *into);
gboolean pattern_check(BenchRunner *runner, Pattern pattern, const void *bytes, GError **error);

/* By a kernel on the compute queue, or the one that `enqueue` names. */
CommandId pattern_enqueue_write(BenchRunner *runner, Pattern pattern, Buffer *into, GError **error);
CommandId pattern_enqueue_check(BenchRunner *runner, Pattern pattern, Buffer *buffer, EnqueueInfo enqueue,
                                GError **error);
/* Runs that check, and fails if it or any before it found a wrong byte. */
gboolean pattern_check_on_device(BenchRunner *runner, Pattern pattern, Buffer *buffer, GError **error);
