/* A trace's chart alone, with zoom, pan, hover and selection. It follows the trace until the user moves. Times are
 * nanoseconds from the trace's origin.
 *
 * Signals:
 *   "picked" (TimelineView *)                the user has selected something in it
 *   "search" (TimelineView *, const char *)  the user wants to search with this filter */
#pragma once

#include "trace-view/trace-model.h"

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
/* What was set. */
LinkRate timeline_view_get_ceiling(TimelineView *self);
/* Puts two views on one axis, with their origins in line, whatever traces they show later. Moving either moves both,
 * and following shows both leads. Neither keeps the other alive. */
void timeline_view_tie(TimelineView *self, TimelineView *other);

/* All that there is to see, a tied view's trace included. */
Span timeline_view_get_whole(TimelineView *self);
Span timeline_view_get_span(TimelineView *self);
void timeline_view_show_span(TimelineView *self, Span span);
/* Zooms to `one` among enough of its neighbours to see the pattern, and little more than `all`. */
void timeline_view_show_among(TimelineView *self, Span one, Span all);
/* Actions "zoom-in", "zoom-out", "fit" and "follow", for buttons outside the view. */
GActionGroup *timeline_view_get_actions(TimelineView *self);

/* It holds the selection, and lasts as long as the view. */
TraceModel *timeline_view_get_model(TimelineView *self);
/* Selects, holds a live trace still, and emits "picked". */
void timeline_view_pick(TimelineView *self, EventNumber event, Span range);
/* The events that a search has found, or NULL. They must last until the next call, which also shows any change. */
void timeline_view_set_found(TimelineView *self, const Highlight *found);
/* As `trace_view_reveal_record`. */
gboolean timeline_view_reveal_record(TimelineView *self, guint64 record);
/* Returns FALSE where nothing was selected. */
gboolean timeline_view_clear_selection(TimelineView *self);
/* Brings the selected event into view. */
void timeline_view_reveal(TimelineView *self, gboolean may_zoom);
/* The chart as the view would draw it now, for the caller to clear. It needs a trace. */
Chart timeline_view_lay_out(TimelineView *self);
