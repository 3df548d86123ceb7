#include "trace-view/trace-view.h"

#include "chart/words.h"
#include "model/diagnose-task.h"
#include "model/history.h"
#include "trace-view/panes/buffers-pane.h"
#include "trace-view/panes/events-pane.h"
#include "trace-view/panes/findings-pane.h"
#include "trace-view/panes/selection-pane.h"
#include "trace-view/panes/summary-pane.h"
#include "trace-view/search-box.h"
#include "trace-view/trace-export.h"
#include "trace-view/verdict-bar.h"
#include "widgets/file-chooser.h"
#include "widgets/labels.h"

struct _TraceView {
  GtkBox parent;
  TimelineView *timeline;
  GtkButton *follow;
  VerdictBar *verdict;
  SearchBox *search;
  GtkLabel *loss, *range_text;
  GtkWidget *range_banner;
  GtkStack *panes;
  FindingsPane *findings;
  SummaryPane *summary;
  BuffersPane *buffers;
  EventsPane *events;
  SelectionPane *selection;

  GSimpleActionGroup *actions;
  GCancellable *diagnosing; /* set once the trace has finished */
  Diagnosis *diagnosis;
  Diagnosis *interim; /* stands for it until it has come */
  /* While `range` is not empty, the panes show its diagnosis, or wait for it, in place of the whole run's. */
  Span range;
  GCancellable *diagnosing_range;
  Diagnosis *range_diagnosis;
  FixOffer offer;
  FixTrial trial; /* its texts are interned, and its `change` is NULL where there is none */
};

G_DEFINE_FINAL_TYPE(TraceView, trace_view, GTK_TYPE_BOX)

static gboolean shows_range(TraceView *self) {
  return span_length(self->range) > 0;
}

static const Diagnosis *get_shown(TraceView *self) {
  if (shows_range(self))
    return self->range_diagnosis;
  return self->diagnosis ? self->diagnosis : self->interim;
}

/* A diagnosis cannot be broken off, and may take much memory, so only one is asked for at a time. */
static void offer_range(TraceView *self) {
  Span selected = trace_model_get_selection(timeline_view_get_model(self->timeline))->range;
  action_set_enabled(self->actions, "diagnose-range", get_shown(self) && span_length(selected) > 0);
}

static void show_range_banner(TraceView *self) {
  gtk_widget_set_visible(self->range_banner, shows_range(self));
  if (!shows_range(self))
    return;
  g_autofree char *range = range_dup_text(self->range);
  g_autofree char *text = g_strconcat("Findings, Summary and Buffers are of the range ", range, NULL);
  label_set(self->range_text, text);
}

static void show_diagnosis(TraceView *self) {
  const Diagnosis *diagnosis = get_shown(self);
  guint count = diagnosis ? diagnosis->findings->len : 0;
  g_autofree char *title = count ? g_strdup_printf("Findings (%u)", count) : g_strdup("Findings");
  verdict_bar_show(self->verdict, diagnosis, self->diagnosing ? "Judging…" : "No verdict yet");
  g_object_set(gtk_stack_get_page(self->panes, GTK_WIDGET(self->findings)), "title", title, "needs-attention",
               count > 0, NULL);
  const char *excuse = self->diagnosing ? "Diagnosing…" : "The diagnosis comes once a pass or the run has ended.";
  /* A fix is tried on whole passes or programs, of which a range's findings predict nothing. */
  findings_pane_show(self->findings, diagnosis, excuse, shows_range(self) ? FIX_NOTHING : self->offer);
  summary_pane_show(self->summary, diagnosis, excuse);
  buffers_pane_show(self->buffers, diagnosis, excuse);
  show_range_banner(self);
  offer_range(self);
  gboolean has_trace = timeline_view_get_timeline(self->timeline) != NULL;
  action_set_enabled(self->actions, "export-png", has_trace);
  action_set_enabled(self->actions, "export-svg", has_trace);
  action_set_enabled(self->actions, "export-findings", diagnosis != NULL);
}

/* Shows the whole run's diagnosis if `range` is empty, and else waits for the range's. */
static void set_range(TraceView *self, Span range) {
  g_cancellable_cancel(self->diagnosing_range);
  g_clear_object(&self->diagnosing_range);
  g_autoptr(Diagnosis) earlier = g_steal_pointer(&self->range_diagnosis);
  self->range = range;
  show_diagnosis(self);
}

/* The view may be gone, but then it has cancelled the task. */
static void on_range_diagnosed(GObject *unused, GAsyncResult *result, gpointer data) {
  Diagnosis *diagnosis = diagnose_finish(result, NULL);
  if (!diagnosis)
    return;
  RIFFLE_TRACE_VIEW(data)->range_diagnosis = diagnosis;
  show_diagnosis(data);
}

static void on_diagnose_range(GSimpleAction *action, GVariant *unused, gpointer data) {
  TraceView *self = data;
  TraceModel *model = timeline_view_get_model(self->timeline);
  /* The button that had the focus goes out of sight. */
  gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
  set_range(self, trace_model_get_selection(model)->range);
  self->diagnosing_range = g_cancellable_new();
  diagnose_start(trace_model_get_trace(model), timeline_view_get_ceiling(self->timeline), self->range,
                 self->diagnosing_range, on_range_diagnosed, self);
  trace_view_show_pane(self, "findings");
}

static void on_whole_run(GSimpleAction *action, GVariant *unused, gpointer self) {
  gtk_widget_grab_focus(GTK_WIDGET(RIFFLE_TRACE_VIEW(self)->timeline));
  set_range(self, (Span){0});
}

static void save(GtkWidget *view, const char *path, Saving saving) {
  g_signal_emit_by_name(view, "save", path, &saving);
}

static void on_png_chosen(GtkWidget *view, const char *const *paths) {
  save(view, paths[0], export_picture(RIFFLE_TRACE_VIEW(view)->timeline, PICTURE_PNG));
}

static void on_svg_chosen(GtkWidget *view, const char *const *paths) {
  save(view, paths[0], export_picture(RIFFLE_TRACE_VIEW(view)->timeline, PICTURE_SVG));
}

static void on_markdown_chosen(GtkWidget *view, const char *const *paths) {
  TraceView *self = RIFFLE_TRACE_VIEW(view);
  if (get_shown(self))
    save(view, paths[0], export_findings(get_shown(self), self->trial.change ? &self->trial : NULL));
}

static void on_export(GSimpleAction *action, GVariant *unused, gpointer self) {
  const char *name = g_action_get_name(G_ACTION(action));
  if (g_str_equal(name, "export-png"))
    files_choose(self, "Export the Timeline as PNG", CHOOSE_TO_SAVE, "timeline.png", on_png_chosen);
  else if (g_str_equal(name, "export-svg"))
    files_choose(self, "Export the Timeline as SVG", CHOOSE_TO_SAVE, "timeline.svg", on_svg_chosen);
  else
    files_choose(self, "Export the Findings as Markdown", CHOOSE_TO_SAVE, "findings.md", on_markdown_chosen);
}

static void on_show_finding(GSimpleAction *action, GVariant *index, gpointer data) {
  TraceView *self = data;
  const Finding *finding = diagnosis_get_finding(get_shown(self), g_variant_get_uint32(index));
  timeline_view_show_among(self->timeline, (Span){finding->worst_begin, finding->worst_end},
                           (Span){finding->begin, finding->end});
  trace_model_show_evidence(timeline_view_get_model(self->timeline), finding->events, finding->work);
}

static void on_try_fix(GSimpleAction *action, GVariant *index, gpointer data) {
  TraceView *self = data;
  g_signal_emit_by_name(self, "try-fix", diagnosis_get_finding(get_shown(self), g_variant_get_uint32(index)));
}

/* The table of events shows the selection too, so it may stay. */
static void on_picked(TraceView *self) {
  if (gtk_stack_get_visible_child(self->panes) != GTK_WIDGET(self->events))
    trace_view_show_pane(self, "selection");
}

static void show_loss(TraceView *self, TraceModel *model) {
  g_autofree char *loss = history_dup_loss(trace_model_get_trace(model), trace_model_get_timeline(model));
  label_set(self->loss, loss ? loss : "");
  gtk_widget_set_visible(GTK_WIDGET(self->loss), loss != NULL);
}

static gboolean on_find_key(GtkWidget *view, GVariant *unused, gpointer data) {
  search_box_focus(RIFFLE_TRACE_VIEW(view)->search);
  return TRUE;
}

/* The key works wherever the window's focus is, while the view shows. */
static void add_find_key(TraceView *self) {
  GtkEventController *keys = g_object_new(GTK_TYPE_SHORTCUT_CONTROLLER, "scope", GTK_SHORTCUT_SCOPE_MANAGED, NULL);
  gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                       gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_f, GDK_CONTROL_MASK),
                                                        gtk_callback_action_new(on_find_key, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}

static void trace_view_init(TraceView *self) {
  static const GActionEntry entries[] = {{"export-png", on_export},      {"export-svg", on_export},
                                         {"export-findings", on_export}, {"show-finding", on_show_finding, "u"},
                                         {"try-fix", on_try_fix, "u"},   {"diagnose-range", on_diagnose_range},
                                         {"whole-run", on_whole_run}};
  gtk_widget_init_template(GTK_WIDGET(self));
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "trace", G_ACTION_GROUP(self->actions));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "timeline", timeline_view_get_actions(self->timeline));
  summary_pane_attach(self->summary, self->timeline);
  buffers_pane_attach(self->buffers, self->timeline);
  events_pane_attach(self->events, self->timeline);
  selection_pane_attach(self->selection, self->timeline);
  search_box_attach(self->search, self->timeline, events_pane_get_filter(self->events));
  add_find_key(self);
  g_signal_connect_swapped(self->timeline, "picked", G_CALLBACK(on_picked), self);
  g_signal_connect_object(timeline_view_get_model(self->timeline), "grew", G_CALLBACK(show_loss), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(timeline_view_get_model(self->timeline), "selected", G_CALLBACK(offer_range), self,
                          G_CONNECT_SWAPPED);
  show_diagnosis(self);
}

static void finalize(GObject *object) {
  TraceView *self = RIFFLE_TRACE_VIEW(object);
  g_cancellable_cancel(self->diagnosing);
  g_cancellable_cancel(self->diagnosing_range);
  g_clear_object(&self->diagnosing);
  g_clear_object(&self->diagnosing_range);
  g_clear_pointer(&self->diagnosis, diagnosis_free);
  g_clear_pointer(&self->interim, diagnosis_free);
  g_clear_pointer(&self->range_diagnosis, diagnosis_free);
  g_object_unref(self->actions);
  G_OBJECT_CLASS(trace_view_parent_class)->finalize(object);
}

static void trace_view_class_init(TraceViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("diagnosed", trace_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("try-fix", trace_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
  g_signal_new("save", trace_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING,
               G_TYPE_POINTER);
  GType parts[] = {timeline_view_get_type(), findings_pane_get_type(), summary_pane_get_type(),
                   buffers_pane_get_type(),  events_pane_get_type(),   selection_pane_get_type(),
                   search_box_get_type(),    verdict_bar_get_type()};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    g_type_ensure(parts[i]);
  gtk_widget_class_set_css_name(widget, "traceview");
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/trace-view.ui");
  gtk_widget_class_bind_template_child(widget, TraceView, timeline);
  gtk_widget_class_bind_template_child(widget, TraceView, follow);
  gtk_widget_class_bind_template_child(widget, TraceView, search);
  gtk_widget_class_bind_template_child(widget, TraceView, loss);
  gtk_widget_class_bind_template_child(widget, TraceView, verdict);
  gtk_widget_class_bind_template_child(widget, TraceView, panes);
  gtk_widget_class_bind_template_child(widget, TraceView, findings);
  gtk_widget_class_bind_template_child(widget, TraceView, summary);
  gtk_widget_class_bind_template_child(widget, TraceView, buffers);
  gtk_widget_class_bind_template_child(widget, TraceView, events);
  gtk_widget_class_bind_template_child(widget, TraceView, range_banner);
  gtk_widget_class_bind_template_child(widget, TraceView, range_text);
  gtk_widget_class_bind_template_child(widget, TraceView, selection);

  g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
  gtk_css_provider_load_from_resource(style, "/riffle/workbench/trace-view.css");
  gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

void trace_view_set_trace(TraceView *self, Trace *trace) {
  g_cancellable_cancel(self->diagnosing);
  g_clear_object(&self->diagnosing);
  g_autoptr(Diagnosis) earlier = g_steal_pointer(&self->diagnosis);
  g_autoptr(Diagnosis) interim = g_steal_pointer(&self->interim);
  timeline_view_set_trace(self->timeline, trace);
  trace_view_set_trial(self, NULL);
  set_range(self, (Span){0});
}

/* The view may be gone, but then it has cancelled the task. */
static void on_diagnosed(GObject *unused, GAsyncResult *result, gpointer data) {
  TrafficLanes *maps = NULL;
  Diagnosis *diagnosis = diagnose_finish(result, &maps);
  if (!diagnosis)
    return;
  TraceView *self = data;
  self->diagnosis = diagnosis;
  trace_model_set_maps(timeline_view_get_model(self->timeline), maps);
  traffic_lanes_unref(maps);
  show_diagnosis(self);
  g_signal_emit_by_name(self, "diagnosed");
}

void trace_view_finish_judging(TraceView *self, Trace *part) {
  if (self->diagnosing)
    return;
  timeline_view_finish(self->timeline);
  self->diagnosing = g_cancellable_new();
  diagnose_start(part, timeline_view_get_ceiling(self->timeline), (Span){0}, self->diagnosing, on_diagnosed, self);
  show_diagnosis(self);
}

void trace_view_finish(TraceView *self) {
  trace_view_finish_judging(self, trace_model_get_trace(timeline_view_get_model(self->timeline)));
}

/* New cards would take a button from under the pointer or the focus. */
static gboolean is_being_read(TraceView *self) {
  GtkWidget *pane = gtk_stack_get_visible_child(self->panes);
  gboolean shows_diagnosis =
      pane == GTK_WIDGET(self->findings) || pane == GTK_WIDGET(self->summary) || pane == GTK_WIDGET(self->buffers);
  GtkStateFlags in_use = GTK_STATE_FLAG_PRELIGHT | GTK_STATE_FLAG_FOCUS_WITHIN;
  return shows_range(self) || (shows_diagnosis && (gtk_widget_get_state_flags(pane) & in_use));
}

void trace_view_show_interim(TraceView *self, Diagnosis *diagnosis) {
  if (diagnosis && (self->diagnosing || (self->interim && is_being_read(self)))) {
    diagnosis_free(diagnosis);
    return;
  }
  g_autoptr(Diagnosis) earlier = self->interim;
  self->interim = diagnosis;
  if (earlier || diagnosis)
    show_diagnosis(self);
}

const Diagnosis *trace_view_get_diagnosis(TraceView *self) {
  return self->diagnosis;
}

TimelineView *trace_view_get_timeline(TraceView *self) {
  return self->timeline;
}

gboolean trace_view_reveal_record(TraceView *self, guint64 record) {
  return timeline_view_reveal_record(self->timeline, record);
}

GtkWidget *trace_view_move_verdict(TraceView *self, GtkBox *box) {
  g_autoptr(GtkWidget) verdict = g_object_ref(GTK_WIDGET(self->verdict));
  gtk_box_remove(GTK_BOX(self), verdict);
  gtk_box_prepend(box, verdict);
  return GTK_WIDGET(self->verdict);
}

void trace_view_set_follow_label(TraceView *self, const char *label) {
  gtk_button_set_label(self->follow, label);
}

/* A stack only appends, so the panes that follow are taken out and put back. */
void trace_view_add_pane(TraceView *self, GtkWidget *pane, const char *name, const char *title) {
  gtk_stack_add_titled(self->panes, pane, name, title);
  static const char *const later[][2] = {
      {"summary", "Summary"}, {"buffers", "Buffers"}, {"events", "Events"}, {"selection", "Selection"}};
  for (gsize i = 0; i < G_N_ELEMENTS(later); i++) {
    g_autoptr(GtkWidget) moved = g_object_ref(gtk_stack_get_child_by_name(self->panes, later[i][0]));
    gtk_stack_remove(self->panes, moved);
    gtk_stack_add_titled(self->panes, moved, later[i][0], later[i][1]);
  }
}

void trace_view_show_pane(TraceView *self, const char *name) {
  gtk_stack_set_visible_child_name(self->panes, name);
}

void trace_view_leave_pane(TraceView *self, const char *name) {
  if (g_strcmp0(gtk_stack_get_visible_child_name(self->panes), name) == 0)
    trace_view_show_pane(self, "findings");
}

void trace_view_offer_pane(TraceView *self, const char *name, gboolean is_offered) {
  if (!is_offered)
    trace_view_leave_pane(self, name);
  gtk_stack_page_set_visible(gtk_stack_get_page(self->panes, gtk_stack_get_child_by_name(self->panes, name)),
                             is_offered);
}

void trace_view_offer_fixes(TraceView *self, FixOffer offer) {
  if (self->offer == offer)
    return;
  self->offer = offer;
  show_diagnosis(self);
}

void trace_view_set_trial(TraceView *self, const FixTrial *trial) {
  self->trial = trial ? *trial : (FixTrial){0};
  self->trial.change = g_intern_string(self->trial.change);
  self->trial.outcome = g_intern_string(self->trial.outcome);
  self->trial.results = g_intern_string(self->trial.results);
  self->trial.details = g_intern_string(self->trial.details);
  findings_pane_show_trial(self->findings, trial);
  if (trial)
    trace_view_show_pane(self, "findings");
}

GActionGroup *trace_view_get_actions(TraceView *self) {
  return G_ACTION_GROUP(self->actions);
}
