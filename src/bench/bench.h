/* Measures a device through the code that the engine runs. */
#pragma once

#include "bench/report.h"
#include "device/info.h"
#include "support/progress.h"

#include <gio/gio.h>

#define BENCH_MAX_COUNT 1000000
#define BENCH_MAX_RUNS 1000

/* Zero leaves the choice to the suite. */
typedef struct {
  guint suites; /* 1 << BenchSuite for each; 0 is all */
  guint64 size, count;
  guint64 runs;                       /* timed, for each figure */
  guint64 device_memory, host_memory; /* by default, half of each */
  gboolean quick;
} BenchSpec;

/* Every member may be zero. The functions are called on the measuring thread, and what they are given lasts until they
 * return. */
typedef struct {
  Progress *progress;
  void (*on_result)(const BenchResult *result, gpointer data);
  void (*on_fact)(const BenchFact *fact, gpointer data);
  /* The suite has ended, and the report has its answers. */
  void (*on_suite)(const BenchReport *report, BenchSuite suite, gpointer data);
  gpointer data;
} BenchHooks;

/* Blocks, and opens the device for itself. `hooks` and `cancellable` may be NULL. */
BenchReport *bench_run(const DeviceInfo *device, const BenchSpec *spec, const BenchHooks *hooks,
                       GCancellable *cancellable, GError **error);
