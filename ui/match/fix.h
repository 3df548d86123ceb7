/* A finding's remedy, as a run that can be set against the one in which it was found. */
#pragma once

#include "match/run.h"
#include "trace-view/findings-text.h"

typedef struct {
  JobSpec *before;     /* the settings of the run that had the finding */
  GPtrArray *options;  /* the static names of those that the remedy sets */
  char *change;        /* "Buffers 2" */
  Figures figures;     /* of that run */
  double share_lost;   /* to the finding */
  guint trial_repeats; /* for a run until stopped, the passes to make in its place; else 0 */
  Timing timing;       /* of that run's passes */
} Fix;

/* `diagnosis` and `finding` are of `run`, which has ended. */
Fix *fix_new(Run *run, const Diagnosis *diagnosis, const Finding *finding);
void fix_free(Fix *fix);
/* The run that tries it. `spec` has the remedy. */
Run *fix_new_run(const Fix *fix, const JobSpec *spec);
/* What that run has found so far. `diagnosis` is its own, or NULL until that has come. It points into the fix. */
FixTrial fix_get_trial(const Fix *fix, Run *run, const Diagnosis *diagnosis);
