/* Every event in a table, under a filter. Its selection is the timeline's. */
#pragma once

#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(EventsPane, events_pane, RIFFLE, EVENTS_PANE, GtkBox)

/* Call once, with a timeline of the same window. */
void events_pane_attach(EventsPane *self, TimelineView *timeline);
