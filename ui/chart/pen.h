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
} Pen;

void pen_set_colour(const Pen *pen, const GdkRGBA *colour, double opacity);
void pen_set_ink(const Pen *pen, double opacity);
void pen_fill(const Pen *pen, double x, double y, double width, double height);
double pen_measure(const Pen *pen, const char *text);
/* Centred on `y`. An `align` of 0 starts the text at `x`, and 1 ends it there. */
void pen_write(const Pen *pen, const char *text, double x, double y, double align);
