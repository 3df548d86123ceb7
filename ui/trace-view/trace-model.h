/* A trace as the window reads it, and what is selected in it.
 *
 * Signals: "replaced", when a trace is set; "grew", after each reading, the last of which completes it; "selected". */
#pragma once

#include "chart/chart.h"

#include <gio/gio.h>

G_DECLARE_FINAL_TYPE(TraceModel, trace_model, RIFFLE, TRACE_MODEL, GObject)

TraceModel *trace_model_new(void);
void trace_model_set_trace(TraceModel *self, Trace *trace);
/* Says that the trace has stopped growing. */
void trace_model_finish(TraceModel *self);
/* As `timeline_set_maps`. Figures change, so it emits "grew" and "selected". */
void trace_model_set_maps(TraceModel *self, TrafficLanes *maps);

/* These two are NULL until a trace is set. */
Trace *trace_model_get_trace(TraceModel *self);
const Timeline *trace_model_get_timeline(TraceModel *self);
gboolean trace_model_is_live(TraceModel *self);
/* Whether the trace has stopped growing, and has all been read. */
gboolean trace_model_is_complete(TraceModel *self);

/* The event of this kind that took exactly this span, or 0. It looks at every event. */
EventNumber trace_model_find_event(TraceModel *self, EventKind kind, Span span);

/* Either may be 0 or empty. Ends the showing of evidence. */
void trace_model_select(TraceModel *self, EventNumber event, Span range);
/* Keeps a reference to `ids`, which are sorted, and selects nothing else. `work` is as in a Finding. */
void trace_model_show_evidence(TraceModel *self, GArray *ids, const char *work);
const Selection *trace_model_get_selection(TraceModel *self);
/* NULL where no event is selected, or it has been forgotten. */
const Event *trace_model_get_selected(TraceModel *self);
/* That of the selected event, or NULL. It lasts until the timeline next grows. */
const ChunkLoad *trace_model_get_selected_chunk(TraceModel *self);
