#include "chart/pen.h"

#include <math.h>

void pen_set_colour(const Pen *pen, const GdkRGBA *colour, double opacity) {
  cairo_set_source_rgba(pen->cairo, colour->red, colour->green, colour->blue, colour->alpha * opacity);
}

void pen_set_ink(const Pen *pen, double opacity) {
  pen_set_colour(pen, &pen->ink, opacity);
}

void pen_fill(const Pen *pen, double x, double y, double width, double height) {
  cairo_rectangle(pen->cairo, round(x), round(y), round(width), round(height));
  cairo_fill(pen->cairo);
}

double pen_measure(const Pen *pen, const char *text) {
  int width = 0;
  pango_layout_set_text(pen->text, text, -1);
  pango_layout_get_pixel_size(pen->text, &width, NULL);
  return width;
}

void pen_write(const Pen *pen, const char *text, double x, double y, double align) {
  double width = pen_measure(pen, text);
  int height = 0;
  pango_layout_get_pixel_size(pen->text, NULL, &height);
  cairo_move_to(pen->cairo, round(x - align * width), round(y - height / 2.0));
  pango_cairo_show_layout(pen->cairo, pen->text);
  cairo_new_path(pen->cairo);
}
