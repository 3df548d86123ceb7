/* Runs a program with and without the cures, in turn, and compares what it got back from its devices. */
#pragma once

#include "cure/launch.h"

typedef enum {
  CHECK_SAME,      /* every run had the same exit code and bytes */
  CHECK_CHANGED,   /* the plain runs agree with each other, and a cured one differs */
  CHECK_VARIES,    /* the plain runs differ among themselves, so the cures cannot be judged */
  CHECK_NO_OPENCL, /* no run loaded the layers */
} CheckOutcome;

typedef struct {
  CheckOutcome outcome;
  GArray *plain_seconds, *cured_seconds; /* of double: each run's wall time, less the time spent comparing */
  int exit_code;                         /* of the first plain run */
  guint64 compared_bytes;                /* that came back from devices in that run */
  char *difference;                      /* a sentence about the first one, or NULL */
  CureTotals totals;                     /* of one cured run */
} CheckReport;

typedef struct {
  CureSpec program;
  guint repeats; /* runs each way, from 1 */
  /* Called before each run, from 0, on the thread that runs the check; may be NULL. It gets the program's `data`. */
  void (*on_run)(guint index, guint total, gboolean is_cured, gpointer data);
} CheckSpec;

/* Blocks until the last run has ended. A program that cannot start is G_SPAWN_ERROR, and cancelling is
 * G_IO_ERROR_CANCELLED. */
gboolean cure_check(const CheckSpec *spec, CheckReport *report, GCancellable *cancellable, GError **error);
void check_report_clear(CheckReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckReport, check_report_clear)

/* A sentence on whether the results were the same. */
char *check_report_dup_verdict(const CheckReport *report);
/* A sentence such as "3.1 times as fast (2.9 to 3.3)", which says so when the difference is within the noise. */
char *check_report_dup_gain(const CheckReport *report);
