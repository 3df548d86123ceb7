#include "widgets/timeline-view.h"

#include "chart/chart.h"
#include "trace-view/trace-model.h"

#include <math.h>

#define ZOOM_STEP 1.5
#define PAN_STEP 0.1
#define FONT_SCALE 0.85

struct _TimelineView {
  GtkDrawingArea parent;
  TraceModel *model;
  TimelineView *tied;
  gint64 origin;
  Span lead;
  LinkRate ceiling;
  GSimpleActionGroup *actions;
  gboolean follows;
  Span span; /* while it does not follow */
  Span span_at_drag;
  Span drawn;                  /* the part of the last picture that the trace had reached */
  double pointer_x, pointer_y; /* NAN while the pointer is elsewhere */
};

G_DEFINE_FINAL_TYPE(TimelineView, timeline_view, GTK_TYPE_DRAWING_AREA)

static Span shift(Span span, gint64 by) {
  return (Span){span.begin + by, span.end + by};
}

static Span own_span(TimelineView *self, gboolean leads) {
  const Timeline *timeline = timeline_view_get_timeline(self);
  if (leads && span_length(self->lead) > 0)
    return self->lead;
  return timeline ? (Span){timeline_get_begin(timeline), timeline_get_end(timeline) + 1} : (Span){0, 1};
}

static Span joint_span(TimelineView *self, gboolean leads) {
  Span span = own_span(self, leads);
  Span other = self->tied ? shift(own_span(self->tied, leads), self->origin - self->tied->origin) : span;
  return (Span){MIN(span.begin, other.begin), MAX(span.end, other.end)};
}

static Span shown_span(TimelineView *self) {
  return self->follows ? joint_span(self, TRUE) : self->span;
}

static Span whole_span(TimelineView *self) {
  return joint_span(self, FALSE);
}

static Chart current_chart(TimelineView *self) {
  Chart chart = {
      .timeline = timeline_view_get_timeline(self), .span = shown_span(self), .ceiling = self->ceiling.upload};
  chart_lay_out(&chart, gtk_widget_get_width(GTK_WIDGET(self)), gtk_widget_get_height(GTK_WIDGET(self)));
  return chart;
}

static void set_follows(TimelineView *self, gboolean follows) {
  self->follows = follows;
  GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), "follow");
  g_simple_action_set_state(G_SIMPLE_ACTION(action), g_variant_new_boolean(follows));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void show_span(TimelineView *self, Span span) {
  self->span = span;
  set_follows(self, FALSE);
  if (self->tied) {
    self->tied->span = shift(span, self->tied->origin - self->origin);
    set_follows(self->tied, FALSE);
  }
}

static void zoom(TimelineView *self, double steps) {
  Chart chart = current_chart(self);
  double anchor = isnan(self->pointer_x) ? 0.5 : CLAMP((self->pointer_x - chart.left) / chart.width, 0, 1);
  show_span(self, span_zoom(chart.span, pow(ZOOM_STEP, steps), anchor, whole_span(self)));
}

static void pan(TimelineView *self, double steps) {
  show_span(self, span_pan(shown_span(self), steps * PAN_STEP, whole_span(self)));
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer unused) {
  TimelineView *self = RIFFLE_TIMELINE_VIEW(area);
  if (!timeline_view_get_timeline(self))
    return;
  GdkRGBA ink;
  gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(self)), &ink);
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_scale_new(FONT_SCALE));
  pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
  pango_layout_set_attributes(text, attributes);
  Chart chart = current_chart(self);
  Pen pen = {cairo, text, ink};
  chart_paint(&chart, &pen);
  if (!isnan(self->pointer_x))
    chart_paint_hover(&chart, &pen, self->pointer_x, self->pointer_y);
  self->drawn = (Span){chart.span.begin, MIN(chart.span.end, timeline_get_end(chart.timeline))};
}

static void on_motion(TimelineView *self, double x, double y) {
  self->pointer_x = x;
  self->pointer_y = y;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(TimelineView *self) {
  on_motion(self, NAN, NAN);
}

static gboolean on_scroll(TimelineView *self, double right, double down, GtkEventController *controller) {
  if (gtk_event_controller_get_current_event_state(controller) & GDK_CONTROL_MASK)
    zoom(self, -down);
  else
    pan(self, right + down);
  return TRUE;
}

static void on_drag_begin(TimelineView *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->span_at_drag = shown_span(self);
}

static void on_drag_update(TimelineView *self, double right, double down) {
  if (right != 0)
    show_span(self, span_pan(self->span_at_drag, -right / current_chart(self).width, whole_span(self)));
}

static void on_zoom_in(GSimpleAction *action, GVariant *unused, gpointer self) {
  zoom(self, 1);
}

static void on_zoom_out(GSimpleAction *action, GVariant *unused, gpointer self) {
  zoom(self, -1);
}

static void on_fit(GSimpleAction *action, GVariant *unused, gpointer self) {
  show_span(self, whole_span(self));
}

static void on_follow(GSimpleAction *action, GVariant *state, gpointer data) {
  TimelineView *self = data;
  self->span = shown_span(self);
  set_follows(self, g_variant_get_boolean(state));
}

static gboolean on_key(TimelineView *self, guint key, guint code, GdkModifierType modifiers) {
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  key = gdk_keyval_to_lower(key);
  if (key == GDK_KEY_w || key == GDK_KEY_s)
    zoom(self, key == GDK_KEY_w ? 1 : -1);
  else if (key == GDK_KEY_a || key == GDK_KEY_d)
    pan(self, key == GDK_KEY_d ? 1 : -1);
  else if (key == GDK_KEY_f)
    show_span(self, whole_span(self));
  else if (key == GDK_KEY_l)
    set_follows(self, TRUE);
  else
    return FALSE;
  return TRUE;
}

static void add_controllers(TimelineView *self) {
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
  GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  GtkEventController *controllers[] = {motion, scroll, drag, keys};
  for (gsize i = 0; i < G_N_ELEMENTS(controllers); i++)
    gtk_widget_add_controller(GTK_WIDGET(self), controllers[i]);
}

static void timeline_view_init(TimelineView *self) {
  static const GActionEntry entries[] = {
      {"zoom-in", on_zoom_in}, {"zoom-out", on_zoom_out}, {"fit", on_fit}, {"follow", NULL, NULL, "true", on_follow}};
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  self->pointer_x = NAN;
  self->model = trace_model_new();
  g_signal_connect_swapped(self->model, "grew", G_CALLBACK(gtk_widget_queue_draw), self);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  add_controllers(self);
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
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "timeline");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

void timeline_view_set_trace(TimelineView *self, Trace *trace) {
  trace_model_set_trace(self->model, trace);
  self->origin = 0;
  self->lead = (Span){0};
  self->ceiling = (LinkRate){0};
  set_follows(self, TRUE);
}

void timeline_view_finish(TimelineView *self) {
  trace_model_finish(self->model);
}

const Timeline *timeline_view_get_timeline(TimelineView *self) {
  return trace_model_get_timeline(self->model);
}

void timeline_view_set_origin(TimelineView *self, gint64 origin) {
  self->origin = origin;
}

void timeline_view_set_lead(TimelineView *self, Span lead) {
  self->lead = lead;
}

void timeline_view_set_ceiling(TimelineView *self, LinkRate ceiling) {
  self->ceiling = ceiling;
}

void timeline_view_tie(TimelineView *self, TimelineView *other) {
  g_set_weak_pointer(&self->tied, other);
  g_set_weak_pointer(&other->tied, self);
}

Span timeline_view_get_span(TimelineView *self) {
  return shown_span(self);
}

void timeline_view_show_span(TimelineView *self, Span span) {
  show_span(self, span);
}

GActionGroup *timeline_view_get_actions(TimelineView *self) {
  return G_ACTION_GROUP(self->actions);
}
