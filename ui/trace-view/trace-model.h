/* A trace as the window reads it. Emits "grew" when it has taken in records, and once more when it is complete. */
#pragma once

#include "trace/timeline.h"

#include <gio/gio.h>

G_DECLARE_FINAL_TYPE(TraceModel, trace_model, RIFFLE, TRACE_MODEL, GObject)

TraceModel *trace_model_new(void);
void trace_model_set_trace(TraceModel *self, Trace *trace);
/* Says that the trace has stopped growing. */
void trace_model_finish(TraceModel *self);

/* These two are NULL until a trace is set. */
Trace *trace_model_get_trace(TraceModel *self);
const Timeline *trace_model_get_timeline(TraceModel *self);
gboolean trace_model_is_live(TraceModel *self);
/* Whether the trace has stopped growing, and has all been read. */
gboolean trace_model_is_complete(TraceModel *self);
