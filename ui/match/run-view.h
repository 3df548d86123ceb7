/* All that a run shows: totals, timeline and matches. */
#pragma once

#include "match/tuning-bar.h"
#include "trace-view/trace-view.h"

G_DECLARE_FINAL_TYPE(RunView, run_view, RIFFLE, RUN_VIEW, GtkBox)

/* Shows `run` as it stood at its last poll. Keeps a reference. */
void run_view_show(RunView *self, Run *run);
/* For its "try-fix" signal, its trial and its actions. The run view sets and finishes its trace. */
TraceView *run_view_get_trace_view(RunView *self);
TuningBar *run_view_get_tuning_bar(RunView *self);
/* Says how the settings now differ from those of the run in view, and fades what that outdates. NULL `changes` means
 * that they agree. */
void run_view_show_staleness(RunView *self, const char *changes, gboolean outdates_matches);
