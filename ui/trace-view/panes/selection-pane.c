#include "trace-view/panes/selection-pane.h"

#include "chart/words.h"
#include "device/opencl.h"
#include "diagnose/report/site.h"
#include "support/printable.h"
#include "trace-view/panes/site-row.h"
#include "trace-view/panes/stamp-bar.h"
#include "trace-view/range-figures.h"
#include "widgets/labels.h"

#define MOST_ARGUMENTS 32
/* A label is laid out whole, however little of it shows. */
#define MOST_LOG_CHARACTERS 8000

struct _SelectionPane {
  AdwBin parent;
  TimelineView *timeline;
  TraceModel *model;
  gboolean is_stale;
  /* The boxes of the page that is being built. */
  GtkBox *page, *heading, *figures, *links;
};

G_DEFINE_FINAL_TYPE(SelectionPane, selection_pane, ADW_TYPE_BIN)

static GtkBox *append_box(GtkBox *parent, GtkOrientation orientation, int spacing) {
  GtkWidget *box = gtk_box_new(orientation, spacing);
  gtk_box_append(parent, box);
  return GTK_BOX(box);
}

static void append_line(GtkBox *box, const char *text, const char *classes) {
  GtkWidget *label = label_new(text, classes);
  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
  gtk_box_append(box, label);
}

static void start_page(SelectionPane *self, const char *title, const char *subtitle) {
  self->heading = append_box(self->page, GTK_ORIENTATION_HORIZONTAL, 12);
  append_line(self->heading, title, "heading");
  append_line(self->heading, subtitle, "dim-label numeric");
  self->figures = append_box(self->page, GTK_ORIENTATION_HORIZONTAL, 28);
}

/* An empty value is left out. */
static void add_figure(SelectionPane *self, const char *name, const char *value) {
  if (!*value)
    return;
  GtkBox *tile = append_box(self->figures, GTK_ORIENTATION_VERTICAL, 0);
  append_line(tile, value, "numeric");
  append_line(tile, name, "caption dim-label");
}

static void add_link(SelectionPane *self, const char *relation, EventNumber number) {
  const Timeline *timeline = trace_model_get_timeline(self->model);
  const Event *event = timeline_get_event(timeline, number);
  if (!event)
    return;
  g_autofree char *title = event_dup_title(event);
  g_autofree char *text =
      g_strdup_printf("%s %s, on %s", relation, title, timeline_get_lane(timeline, event->lane)->name);
  GtkWidget *label = label_new(text, "caption");
  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "halign", GTK_ALIGN_START,
                                   "action-name", "selection.go", "action-target", g_variant_new_uint64(number), NULL);
  gtk_widget_add_css_class(button, "accent");
  gtk_box_append(self->links, button);
}

/* The command that still held an in-order queue when this one joined it, or 0. */
static EventNumber find_ahead(const Timeline *timeline, EventNumber number) {
  const Event *command = timeline_get_event(timeline, number);
  const Lane *lane = timeline_get_lane(timeline, command->lane);
  EventNumber before = lane->out_of_order ? 0 : lane_find_neighbour(lane, number, FALSE);
  return before && timeline_get_event(timeline, before)->end > command->queued ? before : 0;
}

static void add_links(SelectionPane *self, const Event *event, EventNumber command) {
  const Selection *selection = trace_model_get_selection(self->model);
  add_link(self, event->kind == EVENT_COMMAND ? "Enqueued by" : "Enqueued", event->partner);
  guint shown = 0;
  for (guint i = 0; i < TRACE_MAX_WAITS; i++) {
    add_link(self, "Waited for", selection->awaited[i]);
    shown += selection->awaited[i] != 0;
  }
  if (command)
    add_link(self, "Queued behind", find_ahead(trace_model_get_timeline(self->model), command));
  if (event->wait_count > shown) {
    g_autofree char *text = g_strdup_printf("Its wait list had %u events in all", event->wait_count);
    append_line(self->links, text, "caption dim-label");
  }
}

static void add_work_size(SelectionPane *self, const KernelLaunch *launch) {
  g_autofree char *sizes = launch_dup_sizes(launch);
  add_figure(self, "Work size", sizes ? sizes : "");
}

static void add_arguments(SelectionPane *self, const KernelLaunch *launch) {
  static const char *const accesses[] = {[0] = "is given",
                                         [ARGUMENT_MAY_READ] = "may read",
                                         [ARGUMENT_MAY_WRITE] = "may write",
                                         [ARGUMENT_MAY_READ | ARGUMENT_MAY_WRITE] = "may read and write"};
  for (guint32 i = 0; i < MIN(launch->count, MOST_ARGUMENTS); i++) {
    const BufferArgument *argument = &launch->arguments[i];
    g_autofree char *text =
        g_strdup_printf("It %s %s of buffer %" G_GUINT64_FORMAT, accesses[argument->access % G_N_ELEMENTS(accesses)],
                        size_text(argument->bytes).text, argument->buffer);
    append_line(self->links, text, "caption numeric argument");
  }
  if (launch->reaches_more || launch->count > MOST_ARGUMENTS)
    append_line(self->links, "It may also reach memory that is not listed", "caption dim-label argument");
}

static GtkWidget *build_log_new(const char *log) {
  g_autoptr(GString) text = g_string_new(NULL);
  printable_append(text, log, strlen(log), FALSE);
  if (g_utf8_strlen(text->str, -1) > MOST_LOG_CHARACTERS) {
    g_string_truncate(text, (gsize)(g_utf8_offset_to_pointer(text->str, MOST_LOG_CHARACTERS) - text->str));
    g_string_append(text, "…");
  }
  GtkWidget *label = label_new_wrapping(g_strchomp(text->str), "source build-log");
  gtk_label_set_selectable(GTK_LABEL(label), TRUE);
  return label;
}

static void add_chunk(SelectionPane *self, const Event *event) {
  const ChunkLoad *load = trace_model_get_selected_chunk(self->model);
  g_autofree char *title = chunk_dup_title(&event->chunk);
  g_autofree char *times = load ? chunk_load_dup_times(load) : NULL;
  g_autofree char *text = g_strjoin(". ", title, times, NULL);
  gtk_box_append(self->page, label_new_wrapping(text, "numeric"));
}

static void show_event(SelectionPane *self, const Event *event) {
  const Timeline *timeline = trace_model_get_timeline(self->model);
  g_autofree char *title = event_dup_title(event);
  g_autofree char *lane = lane_dup_title(timeline, timeline_get_lane(timeline, event->lane));
  g_autofree char *subtitle = g_strdup_printf("%s on %s", event_kind_name(event->kind), lane);
  start_page(self, title, subtitle);
  SideTables *tables = trace_get_side_tables(trace_model_get_trace(self->model));
  const KernelLaunch *launch =
      event->activity == ACTIVITY_KERNEL ? side_tables_get_launch(tables, event->launch) : NULL;
  const char *log = event->activity == ACTIVITY_BUILD ? side_tables_get_log(tables, event->log) : NULL;
  if (event->unreturned)
    append_line(self->heading, "Never returned: its process ended inside it", "error");
  add_figure(self, "Failed", event->status < 0 ? opencl_status_name(event->status) : "");
  add_figure(self, "Start", instant_text(event->begin, 1).text);
  add_figure(self, event->unreturned ? "Until the end" : "Duration", length_text(event->end - event->begin).text);
  add_figure(self, "Bytes", event->bytes ? size_text(event->bytes).text : "");
  add_figure(self, "Rate", event_get_rate(event) > 0 ? rate_text(event_get_rate(event), "B/s").text : "");
  add_figure(self, "Memory", event->memory ? memory_name(event->memory) : "");
  add_figure(self, "Call", event->blocking ? "blocking" : "");
  g_autofree char *buffer = event->buffer ? g_strdup_printf("%" G_GUINT64_FORMAT, event->buffer) : g_strdup("");
  /* A chunk's buffer goes by the letter of its lane. */
  add_figure(self, event->chunk.load ? "Allocation" : "Buffer", buffer);
  add_work_size(self, launch);
  if (event->chunk.load)
    add_chunk(self, event);
  if (event->stack)
    gtk_box_append(self->page, site_row_new(tables, event->stack, NULL));
  if (log)
    gtk_box_append(self->page, build_log_new(log));

  gboolean is_command = event->kind == EVENT_COMMAND;
  EventNumber own = trace_model_get_selection(self->model)->event;
  EventNumber command = is_command ? own : event->partner;
  GtkBox *columns = append_box(self->page, GTK_ORIENTATION_HORIZONTAL, 24);
  gtk_box_set_homogeneous(columns, TRUE);
  if (command)
    gtk_box_append(columns, stamp_bar_new(is_command ? timeline_get_event(timeline, event->partner) : event,
                                          timeline_get_event(timeline, command)));
  self->links = append_box(columns, GTK_ORIENTATION_VERTICAL, 0);
  add_links(self, event, command);
  if (launch)
    add_arguments(self, launch);
}

static void add_named_figure(SelectionPane *self, const Figures *figures, Figure figure) {
  add_figure(self, figure_name(figure), figure_text(figures, figure).text);
}

static void add_time_with_share(SelectionPane *self, const Figures *figures, Figure figure) {
  g_autofree char *text = g_strdup_printf("%s, %.0f%%", figure_text(figures, figure).text,
                                          100 * figures->of[figure] / figures->of[FIGURE_TIME]);
  add_figure(self, figure_name(figure), text);
}

static void show_range(SelectionPane *self, Span range) {
  Figures figures = range_figures_measure(trace_model_get_timeline(self->model), range);
  g_autofree char *title = g_strdup_printf("A range of %s", figure_text(&figures, FIGURE_TIME).text);
  g_autofree char *subtitle = range_dup_text(range);
  start_page(self, title, subtitle);
  gtk_box_append(self->heading,
                 g_object_new(GTK_TYPE_BUTTON, "label", "_Diagnose Range", "use-underline", TRUE, "action-name",
                              "trace.diagnose-range", "tooltip-text", "Find What Costs Time in This Range", "hexpand",
                              TRUE, "halign", GTK_ALIGN_END, NULL));
  add_time_with_share(self, &figures, FIGURE_TRANSFER_TIME);
  add_time_with_share(self, &figures, FIGURE_KERNEL_TIME);
  add_time_with_share(self, &figures, FIGURE_IDLE_TIME);
  add_named_figure(self, &figures, FIGURE_OVERLAP);
  add_named_figure(self, &figures, FIGURE_COMMANDS);

  self->figures = append_box(self->page, GTK_ORIENTATION_HORIZONTAL, 28);
  add_named_figure(self, &figures, FIGURE_UPLOADED);
  add_named_figure(self, &figures, FIGURE_UPLOAD_THROUGHPUT);
  add_time_with_share(self, &figures, FIGURE_UPLOAD_TIME);
  add_named_figure(self, &figures, FIGURE_DOWNLOADED);
  add_named_figure(self, &figures, FIGURE_DOWNLOAD_THROUGHPUT);
  add_time_with_share(self, &figures, FIGURE_DOWNLOAD_TIME);
}

/* A hidden pane waits until it is shown, since a long range takes a while to add up. */
static void refresh(SelectionPane *self) {
  self->is_stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->is_stale)
    return;
  self->page = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));
  gtk_widget_add_css_class(GTK_WIDGET(self->page), "pane-page");
  const Event *event = trace_model_get_selected(self->model);
  Span range = trace_model_get_selection(self->model)->range;
  if (event)
    show_event(self, event);
  else if (span_length(range) > 0)
    show_range(self, range);
  else
    gtk_box_append(self->page,
                   label_new_wrapping("Click an event for its site, its stamps and what it waited for. Drag "
                                      "along the ruler, or with Shift, for a range’s figures and findings.",
                                      "dim-label"));
  adw_bin_set_child(ADW_BIN(self), scroller_new(GTK_WIDGET(self->page)));
}

static void on_go(GtkWidget *pane, const char *action, GVariant *number) {
  SelectionPane *self = RIFFLE_SELECTION_PANE(pane);
  EventNumber event = g_variant_get_uint64(number);
  /* Selecting destroys the button, so the focus must move first. */
  gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
  trace_model_select(self->model, event, (Span){0});
  timeline_view_reveal(self->timeline, FALSE);
}

static void map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(selection_pane_parent_class)->map(widget);
  if (RIFFLE_SELECTION_PANE(widget)->is_stale)
    refresh(RIFFLE_SELECTION_PANE(widget));
}

static void selection_pane_init(SelectionPane *self) {
  self->is_stale = TRUE;
}

static void selection_pane_class_init(SelectionPaneClass *class) {
  GTK_WIDGET_CLASS(class)->map = map;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "selectionpane");
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "selection.go", "t", on_go);
}

void selection_pane_attach(SelectionPane *self, TimelineView *timeline) {
  self->timeline = timeline;
  self->model = timeline_view_get_model(timeline);
  g_signal_connect_object(self->model, "selected", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
}
