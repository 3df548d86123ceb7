#include "trace-view/trace-view.h"

#include "trace-view/diagnose-task.h"

struct _TraceView {
  GtkBox parent;
  TimelineView *timeline;
  GtkStack *panes;
  GSimpleActionGroup *actions;
  Trace *trace;
  GCancellable *diagnosing;
  Diagnosis *diagnosis;
};

G_DEFINE_FINAL_TYPE(TraceView, trace_view, GTK_TYPE_BOX)

static void forget_trace(TraceView *self) {
  g_cancellable_cancel(self->diagnosing);
  g_clear_object(&self->diagnosing);
  g_clear_pointer(&self->diagnosis, diagnosis_free);
  g_clear_pointer(&self->trace, trace_unref);
}

static void trace_view_init(TraceView *self) {
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  self->actions = g_simple_action_group_new();
  self->timeline = g_object_new(timeline_view_get_type(), "vexpand", TRUE, NULL);
  self->panes = GTK_STACK(gtk_stack_new());
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->timeline));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->panes));
}

static void finalize(GObject *object) {
  forget_trace(RIFFLE_TRACE_VIEW(object));
  g_object_unref(RIFFLE_TRACE_VIEW(object)->actions);
  G_OBJECT_CLASS(trace_view_parent_class)->finalize(object);
}

static void trace_view_class_init(TraceViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("diagnosed", trace_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("try-fix", trace_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
}

void trace_view_set_trace(TraceView *self, Trace *trace) {
  trace_ref(trace);
  forget_trace(self);
  self->trace = trace;
  timeline_view_set_trace(self->timeline, trace);
}

static void on_diagnosed(GObject *view, GAsyncResult *result, gpointer unused) {
  Diagnosis *diagnosis = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!diagnosis)
    return;
  RIFFLE_TRACE_VIEW(view)->diagnosis = diagnosis;
  g_signal_emit_by_name(view, "diagnosed");
}

void trace_view_finish(TraceView *self, const TraceFacts *facts) {
  if (self->diagnosing)
    return;
  timeline_view_finish(self->timeline);
  self->diagnosing = g_cancellable_new();
  diagnose_start(self->trace, facts, (LinkRate){0}, self, self->diagnosing, on_diagnosed);
}

const Diagnosis *trace_view_get_diagnosis(TraceView *self) {
  return self->diagnosis;
}

TimelineView *trace_view_get_timeline(TraceView *self) {
  return self->timeline;
}

void trace_view_add_pane(TraceView *self, GtkWidget *pane, const char *name, const char *title) {
  gtk_stack_add_titled(self->panes, pane, name, title);
}

void trace_view_show_pane(TraceView *self, const char *name) {
  if (gtk_stack_get_child_by_name(self->panes, name))
    gtk_stack_set_visible_child_name(self->panes, name);
}

/* There is no pane of findings yet for these two to act on. */
void trace_view_set_can_fix(TraceView *self, gboolean can_fix) {}

void trace_view_set_trial(TraceView *self, const FixTrial *trial) {}

GActionGroup *trace_view_get_actions(TraceView *self) {
  return G_ACTION_GROUP(self->actions);
}
