/* Runs every mode of one of the engine's tables over sizes and counts, and names the winners. */
#pragma once

#include "bench/runner.h"

typedef struct {
  const char *stage, *noun; /* "Measuring updates", "update" */
  BenchDirection direction;
  const Choices *modes; /* the first is `auto` */
  const char *(*why_lacking)(const void *mode, const DeviceInfo *device);
  /* Sets the times of a result that has its method, bytes and count. */
  gboolean (*measure)(BenchRunner *runner, const void *mode, BenchResult *result, GError **error);
  const guint64 *sizes, *counts; /* ascending, and ended by 0 */
  guint64 most_bytes;            /* of one case, unless the user asked for it */
} Sweep;

gboolean sweep_run(BenchRunner *runner, const Sweep *sweep, GError **error);
