/* What the pointer and its wheel do to a timeline view. */
#include "trace-view/timeline-private.h"

#include <math.h>

#define MIN_DRAG 4 /* pixels */
#define SCROLL_STEP 30
#define SWIPE_PIXELS_A_STEP 40

static void on_motion(TimelineView *self, double x, double y) {
  self->pointer_x = x;
  self->pointer_y = y;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(TimelineView *self) {
  on_motion(self, NAN, NAN);
}

static gboolean on_scroll(TimelineView *self, double right, double down, GtkEventController *controller) {
  if (!timeline_view_get_timeline(self))
    return FALSE;
  if (gtk_event_controller_scroll_get_unit(GTK_EVENT_CONTROLLER_SCROLL(controller)) == GDK_SCROLL_UNIT_SURFACE) {
    right /= SWIPE_PIXELS_A_STEP;
    down /= SWIPE_PIXELS_A_STEP;
  }
  GdkModifierType keys = gtk_event_controller_get_current_event_state(controller);
  g_auto(Chart) chart = timeline_view_lay_out(self);
  if (keys & GDK_CONTROL_MASK) {
    timeline_view_zoom(self, -down);
  } else if (chart.strips_height > chart.body.height && !(keys & GDK_SHIFT_MASK) && fabs(down) > fabs(right)) {
    self->scroll += down * SCROLL_STEP;
    gtk_widget_queue_draw(GTK_WIDGET(self));
  } else {
    timeline_view_pan(self, right + down);
  }
  return TRUE;
}

static DragKind drag_kind_at(const Chart *chart, double x, double y, gboolean shifted) {
  if (y >= band_bottom(chart->overview))
    return shifted || band_holds(chart->ruler, y) ? DRAG_RANGE : DRAG_PAN;
  gboolean is_in_frame = x >= chart_x_in(chart, chart->whole, chart->span.begin) - MIN_DRAG &&
                         x <= chart_x_in(chart, chart->whole, chart->span.end) + MIN_DRAG;
  return is_in_frame && span_length(chart->span) < span_length(chart->whole) ? DRAG_FRAME : DRAG_BRUSH;
}

static void on_drag_begin(TimelineView *self, double x, double y, GtkEventController *controller) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (!timeline_view_get_timeline(self))
    return;
  g_auto(Chart) chart = timeline_view_lay_out(self);
  gboolean shifted = (gtk_event_controller_get_current_event_state(controller) & GDK_SHIFT_MASK) != 0;
  self->drag =
      (typeof(self->drag)){drag_kind_at(&chart, x, y, shifted), FALSE, x, y, chart.scroll, chart.span, chart.whole};
}

/* The times between the drag's start and the pointer, on an axis that shows `axis`. */
static Span dragged_over(const TimelineView *self, const Chart *chart, Span axis, double right) {
  double edge = chart->left + chart->width;
  gint64 from = chart_time_in(chart, axis, CLAMP(self->drag.x, chart->left, edge));
  gint64 to = chart_time_in(chart, axis, CLAMP(self->drag.x + right, chart->left, edge));
  return (Span){MIN(from, to), MAX(from, to)};
}

static void on_drag_update(TimelineView *self, double right, double down) {
  if (self->drag.kind == DRAG_NONE || (!self->drag.has_moved && hypot(right, down) < MIN_DRAG))
    return;
  self->drag.has_moved = TRUE;
  g_auto(Chart) chart = timeline_view_lay_out(self);
  Span span = self->drag.span;
  double share = right / chart.width;
  if (self->drag.kind == DRAG_PAN) {
    self->scroll = self->drag.scroll - down;
    span = span_pan(span, -share, chart.whole);
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "grabbing");
  } else if (self->drag.kind == DRAG_FRAME) {
    span = span_pan(span, share * (double)span_length(self->drag.whole) / (double)span_length(span), chart.whole);
  } else if (self->drag.kind == DRAG_BRUSH) {
    span = dragged_over(self, &chart, self->drag.whole, right);
  } else {
    self->drag.range = dragged_over(self, &chart, span, right);
  }
  timeline_view_show_span(self, span);
}

static void click(TimelineView *self, double x, double y) {
  g_auto(Chart) chart = timeline_view_lay_out(self);
  gint64 time = chart_time_in(&chart, chart.whole, x);
  if (y < band_bottom(chart.overview))
    timeline_view_show_span(self, span_resize((Span){time, time}, span_length(chart.span), chart.whole));
  else
    timeline_view_pick(self, chart_find_event(&chart, x, y), (Span){0});
}

static void on_drag_end(TimelineView *self) {
  if (self->drag.kind != DRAG_NONE && !self->drag.has_moved)
    click(self, self->drag.x, self->drag.y);
  else if (self->drag.kind == DRAG_RANGE)
    timeline_view_pick(self, 0, self->drag.range);
  self->drag = (typeof(self->drag)){DRAG_NONE};
  gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
}

/* The menu is for the event under the pointer, unless that lies in a range that has been measured. */
static void on_secondary_click(TimelineView *self, int presses, double x, double y) {
  if (!timeline_view_get_timeline(self))
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  g_auto(Chart) chart = timeline_view_lay_out(self);
  gint64 time = chart_time_at(&chart, x);
  if (time < chart.selection.range.begin || time >= chart.selection.range.end)
    timeline_view_pick(self, chart_find_event(&chart, x, y), (Span){0});
  on_leave(self);
  timeline_menu_show(self, x, y);
}

void timeline_pointer_attach(TimelineView *self) {
  GtkGesture *secondary = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);
  g_signal_connect_swapped(secondary, "pressed", G_CALLBACK(on_secondary_click), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(secondary));
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
  gtk_widget_add_controller(GTK_WIDGET(self), scroll);
  GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), drag);
}
