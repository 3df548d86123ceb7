/* Every event in a table, under a filter. Its selection is the timeline's. */
#pragma once

#include "trace-view/timeline-view.h"
#include "widgets/data-table.h"

G_DECLARE_FINAL_TYPE(EventsPane, events_pane, RIFFLE, EVENTS_PANE, AdwBin)

/* Call once, with a timeline of the same window. */
void events_pane_attach(EventsPane *self, TimelineView *timeline);
DataTable *events_pane_get_table(EventsPane *self);
GtkEditable *events_pane_get_filter(EventsPane *self);
/* The event of the selected row, or 0. */
EventNumber events_pane_get_chosen(EventsPane *self);
