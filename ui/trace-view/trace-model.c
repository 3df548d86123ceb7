#include "trace-view/trace-model.h"

#include "model/history.h"
#include "support/units.h"

#define FRAME_MILLISECONDS 33
#define READ_BUDGET_SECONDS 0.008

struct _TraceModel {
  GObject parent;
  Trace *trace;
  Timeline *timeline;
  Selection selection;
  gboolean is_live;
  guint reader; /* set until the trace is complete */
};

G_DEFINE_FINAL_TYPE(TraceModel, trace_model, G_TYPE_OBJECT)

static void read_some(gpointer data);

/* Reading has a lower priority than input and drawing, so that a busy trace never starves them. */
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

static void free_in_thread(GTask *task, gpointer source, gpointer timeline, GCancellable *cancellable) {
  timeline_free(timeline);
  g_task_return_boolean(task, TRUE);
}

static void clear_selection(TraceModel *self) {
  g_clear_pointer(&self->selection.evidence, g_array_unref);
  g_clear_pointer(&self->selection.chunk, highlight_free);
  self->selection = (Selection){0};
}

/* Another thread frees the timeline, because hundreds of megabytes would take several frames. */
static void forget_trace(TraceModel *self) {
  clear_selection(self);
  g_clear_handle_id(&self->reader, g_source_remove);
  g_clear_pointer(&self->trace, trace_unref);
  if (!self->timeline)
    return;
  g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
  g_task_set_task_data(task, g_steal_pointer(&self->timeline), NULL);
  g_task_run_in_thread(task, free_in_thread);
}

static void finalize(GObject *object) {
  forget_trace(RIFFLE_TRACE_MODEL(object));
  G_OBJECT_CLASS(trace_model_parent_class)->finalize(object);
}

static void trace_model_class_init(TraceModelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  static const char *const signals[] = {"replaced", "grew", "selected"};
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], trace_model_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void trace_model_init(TraceModel *self) {}

TraceModel *trace_model_new(void) {
  return g_object_new(trace_model_get_type(), NULL);
}

void trace_model_set_trace(TraceModel *self, Trace *trace) {
  trace_ref(trace);
  forget_trace(self);
  self->trace = trace;
  self->timeline = timeline_new(trace, history_get_capacity());
  self->is_live = TRUE;
  read_after(self, 0);
  g_signal_emit_by_name(self, "replaced");
  g_signal_emit_by_name(self, "selected");
}

void trace_model_finish(TraceModel *self) {
  if (!self->is_live)
    return;
  self->is_live = FALSE;
  read_after(self, 0);
}

void trace_model_set_maps(TraceModel *self, TrafficLanes *maps) {
  timeline_set_maps(self->timeline, maps);
  g_signal_emit_by_name(self, "grew");
  g_signal_emit_by_name(self, "selected");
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

EventNumber trace_model_find_event(TraceModel *self, EventKind kind, Span span) {
  const EventLog *log = timeline_get_log(self->timeline);
  for (EventNumber number = event_log_get_first(log); number < event_log_get_next(log); number++) {
    const Event *event = event_log_get(log, number);
    if (event->begin == span.begin && event->end == span.end && event->kind == kind)
      return number;
  }
  return 0;
}

static void find_awaited(TraceModel *self) {
  const Event *event = trace_model_get_selected(self);
  if (!event)
    return;
  const EventLog *log = timeline_get_log(self->timeline);
  EventNumber number = event->kind == EVENT_COMMAND ? event->partner : self->selection.event;
  const Event *call = event_log_get(log, number);
  for (guint i = 0; call && i < TRACE_MAX_WAITS; i++)
    self->selection.awaited[i] = call->waits[i] ? event_log_find_id(log, call->waits[i], number) : 0;
}

const ChunkLoad *trace_model_get_selected_chunk(TraceModel *self) {
  const Event *event = trace_model_get_selected(self);
  return event ? chunk_log_find(timeline_get_chunk_log(self->timeline), &event->chunk) : NULL;
}

static void light_chunk(TraceModel *self) {
  const ChunkLoad *load = trace_model_get_selected_chunk(self);
  if (!load)
    return;
  self->selection.load = load->tag.load;
  self->selection.chunk = highlight_new_for_chunk(self->timeline, load);
}

void trace_model_select(TraceModel *self, EventNumber event, Span range) {
  clear_selection(self);
  self->selection = (Selection){event, .range = range};
  find_awaited(self);
  light_chunk(self);
  g_signal_emit_by_name(self, "selected");
}

void trace_model_show_evidence(TraceModel *self, GArray *ids, const char *work) {
  clear_selection(self);
  self->selection.evidence = g_array_ref(ids);
  self->selection.evident_work = work;
  g_signal_emit_by_name(self, "selected");
}

const Selection *trace_model_get_selection(TraceModel *self) {
  return &self->selection;
}

const Event *trace_model_get_selected(TraceModel *self) {
  return self->timeline ? timeline_get_event(self->timeline, self->selection.event) : NULL;
}
