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
  Span drawn; /* the part of the last picture that the trace had reached */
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
/* Selects, holds a live trace still, and emits "picked". */
void timeline_view_pick(TimelineView *self, EventNumber event, Span range);

void timeline_pointer_attach(TimelineView *self);
void timeline_keys_attach(TimelineView *self);
