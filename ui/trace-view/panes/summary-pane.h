/* A diagnosis's profile by kernel and by call, beside the durations of the selected row. */
#pragma once

#include "diagnose/diagnosis.h"
#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(SummaryPane, summary_pane, RIFFLE, SUMMARY_PANE, AdwBin)

/* Call once, with a timeline of the same window. */
void summary_pane_attach(SummaryPane *self, TimelineView *timeline);
/* The diagnosis must last until the next call. Where it is NULL, `excuse` says why. */
void summary_pane_show(SummaryPane *self, const Diagnosis *diagnosis, const char *excuse);
