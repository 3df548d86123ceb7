/* A diagnosis's profile by buffer: when each was held, and what moved to and from it. */
#pragma once

#include "diagnose/diagnosis.h"
#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(BuffersPane, buffers_pane, RIFFLE, BUFFERS_PANE, AdwBin)

/* Call once, with a timeline of the same window. */
void buffers_pane_attach(BuffersPane *self, TimelineView *timeline);
/* The diagnosis must last until the next call. Where it is NULL, `excuse` says why. */
void buffers_pane_show(BuffersPane *self, const Diagnosis *diagnosis, const char *excuse);
