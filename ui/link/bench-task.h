/* The task that runs `riffle bench`, and hands over each figure and answer as it comes. */
#pragma once

#include "bench/bench.h"
#include "model/task.h"

/* What one suite found. */
typedef struct {
  BenchSuite suite;
  GStrv answers, skipped;
  GArray *facts; /* of BenchFact */
  LinkRate link; /* zeros where there is no link, or no suite has needed it yet */
} SuiteNotes;

void suite_notes_free(SuiteNotes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteNotes, suite_notes_free)

typedef struct {
  Task task;
  char *device; /* as --device names it */
  BenchSpec spec;
  _Atomic(const char *) device_name; /* NULL until it is found */
  GAsyncQueue *results;              /* of BenchResult, to be freed */
  GAsyncQueue *notes;                /* of SuiteNotes */
  BenchReport *report;               /* once it has finished */

  /* The main thread's: what `bench_task_poll` has taken from the two queues, and how long the bench task had then run.
   */
  GPtrArray *taken_results, *taken_notes;
  gint64 started;
  double seconds;
  GDateTime *stored_at; /* only of one that was loaded */
} BenchTask;

/* Of the link, readback, updates and memory. A NULL `device` is the best. */
BenchTask *bench_task_new(const char *device, gboolean quick);
/* The last that finished, in this window or an earlier one, as a task that has ended. NULL with no error where there is
 * none. */
BenchTask *bench_task_load_last(GError **error);
void bench_task_poll(BenchTask *bench_task);
char *bench_task_dup_command(const BenchTask *bench_task);
