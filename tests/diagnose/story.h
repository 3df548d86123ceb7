/* Writes a made-up program into a trace, one step after another. Times are microseconds. */
#pragma once

#include "diagnose/diagnosis.h"
#include "harness.h"
#include "support/units.h"

/* Bytes a second: 10,000 a microsecond. */
#define STORY_LINK 10e9
#define STORY_QUEUES 3

typedef struct {
  Trace *trace;
  gint64 now; /* the host's clock */
  gint64 queue_ends[STORY_QUEUES];
  gint64 core_wait;
  GArray *ends; /* of commands, by id */
} Story;

/* Its one device is a card, unless it `shares_host_memory`. */
Story story_start(gboolean shares_host_memory);
void story_clear(Story *story);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)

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
  guint32 device;
} Step;

/* These return the call's id. */
guint64 story_enqueue(Story *story, Step step);
guint64 story_call(Story *story, Step step);
/* clFinish, which returns `wake` after the queue has emptied. */
void story_finish(Story *story, guint32 queue, gint64 wake);
void story_stage(Story *story, gint64 time);
/* Adds to the time that threads have waited for a core, and records the total now. */
void story_sample_core_wait(Story *story, gint64 more);
/* A phase of Riffle's engine that ends now. */
void story_phase(Story *story, const char *name, gint64 begin);

/* `link` is the measured rate, or 0. Checks that no more is lost than the run took. */
Diagnosis *story_diagnose(const Story *story, double link);
/* The rules found, in order, with a space between. */
void assert_findings(const Diagnosis *diagnosis, const char *rules);
#define assert_lost(diagnosis, index, microseconds)                                                                    \
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(diagnosis, index)->seconds_lost * 1e6, microseconds, 1)
