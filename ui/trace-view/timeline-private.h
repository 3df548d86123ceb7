/* The inside of a timeline view, for the files that take its input. */
#pragma once

#include "trace-view/timeline-view.h"

typedef enum {
  DRAG_NONE,
  DRAG_PAN,
  DRAG_RANGE,
  DRAG_FRAME, /* of the overview */
  DRAG_BRUSH, /* a new frame there */
} DragKind;

struct _TimelineView {
  GtkDrawingArea parent;
  TraceModel *model;
  GSimpleActionGroup *actions;
  TimelineView *tied;
  gint64 origin;
  Span lead;
  LinkRate ceiling, cached_ceiling;
  guint devices_looked_up;
  gboolean follows;
  Span span; /* while it does not follow */
  double scroll;
  const Highlight *found;
  GtkWidget *menu; /* made when it is first shown */
  Span drawn;      /* the part of the last picture that the trace had reached */
  gint64 drawn_at;
  double pointer_x, pointer_y; /* NAN while the pointer is elsewhere */
  struct {
    DragKind kind;
    gboolean has_moved;
    double x, y, scroll;
    Span span, whole, range;
  } drag;
};

void timeline_view_follow(TimelineView *self, gboolean follows);
/* At the pointer, else at the selection, else at the middle. */
void timeline_view_zoom(TimelineView *self, double steps);
void timeline_view_pan(TimelineView *self, double steps);

/* These do nothing where the selection has no such thing. */
void timeline_view_zoom_to_selection(TimelineView *self);
void timeline_view_zoom_to_chunk(TimelineView *self);
void timeline_view_go_to_partner(TimelineView *self);

/* Shows the menu of what can be done with the selection, pointing at a place in the view. */
void timeline_menu_show(TimelineView *self, double x, double y);

void timeline_pointer_attach(TimelineView *self);
void timeline_keys_attach(TimelineView *self);
