/* Writes a made-up program into a trace, one step after another. Times are microseconds. */
#pragma once

#include "diagnose/diagnosis.h"
#include "harness.h"
#include "support/units.h"

/* Bytes a second: 10,000 a microsecond. */
#define MADE_UP_LINK 10e9
#define MADE_UP_QUEUES 3

typedef struct {
  Trace *trace;
  gint64 now; /* the host's clock */
  gint64 queue_ends[MADE_UP_QUEUES];
  gint64 core_wait;
  gint64 pause_on_core; /* for the next call */
  GArray *ends;         /* of commands, by id */
} MadeUpRun;

/* Its one device is a card, unless it `shares_host_memory`. */
MadeUpRun made_up_start(gboolean shares_host_memory);
void made_up_clear(MadeUpRun *made_up);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MadeUpRun, made_up_clear)

typedef struct {
  Activity activity;
  Memory memory;
  guint64 bytes, buffer, flags, address;
  const char *label;
  guint32 queue; /* from 0 */
  guint64 after; /* the id of a command to wait for */
  gboolean blocking;
  gint32 status;
  /* In this order: the call, unless it blocks; the command's wait to start; its event; and the time after the event
   * in which its queue is still busy. */
  gint64 call, delay, run, hidden;
  gint64 on_core;   /* the call's processor time */
  const char *name; /* of the call, where it matters */
  guint32 process, device;
  /* These are as in a TraceRecord. */
  Traffic traffic;
  guint64 other_buffer, offset, content;
  guint32 thread, stack;
  union {
    guint32 launch, log, row_bytes;
  };
  gboolean unreturned;
  guint64 also_after;  /* the second entry of its wait list */
  gboolean never_runs; /* its command gets no stamps */
} Step;

/* From now on it stands for a program that today's layer recorded. The other facts are taken as they are given. */
void made_up_set_details(MadeUpRun *made_up, TraceFacts facts);
/* Returns the `launch` for a kernel with these arguments. They end at one whose buffer is 0. */
guint32 made_up_add_launch(MadeUpRun *made_up, const BufferArgument *arguments);
#define MADE_UP_LAUNCH(made_up, ...) made_up_add_launch(made_up, (BufferArgument[]){__VA_ARGS__, {0}})

/* These return the call's id. */
guint64 made_up_enqueue(MadeUpRun *made_up, Step step);
guint64 made_up_call(MadeUpRun *made_up, Step step);
/* clFinish, which returns `wake` after the queue has emptied. */
void made_up_finish(MadeUpRun *made_up, guint32 queue, gint64 wake);
/* The host stays outside OpenCL for `time`, and is on a core for `on_core` of it. */
void made_up_pause(MadeUpRun *made_up, gint64 time, gint64 on_core);
/* Work of Riffle's engine on the host, which starts now. */
void made_up_work(MadeUpRun *made_up, Activity activity, const char *name, gint64 time);
void made_up_stage(MadeUpRun *made_up, gint64 time);
/* Adds to the time that threads have waited for a core, and records the total now. */
void made_up_sample_core_wait(MadeUpRun *made_up, gint64 more);
/* A phase of Riffle's engine that ends now. */
void made_up_phase(MadeUpRun *made_up, const char *name, gint64 begin);

/* Writes the trace as a file. */
void made_up_save(const MadeUpRun *made_up, const char *path);

/* `link` is the measured rate, or 0. Checks that no more is lost than the run took. */
Diagnosis *made_up_diagnose(const MadeUpRun *made_up, double link);
/* The rules found, in order, with a space between. */
void assert_findings(const Diagnosis *diagnosis, const char *rules);
/* Why the rule was not checked, or NULL where it was. */
const char *find_unchecked(const Diagnosis *diagnosis, const char *rule);
#define assert_lost(diagnosis, index, microseconds)                                                                    \
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(diagnosis, index)->seconds_lost * 1e6, microseconds, 1)
