/* What keys do to a timeline view. */
#include "trace-view/timeline-private.h"

static void go_to(TimelineView *self, EventNumber event) {
  if (!event)
    return;
  timeline_view_pick(self, event, (Span){0});
  timeline_view_reveal(self, FALSE);
}

/* To the nearest event of the next lane down, or up. With nothing selected, it starts in the middle of the view. */
static void step_across(TimelineView *self, int step) {
  g_auto(Chart) chart = timeline_view_lay_out(self);
  const Event *event = trace_model_get_selected(self->model);
  const Strip *own = event ? chart_find_strip(&chart, timeline_get_lane(chart.timeline, event->lane)) : NULL;
  Span around = event ? (Span){MAX(event->begin, chart.span.begin), MIN(event->end, chart.span.end)} : chart.span;
  guint first = step > 0 ? 0 : chart.strips->len - 1;
  if (own)
    first = (guint)(own - chart_get_strip(&chart, 0) + step);
  for (guint i = first; i < chart.strips->len; i += step) {
    const Strip *strip = chart_get_strip(&chart, i);
    gboolean is_home = strip->kind == STRIP_LANE && strip->lane->kind != LANE_FAILURES && !strip->is_collapsed;
    EventNumber nearest = is_home ? lane_find_nearest(strip->lane, around.begin + span_length(around) / 2) : 0;
    if (nearest) {
      go_to(self, nearest);
      return;
    }
  }
}

static void step_along(TimelineView *self, int step) {
  const Event *event = trace_model_get_selected(self->model);
  if (event)
    go_to(self, lane_find_neighbour(timeline_get_lane(timeline_view_get_timeline(self), event->lane),
                                    trace_model_get_selection(self->model)->event, step > 0));
  else
    step_across(self, 1);
}

static void zoom(TimelineView *self, int step) {
  timeline_view_zoom(self, step);
}

static void pan(TimelineView *self, int step) {
  timeline_view_pan(self, step);
}

static void fit(TimelineView *self, int unused) {
  timeline_view_show_span(self, timeline_view_get_whole(self));
}

static void follow(TimelineView *self, int unused) {
  timeline_view_follow(self, TRUE);
}

static void measure_view(TimelineView *self, int unused) {
  timeline_view_pick(self, 0, timeline_view_get_span(self));
}

static void zoom_to_selection(TimelineView *self, int unused) {
  timeline_view_zoom_to_selection(self);
}

static void go_to_partner(TimelineView *self, int unused) {
  timeline_view_go_to_partner(self);
}

static void show_menu(TimelineView *self, int unused) {
  timeline_menu_show(self, gtk_widget_get_width(GTK_WIDGET(self)) / 2.0, gtk_widget_get_height(GTK_WIDGET(self)) / 2.0);
}

static const struct {
  guint key;
  void (*act)(TimelineView *self, int step);
  int step;
} bindings[] = {
    {.key = GDK_KEY_w, .act = zoom, .step = 1},
    {.key = GDK_KEY_s, .act = zoom, .step = -1},
    {.key = GDK_KEY_a, .act = pan, .step = -1},
    {.key = GDK_KEY_d, .act = pan, .step = 1},
    {.key = GDK_KEY_f, .act = fit},
    {.key = GDK_KEY_l, .act = follow},
    {.key = GDK_KEY_m, .act = measure_view},
    {.key = GDK_KEY_z, .act = zoom_to_selection},
    {.key = GDK_KEY_c, .act = go_to_partner},
    {.key = GDK_KEY_Menu, .act = show_menu},
    {.key = GDK_KEY_Left, .act = step_along, .step = -1},
    {.key = GDK_KEY_Right, .act = step_along, .step = 1},
    {.key = GDK_KEY_Up, .act = step_across, .step = -1},
    {.key = GDK_KEY_Down, .act = step_across, .step = 1},
};

static gboolean on_key(TimelineView *self, guint key, guint code, GdkModifierType modifiers) {
  /* Keys that the menu leaves come here too. */
  if (self->menu && gtk_widget_get_visible(self->menu))
    return FALSE;
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK) || !timeline_view_get_timeline(self))
    return FALSE;
  if (key == GDK_KEY_F10 && modifiers & GDK_SHIFT_MASK)
    key = GDK_KEY_Menu;
  if (key == GDK_KEY_Escape)
    return timeline_view_clear_selection(self);
  for (gsize i = 0; i < G_N_ELEMENTS(bindings); i++) {
    if (bindings[i].key == gdk_keyval_to_lower(key)) {
      bindings[i].act(self, bindings[i].step);
      return TRUE;
    }
  }
  return FALSE;
}

void timeline_keys_attach(TimelineView *self) {
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
