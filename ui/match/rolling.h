/* Diagnoses the last passes of a run again and again while it goes on. */
#pragma once

#include "match/run.h"
#include "trace-view/trace-view.h"

typedef struct Rolling Rolling;

/* The view shows each diagnosis, and must outlive the result. */
Rolling *rolling_new(TraceView *view);
void rolling_free(Rolling *rolling);
/* Call it at each poll of the run that is in view. */
void rolling_follow(Rolling *rolling, Run *run);
