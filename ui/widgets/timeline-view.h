/* A run's chart, with zoom, pan and hover. It follows the run until the user moves. */
#pragma once

#include "model/run.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(TimelineView, timeline_view, RIFFLE, TIMELINE_VIEW, GtkDrawingArea)

/* Shows `run` as of its last poll, and keeps a reference. A new run is followed again. */
void timeline_view_show(TimelineView *self, Run *run);
/* Actions "zoom-in", "zoom-out", "fit" and "follow", for buttons outside the view. */
GActionGroup *timeline_view_get_actions(TimelineView *self);
