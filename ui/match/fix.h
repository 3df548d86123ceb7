/* A finding's remedy, as a run that can be set against the one in which it was found. */
#pragma once

#include "diagnose/diagnosis.h"
#include "match/run.h"

typedef struct {
  JobSpec *spec;
  char *change; /* "--buffers 2" */
  double before_seconds, predicted_seconds;
} Fix;

/* `diagnosis` and `finding` are of `run`, which has ended. With no pass, its times are NAN. */
Fix *fix_new(Run *run, const Diagnosis *diagnosis, const Finding *finding);
void fix_free(Fix *fix);
/* The mean time of the run's passes, or NAN with none. */
double run_get_pass_seconds(const Run *run);
