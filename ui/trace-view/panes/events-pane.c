#include "trace-view/panes/events-pane.h"

#include "support/units.h"
#include "trace-view/panes/event-query.h"
#include "widgets/data-table.h"
#include "widgets/labels.h"

#define SEARCH_WIDTH 290
#define LIVE_REFRESH_INTERVAL (2 * NS_PER_SECOND)

struct _EventsPane {
  AdwBin parent;
  GtkEditable *search;
  GtkLabel *count;
  DataTable *table;
  EventQuery *query; /* whose rows the table shows, or NULL */

  TimelineView *timeline;
  TraceModel *model;
  GCancellable *querying; /* set while a query runs */
  gboolean is_stale;
  /* Of the last query. */
  Span range;
  EventNumber next_event;
  gint64 asked_at;
};

G_DEFINE_FINAL_TYPE(EventsPane, events_pane, ADW_TYPE_BIN)

static const DataColumn columns[FIELD_COUNT] = {
    [FIELD_START] = {.title = "Start", .width = 140, .is_number = TRUE},
    [FIELD_DURATION] = {.title = "Duration", .width = 90, .is_number = TRUE},
    [FIELD_LANE] = {.title = "Lane", .width = 130},
    [FIELD_NAME] = {.title = "Name"},
    [FIELD_CHUNK] = {.title = "Chunk", .width = 78, .is_number = TRUE},
    [FIELD_BYTES] = {.title = "Bytes", .width = 90, .is_number = TRUE},
    [FIELD_RATE] = {.title = "Rate", .width = 100, .is_number = TRUE},
    [FIELD_MEMORY] = {.title = "Memory", .width = 120},
};

static char *dup_text(gpointer pane, guint row, guint column) {
  return event_query_dup_text(RIFFLE_EVENTS_PANE(pane)->query, row, column);
}

static void take_query(EventsPane *self, EventQuery *query) {
  g_autoptr(EventQuery) old = self->query;
  self->query = query;
  data_table_set_rows(self->table, query ? event_query_get_count(query) : 0);
}

EventNumber events_pane_get_chosen(EventsPane *self) {
  guint row = data_table_get_chosen(self->table);
  return row == NO_ROW ? 0 : event_query_get_event(self->query, row);
}

static void choose_selected(EventsPane *self) {
  if (self->query)
    data_table_choose(self->table, event_query_find_row(self->query, trace_model_get_selection(self->model)->event));
}

DataTable *events_pane_get_table(EventsPane *self) {
  return self->table;
}

GtkEditable *events_pane_get_filter(EventsPane *self) {
  return self->search;
}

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
  data_table_show_column(self->table, FIELD_CHUNK,
                         timeline_get_chunk_log(trace_model_get_timeline(self->model))->len > 0);
  take_query(self, query);
  choose_selected(self);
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
  filter.order = data_table_get_order(self->table, &filter.descending);
  self->querying = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->querying, on_found, self);
  g_task_set_task_data(task, event_query_new(timeline, &filter), NULL);
  g_task_run_in_thread(task, run_in_thread);
}

/* The rows of a growing trace hold still for someone who is reading them. */
static void on_grew(EventsPane *self) {
  gboolean has_more = event_log_get_next(timeline_get_log(trace_model_get_timeline(self->model))) != self->next_event;
  gboolean is_due = has_more && !self->querying && clock_now() - self->asked_at > LIVE_REFRESH_INTERVAL &&
                    data_table_is_at_top(self->table) && !events_pane_get_chosen(self);
  self->is_stale |= has_more;
  if (is_due || trace_model_is_complete(self->model))
    refresh(self);
}

static void on_replaced(EventsPane *self) {
  self->range = (Span){0};
  take_query(self, NULL);
  refresh(self);
}

/* The range stays while its own rows are being chosen. */
static void on_selected(EventsPane *self) {
  const Selection *selection = trace_model_get_selection(self->model);
  if (selection->event && selection->event == events_pane_get_chosen(self))
    return;
  gboolean has_moved = selection->range.begin != self->range.begin || selection->range.end != self->range.end;
  self->range = selection->range;
  if (has_moved || selection->event >= self->next_event)
    refresh(self);
  else if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    choose_selected(self);
}

static void on_chosen(EventsPane *self) {
  trace_model_select(self->model, events_pane_get_chosen(self), self->range);
  timeline_view_reveal(self->timeline, TRUE);
}

static void map(GtkWidget *widget) {
  EventsPane *self = RIFFLE_EVENTS_PANE(widget);
  GTK_WIDGET_CLASS(events_pane_parent_class)->map(widget);
  if (self->is_stale)
    refresh(self);
  else
    choose_selected(self);
}

static void unmap(GtkWidget *widget) {
  cancel_query(RIFFLE_EVENTS_PANE(widget));
  GTK_WIDGET_CLASS(events_pane_parent_class)->unmap(widget);
}

static void events_pane_init(EventsPane *self) {
  static const DataTableKind kind = {
      .name = "Events", .columns = columns, .column_count = FIELD_COUNT, .dup_text = dup_text};
  self->table = data_table_new(&kind, self);
  self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Filter, as in duration > 5 ms",
                              "width-request", SEARCH_WIDTH, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->search), "Filter Events");
  self->count = GTK_LABEL(label_new_shrinking("", "caption dim-label numeric"));
  GtkWidget *header = pane_header_new(self->search, self->count, data_table_new_sort_button(self->table), NULL);
  adw_bin_set_child(ADW_BIN(self), box_new(GTK_ORIENTATION_VERTICAL, 0, header, self->table, NULL));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_EVENTS_PANE(object)->query, event_query_free);
  G_OBJECT_CLASS(events_pane_parent_class)->finalize(object);
}

static void events_pane_class_init(EventsPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->map = map;
  GTK_WIDGET_CLASS(class)->unmap = unmap;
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
