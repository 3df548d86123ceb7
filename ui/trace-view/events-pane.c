#include "trace-view/events-pane.h"

#include "support/units.h"
#include "trace-view/event-table.h"

#define LIVE_REFRESH_INTERVAL (2 * NS_PER_SECOND)

struct _EventsPane {
  GtkBox parent;
  GtkEditable *search;
  GtkLabel *count;
  GtkMenuButton *sort;
  EventTable *table;

  TimelineView *timeline;
  TraceModel *model;
  GCancellable *querying; /* set while a query runs */
  gboolean is_stale;
  /* Of the last query. */
  Span range;
  EventNumber next_event;
  gint64 asked_at;
};

G_DEFINE_FINAL_TYPE(EventsPane, events_pane, GTK_TYPE_BOX)

static void run_in_thread(GTask *task, gpointer source, gpointer query, GCancellable *cancellable) {
  event_query_run(query, cancellable);
  g_task_return_pointer(task, query, (GDestroyNotify)event_query_free);
}

static char *dup_count_text(const EventsPane *self, const EventQuery *query) {
  guint count = event_query_get_count(query);
  guint total = event_query_get_total(query);
  g_autofree char *part = count < total ? g_strconcat(count_text(count).text, " of ", NULL) : g_strdup("");
  return g_strconcat(part, count_text(total).text, total == 1 ? " event" : " events",
                     trace_model_is_complete(self->model) ? "" : " so far",
                     span_length(self->range) > 0 ? ", in the selected range" : "", NULL);
}

/* The pane may be gone, but then it has cancelled the task. As the task's source it could be finalized in the worker.
 */
static void on_found(GObject *unused, GAsyncResult *result, gpointer data) {
  EventQuery *query = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!query)
    return;
  EventsPane *self = data;
  g_clear_object(&self->querying);
  g_autofree char *count = dup_count_text(self, query);
  gtk_label_set_text(self->count, count);
  event_table_take_query(self->table, query);
  event_table_choose(self->table, trace_model_get_selection(self->model)->event);
}

static void cancel_query(EventsPane *self) {
  self->is_stale |= self->querying != NULL;
  g_cancellable_cancel(self->querying);
  g_clear_object(&self->querying);
}

/* A hidden table waits until it is shown. */
static void refresh(EventsPane *self) {
  cancel_query(self);
  const Timeline *timeline = trace_model_get_timeline(self->model);
  self->is_stale = !timeline || !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->is_stale)
    return;
  self->next_event = event_log_get_next(timeline_get_log(timeline));
  self->asked_at = clock_now();
  EventFilter filter = {gtk_editable_get_text(self->search), self->range};
  event_table_get_order(self->table, &filter);
  self->querying = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->querying, on_found, self);
  g_task_set_task_data(task, event_query_new(timeline, &filter), NULL);
  g_task_run_in_thread(task, run_in_thread);
}

/* The rows of a growing trace hold still for someone who is reading them. */
static void on_grew(EventsPane *self) {
  gboolean has_more = event_log_get_next(timeline_get_log(trace_model_get_timeline(self->model))) != self->next_event;
  gboolean is_due = has_more && !self->querying && clock_now() - self->asked_at > LIVE_REFRESH_INTERVAL &&
                    event_table_is_at_top(self->table) && !event_table_get_chosen(self->table);
  self->is_stale |= has_more;
  if (is_due || trace_model_is_complete(self->model))
    refresh(self);
}

static void on_replaced(EventsPane *self) {
  self->range = (Span){0};
  event_table_take_query(self->table, NULL);
  refresh(self);
}

/* The range stays while its own rows are being chosen. */
static void on_selected(EventsPane *self) {
  const Selection *selection = trace_model_get_selection(self->model);
  if (selection->event && selection->event == event_table_get_chosen(self->table))
    return;
  gboolean has_moved = selection->range.begin != self->range.begin || selection->range.end != self->range.end;
  self->range = selection->range;
  if (has_moved || selection->event >= self->next_event)
    refresh(self);
  else if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    event_table_choose(self->table, selection->event);
}

static void on_chosen(EventsPane *self) {
  trace_model_select(self->model, event_table_get_chosen(self->table), self->range);
  timeline_view_reveal(self->timeline, TRUE);
}

static void on_sort(GtkWidget *pane, const char *action, GVariant *field) {
  event_table_sort(RIFFLE_EVENTS_PANE(pane)->table, (Field)g_variant_get_int32(field));
}

static void map(GtkWidget *widget) {
  EventsPane *self = RIFFLE_EVENTS_PANE(widget);
  GTK_WIDGET_CLASS(events_pane_parent_class)->map(widget);
  if (self->is_stale)
    refresh(self);
  else
    event_table_choose(self->table, trace_model_get_selection(self->model)->event);
}

static void unmap(GtkWidget *widget) {
  cancel_query(RIFFLE_EVENTS_PANE(widget));
  GTK_WIDGET_CLASS(events_pane_parent_class)->unmap(widget);
}

/* The headers cannot take the focus, so a menu sorts too. */
static void events_pane_init(EventsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GMenu) menu = g_menu_new();
  for (Field field = 0; field < FIELD_COUNT; field++) {
    g_autofree char *action = g_strdup_printf("events.sort(%d)", field);
    g_menu_append(menu, event_table_get_title(field), action);
  }
  gtk_menu_button_set_menu_model(self->sort, G_MENU_MODEL(menu));
}

static void events_pane_class_init(EventsPaneClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->map = map;
  widget->unmap = unmap;
  g_type_ensure(event_table_get_type());
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/events-pane.ui");
  gtk_widget_class_bind_template_child(widget, EventsPane, search);
  gtk_widget_class_bind_template_child(widget, EventsPane, count);
  gtk_widget_class_bind_template_child(widget, EventsPane, sort);
  gtk_widget_class_bind_template_child(widget, EventsPane, table);
  gtk_widget_class_install_action(widget, "events.sort", "i", on_sort);
}

void events_pane_attach(EventsPane *self, TimelineView *timeline) {
  self->timeline = timeline;
  self->model = timeline_view_get_model(timeline);
  g_signal_connect_object(self->model, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "grew", G_CALLBACK(on_grew), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "selected", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->search, "search-changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped(self->table, "sorted", G_CALLBACK(refresh), self);
  g_signal_connect_swapped(self->table, "chosen", G_CALLBACK(on_chosen), self);
}
