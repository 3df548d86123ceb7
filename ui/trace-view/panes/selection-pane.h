/* The selected event's details, or the selected range's figures. */
#pragma once

#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(SelectionPane, selection_pane, RIFFLE, SELECTION_PANE, AdwBin)

/* Call once, with a timeline of the same window. */
void selection_pane_attach(SelectionPane *self, TimelineView *timeline);
