/* An entry whose filter highlights events on a timeline, with their count and a way to step through them. */
#pragma once

#include "trace-view/timeline-view.h"

G_DECLARE_FINAL_TYPE(SearchBox, search_box, RIFFLE, SEARCH_BOX, GtkBox)

/* Call once, with a timeline of the same window. `twin` is another entry that always holds the same filter. */
void search_box_attach(SearchBox *self, TimelineView *timeline, GtkEditable *twin);
void search_box_focus(SearchBox *self);
