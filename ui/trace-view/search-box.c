#include "trace-view/search-box.h"

#include "chart/words.h"
#include "trace-view/event-matcher.h"
#include "widgets/labels.h"

/* The events are searched in the main loop, a part of a frame at a time. */
#define SLICE_SECONDS 0.006
#define EVENTS_BETWEEN_CLOCKS 2048
#define HELP                                                                                                           \
  "Highlight Events (Ctrl+F)\nWords match a name, label, lane or kind. Conditions look like duration > 5 ms, "         \
  "bytes >= 1 MiB, rate < 10 GB/s, start > 2 s, chunk 3, record 1200 or buffer A. Enter goes to the next."

struct _SearchBox {
  GtkBox parent;
  GtkEditable *entry;
  GtkWidget *hint, *count, *steps;
  TimelineView *timeline;
  TraceModel *model;

  /* These two are NULL while there is nothing to search for. */
  EventMatcher *matcher;
  Highlight *found;
  GPtrArray *lane_titles;
  EventNumber next_event;
  guint searcher; /* set while the search is behind the timeline */
};

G_DEFINE_FINAL_TYPE(SearchBox, search_box, GTK_TYPE_BOX)

static void show_count(SearchBox *self) {
  guint count = self->found->events->len;
  EventNumber selected = trace_model_get_selection(self->model)->event;
  g_autofree char *text =
      highlight_has(self->found, selected)
          ? g_strdup_printf("%s of %s", count_text(highlight_count_before(self->found, selected) + 1).text,
                            count_text(count).text)
          : g_strdup_printf("%s found", count > 0 ? count_text(count).text : "None");
  label_set(GTK_LABEL(self->count), text);
  gtk_widget_set_sensitive(self->steps, count > 0);
}

static gboolean search_some(gpointer data) {
  SearchBox *self = data;
  const Timeline *timeline = trace_model_get_timeline(self->model);
  const EventLog *log = timeline_get_log(timeline);
  while (self->lane_titles->len < timeline_get_lane_count(timeline))
    g_ptr_array_add(self->lane_titles, lane_dup_title(timeline, timeline_get_lane(timeline, self->lane_titles->len)));
  highlight_drop_before(self->found, event_log_get_first(log));
  guint earlier = self->found->events->len;
  gint64 start = clock_now();
  EventNumber number = MAX(self->next_event, event_log_get_first(log));
  for (; number < event_log_get_next(log); number++) {
    if (number % EVENTS_BETWEEN_CLOCKS == 0 && seconds_since(start) > SLICE_SECONDS)
      break;
    const Event *event = event_log_get(log, number);
    if (event_matcher_passes(self->matcher, event, self->lane_titles->pdata[event->lane]))
      highlight_add(self->found, number, event->lane);
  }
  self->next_event = number;
  show_count(self);
  if (self->found->events->len > earlier)
    timeline_view_set_found(self->timeline, self->found);
  if (number < event_log_get_next(log))
    return G_SOURCE_CONTINUE;
  self->searcher = 0;
  return G_SOURCE_REMOVE;
}

static void catch_up(SearchBox *self) {
  if (self->matcher && !self->searcher)
    self->searcher = g_idle_add(search_some, self);
}

static void forget(SearchBox *self) {
  g_clear_handle_id(&self->searcher, g_source_remove);
  if (self->timeline)
    timeline_view_set_found(self->timeline, NULL);
  g_clear_pointer(&self->matcher, event_matcher_free);
  g_clear_pointer(&self->found, highlight_free);
  g_ptr_array_set_size(self->lane_titles, 0);
  self->next_event = 0;
}

static void restart(SearchBox *self) {
  forget(self);
  g_autoptr(GError) error = NULL;
  g_autoptr(EventMatcher) matcher = event_matcher_new(gtk_editable_get_text(self->entry), &error);
  gboolean searches = matcher && !event_matcher_is_empty(matcher) && trace_model_get_timeline(self->model);
  label_set(GTK_LABEL(self->count), error ? error->message : "");
  gtk_widget_set_tooltip_text(self->count, error ? error->message : NULL);
  gtk_widget_set_css_classes(self->count, (const char *[]){"caption", "numeric", error ? "error" : NULL, NULL});
  gtk_widget_set_visible(self->hint, !searches && !error);
  gtk_widget_set_visible(self->count, searches || error);
  gtk_widget_set_visible(self->steps, searches);
  if (!searches)
    return;
  self->matcher = g_steal_pointer(&matcher);
  self->found = highlight_new();
  timeline_view_set_found(self->timeline, self->found);
  catch_up(self);
}

static void on_selected(SearchBox *self) {
  if (self->found)
    show_count(self);
}

/* The index of the first match that ends in or after the view, or the count of matches. */
static guint find_first_in_view(SearchBox *self) {
  const GArray *events = self->found->events;
  gint64 begin = timeline_view_get_span(self->timeline).begin;
  for (guint i = 0; i < events->len; i++) {
    const Event *event =
        timeline_get_event(trace_model_get_timeline(self->model), g_array_index(events, EventNumber, i));
    if (event && event->end > begin)
      return i;
  }
  return events->len;
}

/* It goes on from the selected event, or else from the view, and round from the last match to the first. */
static void step(SearchBox *self, gboolean is_forward) {
  guint count = self->found ? self->found->events->len : 0;
  if (count == 0)
    return;
  EventNumber selected = trace_model_get_selection(self->model)->event;
  guint next =
      selected ? highlight_count_before(self->found, selected + (is_forward ? 1 : 0)) : find_first_in_view(self);
  guint index = (is_forward ? next : next + count - 1) % count;
  timeline_view_pick(self->timeline, g_array_index(self->found->events, EventNumber, index), (Span){0});
  timeline_view_reveal(self->timeline, TRUE);
}

static void on_next(SearchBox *self) {
  step(self, TRUE);
}

static void on_previous(SearchBox *self) {
  step(self, FALSE);
}

/* The next Escape then clears the selection. */
static void on_stop(SearchBox *self) {
  gtk_editable_set_text(self->entry, "");
  gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

static GtkWidget *step_button_new(SearchBox *self, const char *icon, const char *name, GCallback act) {
  GtkWidget *button = icon_button_new(icon, name);
  gtk_widget_set_focus_on_click(button, FALSE);
  g_signal_connect_swapped(button, "clicked", act, self);
  return button;
}

static void search_box_init(SearchBox *self) {
  self->lane_titles = g_ptr_array_new_with_free_func(g_free);
  self->entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search events", "tooltip-text", HELP,
                             "width-chars", 8, "max-width-chars", 20, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->entry), "Search Events");
  g_object_connect(self->entry, "swapped-signal::search-changed", restart, self, "swapped-signal::activate", on_next,
                   self, "swapped-signal::next-match", on_next, self, "swapped-signal::previous-match", on_previous,
                   self, "swapped-signal::stop-search", on_stop, self, NULL);
  self->steps = box_new(GTK_ORIENTATION_HORIZONTAL, 0,
                        step_button_new(self, "go-previous-symbolic", "Previous Match", G_CALLBACK(on_previous)),
                        step_button_new(self, "go-next-symbolic", "Next Match", G_CALLBACK(on_next)), NULL);
  self->count = label_new_shrinking("", "");
  self->hint = label_new_shrinking("Drag to pan · Ctrl+wheel to zoom · Shift+drag to measure", "caption dim-label");
  /* The entry gets its room before the hint does. */
  gtk_label_set_max_width_chars(GTK_LABEL(self->hint), 1);
  gtk_box_set_spacing(GTK_BOX(self), 6);
  GtkWidget *parts[] = {GTK_WIDGET(self->entry), self->steps, self->count, self->hint};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    gtk_box_append(GTK_BOX(self), parts[i]);
}

static void finalize(GObject *object) {
  SearchBox *self = RIFFLE_SEARCH_BOX(object);
  forget(self);
  g_clear_weak_pointer(&self->timeline);
  g_ptr_array_unref(self->lane_titles);
  G_OBJECT_CLASS(search_box_parent_class)->finalize(object);
}

static void search_box_class_init(SearchBoxClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "searchbox");
}

void search_box_attach(SearchBox *self, TimelineView *timeline, GtkEditable *twin) {
  g_set_weak_pointer(&self->timeline, timeline);
  self->model = timeline_view_get_model(timeline);
  g_object_bind_property(self->entry, "text", twin, "text", G_BINDING_BIDIRECTIONAL);
  g_signal_connect_object(twin, "stop-search", G_CALLBACK(on_stop), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(timeline, "search", G_CALLBACK(gtk_editable_set_text), self->entry, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "replaced", G_CALLBACK(restart), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "grew", G_CALLBACK(catch_up), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "selected", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
  restart(self);
}

void search_box_focus(SearchBox *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}
