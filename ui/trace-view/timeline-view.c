#include "trace-view/timeline-private.h"

#include "chart/words.h"
#include "widgets/labels.h"

#include <math.h>

#define ZOOM_STEP 1.5
#define PAN_STEP 0.1
#define LIVE_EDGE_LENGTH (2 * NS_PER_SECOND)
#define OVERVIEW_INTERVAL (NS_PER_SECOND / 2)
#define NARROWEST_REVEALED 4 /* pixels */
#define REVEAL_FACTOR 10
/* An event is shown in a span this many times as long, where there is that much to see. */
#define WIDEST_CONTEXT 12
#define NARROWEST_CONTEXT 2
#define SELECTION_MARGIN 1.2
/* A chunk is shown with about one neighbour on each side. */
#define CHUNK_MARGIN 3
/* Strips collapse by what they hold over at least this part of the whole trace. */
#define LEAST_CONTEXT_PART 20

G_DEFINE_FINAL_TYPE(TimelineView, timeline_view, GTK_TYPE_DRAWING_AREA)

static Span own_whole(TimelineView *self) {
  const Timeline *timeline = timeline_view_get_timeline(self);
  gint64 begin = timeline ? timeline_get_begin(timeline) : 0;
  gint64 end = timeline ? timeline_get_end(timeline) : 0;
  return (Span){begin, MAX(MAX(end, self->lead.end), begin + 1)};
}

static Span own_lead(TimelineView *self) {
  Span whole = own_whole(self);
  if (span_length(self->lead) > 0)
    return (Span){CLAMP(whole.begin, self->lead.begin, self->lead.end - 1), self->lead.end};
  return trace_model_is_live(self->model) ? (Span){MAX(whole.begin, whole.end - LIVE_EDGE_LENGTH), whole.end} : whole;
}

static Span joined_with_tied(TimelineView *self, Span (*own)(TimelineView *)) {
  if (!self->tied || !timeline_view_get_timeline(self->tied))
    return own(self);
  return span_join(own(self), span_shift(own(self->tied), self->origin - self->tied->origin));
}

Span timeline_view_get_whole(TimelineView *self) {
  return joined_with_tied(self, own_whole);
}

Span timeline_view_get_span(TimelineView *self) {
  return self->follows ? joined_with_tied(self, own_lead) : self->span;
}

static void redraw(TimelineView *self) {
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (self->tied)
    gtk_widget_queue_draw(GTK_WIDGET(self->tied));
}

static void set_own_place(TimelineView *self, Span span, gboolean follows) {
  self->span = span;
  self->follows = follows;
  GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), "follow");
  g_simple_action_set_state(G_SIMPLE_ACTION(action), g_variant_new_boolean(follows));
}

static void set_place(TimelineView *self, Span span, gboolean follows) {
  set_own_place(self, span, follows);
  if (self->tied)
    set_own_place(self->tied, span_shift(span, self->tied->origin - self->origin), follows);
  redraw(self);
}

void timeline_view_show_span(TimelineView *self, Span span) {
  set_place(self, (Span){span.begin, MAX(span.end, span.begin + 1)}, FALSE);
}

void timeline_view_show_among(TimelineView *self, Span one, Span all) {
  Span least = span_resize(one, span_length(one) * NARROWEST_CONTEXT, timeline_view_get_whole(self));
  timeline_view_show_span(self, span_resize(one, span_length(one) * WIDEST_CONTEXT, span_join(all, least)));
}

void timeline_view_follow(TimelineView *self, gboolean follows) {
  set_place(self, timeline_view_get_span(self), follows);
}

/* The plots add up the devices, so the ceiling does too, if each has one. Those of two processes may be one
 * card or two, so they have none. */
static void look_up_ceiling(TimelineView *self) {
  const GPtrArray *devices = timeline_get_devices(timeline_view_get_timeline(self));
  if (devices->len == self->devices_looked_up)
    return;
  self->devices_looked_up = devices->len;
  self->cached_ceiling = (LinkRate){0};
  LinkRate sum = {0};
  guint32 process = ((const TraceRecord *)devices->pdata[0])->process;
  for (guint i = 0; i < devices->len; i++) {
    const TraceRecord *device = devices->pdata[i];
    DeviceLink rate = device->link;
    link_take_cached_rates(&rate, device->name, NULL);
    /* With shared memory there is no link, and chunks that fit a cache would beat the rate of a large copy. */
    if (device->flags || device->process != process || !(rate.upload > 0))
      return;
    sum = (LinkRate){sum.upload + rate.upload, sum.download + rate.download};
  }
  self->cached_ceiling = sum;
}

static LinkRate shown_ceiling(TimelineView *self) {
  LinkRate given = self->devices_looked_up > 1 ? (LinkRate){0} : self->ceiling;
  return (LinkRate){given.upload > 0 ? given.upload : self->cached_ceiling.upload,
                    given.download > 0 ? given.download : self->cached_ceiling.download};
}

/* Within a pass, the strips that collapse are the same at any zoom. */
static Span get_context(TimelineView *self, Span span, Span whole) {
  if (span_length(self->lead) > 0 && span.begin < self->lead.end && span.end > self->lead.begin)
    return self->lead;
  return span_resize(span, MAX(span_length(span), span_length(whole) / LEAST_CONTEXT_PART), whole);
}

static Chart lay_out_alone(TimelineView *self) {
  Chart chart = {timeline_view_get_timeline(self),
                 timeline_view_get_span(self),
                 timeline_view_get_whole(self),
                 self->origin,
                 shown_ceiling(self),
                 *trace_model_get_selection(self->model),
                 self->scroll,
                 self->found};
  chart.context = get_context(self, chart.span, chart.whole);
  if (self->drag.kind == DRAG_RANGE && self->drag.has_moved)
    chart.selection.range = self->drag.range;
  chart_lay_out(&chart, gtk_widget_get_width(GTK_WIDGET(self)), gtk_widget_get_height(GTK_WIDGET(self)));
  self->scroll = chart.scroll;
  return chart;
}

Chart timeline_view_lay_out(TimelineView *self) {
  Chart chart = lay_out_alone(self);
  if (self->tied && timeline_view_get_timeline(self->tied)) {
    g_auto(Chart) other = lay_out_alone(self->tied);
    chart_share_scales(&chart, &other);
  }
  return chart;
}

static Span reached_span(TimelineView *self) {
  Span span = timeline_view_get_span(self);
  return (Span){span.begin, MIN(span.end, timeline_get_end(timeline_view_get_timeline(self)))};
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer unused) {
  TimelineView *self = RIFFLE_TIMELINE_VIEW(area);
  const Timeline *timeline = timeline_view_get_timeline(self);
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(self), cairo);
  if (!timeline || timeline_get_lane_count(timeline) == 0) {
    pen_set_ink(&pen, INK_DIM);
    pen_write(&pen, trace_model_is_complete(self->model) ? "No events" : "No events yet", width / 2.0, height / 2.0,
              0.5);
    return;
  }
  g_auto(Chart) chart = timeline_view_lay_out(self);
  chart_paint(&chart, &pen);
  if (!isnan(self->pointer_x) && !self->drag.has_moved)
    chart_paint_hover(&chart, &pen, self->pointer_x, self->pointer_y);
  self->drawn = reached_span(self);
  self->drawn_at = clock_now();
}

/* Drawing takes time from a device that is the CPU, so a picture that is whole is drawn again only now and then. */
static void on_grew(TimelineView *self) {
  look_up_ceiling(self);
  Span span = reached_span(self);
  if (span.begin != self->drawn.begin || span.end != self->drawn.end || trace_model_is_complete(self->model) ||
      clock_now() - self->drawn_at > OVERVIEW_INTERVAL)
    redraw(self);
}

/* A screen reader hears what is selected. */
static void on_selected(TimelineView *self) {
  const Event *event = trace_model_get_selected(self->model);
  g_autofree char *summary = event ? event_dup_summary(event, self->origin) : g_strdup("Arrow keys select events");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, summary, -1);
  redraw(self);
}

void timeline_view_zoom(TimelineView *self, double steps) {
  g_auto(Chart) chart = timeline_view_lay_out(self);
  const Event *event = trace_model_get_selected(self->model);
  double x = self->pointer_x;
  if (isnan(x))
    x = event ? chart_x_of(&chart, event->begin) : chart.left + chart.width / 2;
  double anchor = CLAMP((x - chart.left) / chart.width, 0, 1);
  timeline_view_show_span(self, span_zoom(chart.span, pow(ZOOM_STEP, steps), anchor, chart.whole));
}

void timeline_view_pan(TimelineView *self, double steps) {
  timeline_view_show_span(self,
                          span_pan(timeline_view_get_span(self), steps * PAN_STEP, timeline_view_get_whole(self)));
}

void timeline_view_pick(TimelineView *self, EventNumber event, Span range) {
  gboolean is_something = event || span_length(range) > 0;
  if (is_something && trace_model_is_live(self->model))
    timeline_view_follow(self, FALSE);
  trace_model_select(self->model, event, range);
  if (is_something)
    g_signal_emit_by_name(self, "picked");
}

gboolean timeline_view_clear_selection(TimelineView *self) {
  const Selection *selection = trace_model_get_selection(self->model);
  if (!trace_model_get_selected(self->model) && span_length(selection->range) <= 0 && !selection->evidence)
    return FALSE;
  trace_model_select(self->model, 0, (Span){0});
  return TRUE;
}

void timeline_view_reveal(TimelineView *self, gboolean may_zoom) {
  const Event *event = trace_model_get_selected(self->model);
  if (!event)
    return;
  g_auto(Chart) chart = timeline_view_lay_out(self);
  Span own = {event->begin, event->end};
  if (may_zoom && chart_x_of(&chart, own.end) - chart_x_of(&chart, own.begin) < NARROWEST_REVEALED)
    timeline_view_show_span(self, span_resize(own, span_length(own) * REVEAL_FACTOR, chart.whole));
  else if (own.end <= chart.span.begin || own.begin >= chart.span.end)
    timeline_view_show_span(self, span_resize(own, span_length(chart.span), chart.whole));
  chart.span = timeline_view_get_span(self);
  chart_lay_out(&chart, gtk_widget_get_width(GTK_WIDGET(self)), gtk_widget_get_height(GTK_WIDGET(self)));
  const Strip *strip = chart_find_strip(&chart, timeline_get_lane(chart.timeline, event->lane));
  if (strip)
    self->scroll +=
        MIN(strip->band.top - chart.body.top, 0) + MAX(band_bottom(strip->band) - band_bottom(chart.body), 0);
  redraw(self);
}

static void show_with_margin(TimelineView *self, Span span, double margin) {
  gint64 length = (gint64)((double)span_length(span) * margin);
  timeline_view_show_span(self, span_resize(span, length, timeline_view_get_whole(self)));
}

void timeline_view_zoom_to_selection(TimelineView *self) {
  const Event *event = trace_model_get_selected(self->model);
  Span span = event ? (Span){event->begin, event->end} : trace_model_get_selection(self->model)->range;
  if (event || span_length(span) > 0)
    show_with_margin(self, span, SELECTION_MARGIN);
}

void timeline_view_zoom_to_chunk(TimelineView *self) {
  const ChunkLoad *load = trace_model_get_selected_chunk(self->model);
  if (load)
    show_with_margin(self, (Span){load->begin, load->end}, CHUNK_MARGIN);
}

void timeline_view_go_to_partner(TimelineView *self) {
  const Event *event = trace_model_get_selected(self->model);
  if (!event || !event->partner)
    return;
  timeline_view_pick(self, event->partner, (Span){0});
  timeline_view_reveal(self, FALSE);
}

gboolean timeline_view_reveal_record(TimelineView *self, guint64 record) {
  const Timeline *timeline = timeline_view_get_timeline(self);
  const ChunkLoad *load = timeline ? chunk_log_find_record(timeline_get_chunk_log(timeline), record) : NULL;
  if (!load)
    return FALSE;
  timeline_view_pick(self, load->steps[STEP_SCAN].longest, (Span){0});
  timeline_view_zoom_to_chunk(self);
  self->scroll = 0;
  return TRUE;
}

void timeline_view_set_found(TimelineView *self, const Highlight *found) {
  self->found = found;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_zoom(GSimpleAction *action, GVariant *unused, gpointer self) {
  if (timeline_view_get_timeline(self))
    timeline_view_zoom(self, g_str_equal(g_action_get_name(G_ACTION(action)), "zoom-in") ? 1 : -1);
}

static void on_fit(GSimpleAction *action, GVariant *unused, gpointer self) {
  timeline_view_show_span(self, timeline_view_get_whole(self));
}

static void on_follow(GSimpleAction *action, GVariant *state, gpointer self) {
  timeline_view_follow(self, g_variant_get_boolean(state));
}

static void timeline_view_init(TimelineView *self) {
  static const GActionEntry entries[] = {
      {"zoom-in", on_zoom}, {"zoom-out", on_zoom}, {"fit", on_fit}, {"follow", NULL, NULL, "true", on_follow}};
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  self->follows = TRUE;
  self->pointer_x = NAN;
  self->model = trace_model_new();
  g_signal_connect_object(self->model, "grew", G_CALLBACK(on_grew), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->model, "selected", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  gtk_widget_add_css_class(GTK_WIDGET(self), "view");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, "Timeline", -1);
  timeline_pointer_attach(self);
  timeline_keys_attach(self);
}

/* A popover's parent must place it. */
static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  GTK_WIDGET_CLASS(timeline_view_parent_class)->size_allocate(widget, width, height, baseline);
  if (RIFFLE_TIMELINE_VIEW(widget)->menu)
    gtk_popover_present(GTK_POPOVER(RIFFLE_TIMELINE_VIEW(widget)->menu));
}

static void dispose(GObject *object) {
  g_clear_pointer(&RIFFLE_TIMELINE_VIEW(object)->menu, gtk_widget_unparent);
  G_OBJECT_CLASS(timeline_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  TimelineView *self = RIFFLE_TIMELINE_VIEW(object);
  g_object_unref(self->model);
  g_clear_weak_pointer(&self->tied);
  g_object_unref(self->actions);
  G_OBJECT_CLASS(timeline_view_parent_class)->finalize(object);
}

static void timeline_view_class_init(TimelineViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WIDGET_CLASS(class)->size_allocate = size_allocate;
  g_signal_new("search", timeline_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_STRING);
  g_signal_new("picked", timeline_view_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "timeline");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

void timeline_view_set_trace(TimelineView *self, Trace *trace) {
  self->origin = 0;
  self->lead = (Span){0};
  self->ceiling = self->cached_ceiling = (LinkRate){0};
  self->devices_looked_up = 0;
  self->drag.kind = DRAG_NONE;
  trace_model_set_trace(self->model, trace);
  timeline_view_follow(self, TRUE);
}

void timeline_view_finish(TimelineView *self) {
  trace_model_finish(self->model);
}

const Timeline *timeline_view_get_timeline(TimelineView *self) {
  return trace_model_get_timeline(self->model);
}

TraceModel *timeline_view_get_model(TimelineView *self) {
  return self->model;
}

void timeline_view_set_origin(TimelineView *self, gint64 origin) {
  self->origin = origin;
  timeline_view_follow(self, self->follows);
}

/* While the trace is being read, its growth redraws the view. */
void timeline_view_set_lead(TimelineView *self, Span lead) {
  self->lead = lead;
  if (trace_model_is_complete(self->model))
    redraw(self);
}

void timeline_view_set_ceiling(TimelineView *self, LinkRate ceiling) {
  self->ceiling = ceiling;
  if (trace_model_is_complete(self->model))
    redraw(self);
}

LinkRate timeline_view_get_ceiling(TimelineView *self) {
  return self->ceiling;
}

void timeline_view_tie(TimelineView *self, TimelineView *other) {
  g_set_weak_pointer(&self->tied, other);
  g_set_weak_pointer(&other->tied, self);
  timeline_view_follow(self, self->follows);
}

GActionGroup *timeline_view_get_actions(TimelineView *self) {
  return G_ACTION_GROUP(self->actions);
}
