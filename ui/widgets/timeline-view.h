/* A trace's chart alone, with zoom, pan, hover and selection. It follows the trace until the user moves. Times are
 * nanoseconds from the trace's origin. */
#pragma once

#include "chart/span.h"
#include "device/link-rate.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(TimelineView, timeline_view, RIFFLE, TIMELINE_VIEW, GtkDrawingArea)

/* Keeps a reference, and reads the trace as it grows, a part of a frame at a time. Clears origin, lead and ceiling. */
void timeline_view_set_trace(TimelineView *self, Trace *trace);
/* Says that the trace has stopped growing: for a stored trace, call it at once. */
void timeline_view_finish(TimelineView *self);
/* What has been read so far, or NULL with no trace. */
const Timeline *timeline_view_get_timeline(TimelineView *self);

/* The time that the ruler calls 0: a pass's start, to set two passes side by side. */
void timeline_view_set_origin(TimelineView *self, gint64 origin);
/* What following shows, such as the latest pass. Without one it shows the live edge, or all of a finished trace. */
void timeline_view_set_lead(TimelineView *self, Span lead);
/* The link's measured rates. Without them it takes those that are cached for the trace's devices. */
void timeline_view_set_ceiling(TimelineView *self, LinkRate ceiling);
/* Puts two views on one axis, with their origins in line, whatever traces they show later. Moving either moves both,
 * and following shows both leads. Neither keeps the other alive. */
void timeline_view_tie(TimelineView *self, TimelineView *other);

Span timeline_view_get_span(TimelineView *self);
void timeline_view_show_span(TimelineView *self, Span span);
/* Actions "zoom-in", "zoom-out", "fit" and "follow", for buttons outside the view. */
GActionGroup *timeline_view_get_actions(TimelineView *self);
