/* Drawing that the parts of a chart share. */
#pragma once

#include <gdk/gdk.h>

#define INK_FAINT 0.05
#define INK_GRID 0.12
#define INK_DIM 0.65

typedef struct {
  cairo_t *cairo;
  PangoLayout *text; /* gives the font */
  GdkRGBA ink;       /* the colour of text */
  GdkRGBA paper;     /* and of what lies behind the chart */
} Pen;

static inline void pen_clear(Pen *pen) {
  g_clear_object(&pen->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pen, pen_clear)

static inline gboolean pen_is_on_dark(const Pen *pen) {
  return pen->ink.green > 0.5F;
}

void pen_set_colour(const Pen *pen, const GdkRGBA *colour, double opacity);
void pen_set_ink(const Pen *pen, double opacity);
void pen_fill(const Pen *pen, double x, double y, double width, double height);
/* Drawn inside the rectangle. */
void pen_outline(const Pen *pen, double x, double y, double width, double height, double thickness);
void pen_clip(const Pen *pen, double x, double y, double width, double height);
double pen_measure(const Pen *pen, const char *text);
/* Centred on `y`. An `align` of 0 starts the text at `x`, and 1 ends it there. */
void pen_write(const Pen *pen, const char *text, double x, double y, double align);
/* The same, with an ellipsis where a line is wider than `room`. */
void pen_write_within(const Pen *pen, const char *text, double x, double y, double align, double room);
/* The same in ink, on a patch of paper that keeps it legible over anything. */
void pen_write_tag(const Pen *pen, const char *text, double x, double y, double align);
