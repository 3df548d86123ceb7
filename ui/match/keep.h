#pragma once

#include "match/run.h"
#include "model/runs/store.h"

/* Puts a run among the runs, if it has a whole pass. `owns_trace` says that no other run has written to its trace, or
 * will. A run that has not ended is kept as far as it has come. */
void run_keep(Run *run, gboolean owns_trace, RunStore *store);
