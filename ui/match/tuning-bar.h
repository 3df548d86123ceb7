/* The strip of pass times, what the latest edit did to them, and the way back to earlier settings.
 *
 * Signals: "go-back" (TuningBar *, const JobSpec *), when the user wants those settings again. */
#pragma once

#include "match/tuning.h"
#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(TuningBar, tuning_bar, RIFFLE, TUNING_BAR, GtkBox)

/* A pass that is picked shows in `timeline`, which must outlive the bar. */
TuningBar *tuning_bar_new(TimelineView *timeline);
/* As `pass_strip_show`. It hides where there is no tuning, or a single pass. */
void tuning_bar_show(TuningBar *self, const Tuning *tuning);
