/* Runs a program with and without the cures, in turn, and compares what it got back from its devices. */
#pragma once

#include "cure/digest-list.h"
#include "cure/launch.h"

typedef enum {
  CHECK_SAME,      /* every run had the same exit code and bytes */
  CHECK_CHANGED,   /* the plain runs agree with each other, and a cured one differs */
  CHECK_VARIES,    /* the plain runs differ among themselves, so the cures cannot be judged */
  CHECK_NO_OPENCL, /* no run loaded the layers */
} CheckOutcome;

typedef struct {
  CheckOutcome outcome;
  GArray *plain_seconds, *cured_seconds; /* of double: each run's wall time, less the time spent hashing */
  double hashing_seconds;                /* of an average run */
  int exit_code;                         /* of the first plain run */
  char *difference;                      /* a sentence about the first one, or NULL */
  guint differing_cured_runs;
  gboolean varies_when_marked; /* only the plain run with marked buffers showed that the program varies */
  CureTotals totals;           /* of one cured run */
  DigestTotals coverage;       /* the least that any run compared, and the most that any left out */
} CheckReport;

typedef struct {
  CureSpec program;
  guint repeats; /* runs each way, from 1 */
  /* Called before each run, from 0, on the thread that runs the check; may be NULL. It gets the program's `data`.
   * A difference that only cured runs show adds one plain run to the total. */
  void (*on_run)(guint index, guint total, gboolean is_cured, gpointer data);
} CheckSpec;

/* Blocks until the last run has ended. A program that cannot start is G_SPAWN_ERROR, and cancelling is
 * G_IO_ERROR_CANCELLED. */
gboolean cure_check(const CheckSpec *spec, CheckReport *report, GCancellable *cancellable, GError **error);
void check_report_clear(CheckReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckReport, check_report_clear)

/* How many times as fast the cured runs were. */
typedef struct {
  double plain_seconds, cured_seconds; /* of a typical run */
  double ratio;
  double least, most; /* what noise and hashing leave open, if it has a spread */
  gboolean has_spread;
  gboolean omits_cold_run; /* a first run was much the slowest of its kind, and is left out */
} CheckGain;

CheckGain check_report_get_gain(const CheckReport *report);

/* A sentence on whether the results were the same, and others on what differed or could not be compared. */
char *check_report_dup_verdict(const CheckReport *report);
/* A sentence such as "3.1 times as fast (2.9 to 3.3)", which says so when the difference is within the noise. */
char *check_report_dup_gain(const CheckReport *report);
