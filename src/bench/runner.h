/* What the suites share: an open device within its budgets, the clock, and the report that they add to. */
#pragma once

#include "bench/bench.h"
#include "transfer/memory.h"

typedef struct {
  BenchSpec spec;
  BenchHooks hooks;
  GCancellable *cancellable;
  Device *device;
  const DeviceInfo *info;
  Charge limit;
  BenchReport *report;
  BenchSuite suite;
  Buffer *wrong; /* a flag on the device, which a kernel raises on finding a wrong byte */
  guint64 seeds;
  gboolean met_wrong_data; /* in the case at hand */
  GError *last_skip;
} BenchRunner;

BenchRunner *runner_open(const DeviceInfo *info, const BenchSpec *spec, const BenchHooks *hooks,
                         GCancellable *cancellable, GError **error);
void runner_close(BenchRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BenchRunner, runner_close)

/* The largest power of two, up to `most`, of which any four buffers fit the budgets. */
guint64 runner_fit(const BenchRunner *runner, guint64 most);
/* For a suite that tells nothing by tiny buffers: the size asked for, but at least 1 MiB, or else `usual` if it fits.
 */
guint64 runner_pick_size(const BenchRunner *runner, guint64 usual);

/* One run of what is being timed. It may stop and restart its clock. */
typedef struct {
  gint64 started;
  double seconds;
  BenchStamps stamps;
} Lap;

void lap_start(Lap *lap);
void lap_stop(Lap *lap);

typedef gboolean (*LapFunc)(gpointer data, Lap *lap, GError **error);

/* Runs `func` once to warm up and then several times, and sets the result's times. */
gboolean runner_time(BenchRunner *runner, LapFunc func, gpointer data, BenchResult *result, GError **error);
void runner_add(BenchRunner *runner, BenchResult result);
/* Adds a sentence to the suite's plain answer. */
void runner_answer(BenchRunner *runner, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes `cause`. Where it is wrong data or a refusal of memory, and the device still works, notes that the case was
 * skipped and returns TRUE. Otherwise passes it on. A NULL result leaves no note. */
gboolean runner_skip(BenchRunner *runner, const BenchResult *result, GError *cause, GError **error);
/* Notes a method that the device lacks, unless `why` is NULL. Returns whether it did. */
gboolean runner_lacks(BenchRunner *runner, const char *method, const char *why);
/* Yields FALSE. */
gboolean runner_fail_verification(BenchRunner *runner, const char *method, GError **error);
