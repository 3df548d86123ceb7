#include "trace-view/trace-model.h"

#include "support/units.h"

#define FRAME_MILLISECONDS 33
#define READ_BUDGET_SECONDS 0.008

struct _TraceModel {
  GObject parent;
  Trace *trace;
  Timeline *timeline;
  gboolean is_live;
  guint reader; /* set until the trace is complete */
};

G_DEFINE_FINAL_TYPE(TraceModel, trace_model, G_TYPE_OBJECT)

static void read_some(gpointer data);

/* Below input and drawing, so that a busy trace never starves them. */
static void read_after(TraceModel *self, guint milliseconds) {
  g_clear_handle_id(&self->reader, g_source_remove);
  self->reader = g_timeout_add_once(milliseconds, read_some, self);
  g_source_set_priority(g_main_context_find_source_by_id(NULL, self->reader), G_PRIORITY_DEFAULT_IDLE);
}

static void read_some(gpointer data) {
  TraceModel *self = data;
  self->reader = 0;
  gint64 start = clock_now();
  gboolean is_behind = TRUE;
  while (is_behind && seconds_since(start) < READ_BUDGET_SECONDS)
    is_behind = timeline_step(self->timeline);
  if (is_behind || self->is_live)
    read_after(self, is_behind ? 0 : FRAME_MILLISECONDS);
  g_signal_emit_by_name(self, "grew");
}

static void forget_trace(TraceModel *self) {
  g_clear_handle_id(&self->reader, g_source_remove);
  g_clear_pointer(&self->timeline, timeline_free);
  g_clear_pointer(&self->trace, trace_unref);
}

static void finalize(GObject *object) {
  forget_trace(RIFFLE_TRACE_MODEL(object));
  G_OBJECT_CLASS(trace_model_parent_class)->finalize(object);
}

static void trace_model_class_init(TraceModelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("grew", trace_model_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void trace_model_init(TraceModel *self) {}

TraceModel *trace_model_new(void) {
  return g_object_new(trace_model_get_type(), NULL);
}

void trace_model_set_trace(TraceModel *self, Trace *trace) {
  trace_ref(trace);
  forget_trace(self);
  self->trace = trace;
  self->timeline = timeline_new(trace, TRACE_DEFAULT_CAPACITY);
  self->is_live = TRUE;
  read_after(self, 0);
}

void trace_model_finish(TraceModel *self) {
  self->is_live = FALSE;
  read_after(self, 0);
}

Trace *trace_model_get_trace(TraceModel *self) {
  return self->trace;
}

const Timeline *trace_model_get_timeline(TraceModel *self) {
  return self->timeline;
}

gboolean trace_model_is_live(TraceModel *self) {
  return self->is_live;
}

gboolean trace_model_is_complete(TraceModel *self) {
  return self->trace && !self->reader;
}
