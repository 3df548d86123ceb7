/* The task behind Try Fix on a traced program. It records one run under the cures, and then checks them. */
#pragma once

#include "cure/check.h"
#include "model/recording.h"
#include "record/tracing.h"
#include "trace-view/findings-text.h"

typedef struct {
  Tracing tracing; /* of the recorded run */
  guint repeats;   /* timed runs each way */

  /* What the trace with the findings says. */
  int usual_exit_code;
  double covered_seconds; /* NAN where the trace is not of the whole program */
  double traced_seconds;  /* its wall time, less what a second run with no recorder would be spared */

  _Atomic guint run, run_count; /* the one that is under way, from 1 */
  /* These are set once it has finished. */
  CheckReport check;
  char *outcome, *results, *details;
} CureTrial;

/* `diagnosis` is of `recording`. The task keeps neither. */
CureTrial *cure_trial_new(Invocation *invocation, guint repeats, const Recording *recording,
                          const Diagnosis *diagnosis);
/* The task as a trial, or NULL where it is NULL or of another kind. */
CureTrial *task_as_cure_trial(Task *task);
/* What a trial that has finished found. It points into the task. */
FixTrial cure_trial_get_result(const CureTrial *trial);
