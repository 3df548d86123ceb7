#include "chart/pen.h"

#include <math.h>

#define TAG_PADDING 4
#define TAG_HEIGHT 14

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

void pen_outline(const Pen *pen, double x, double y, double width, double height, double thickness) {
  cairo_rectangle(pen->cairo, round(x) + thickness / 2, round(y) + thickness / 2, round(width) - thickness,
                  round(height) - thickness);
  cairo_set_line_width(pen->cairo, thickness);
  cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_MITER);
  cairo_stroke(pen->cairo);
}

void pen_clip(const Pen *pen, double x, double y, double width, double height) {
  cairo_rectangle(pen->cairo, x, y, width, height);
  cairo_clip(pen->cairo);
}

double pen_measure(const Pen *pen, const char *text) {
  int width = 0;
  /* Names come from other people's programs. */
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  if (!g_str_equal(valid, pango_layout_get_text(pen->text)))
    pango_layout_set_text(pen->text, valid, -1);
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

void pen_write_within(const Pen *pen, const char *text, double x, double y, double align, double room) {
  if (pen_measure(pen, text) > room) {
    pango_layout_set_ellipsize(pen->text, PANGO_ELLIPSIZE_END);
    pango_layout_set_width(pen->text, (int)room * PANGO_SCALE);
  }
  pen_write(pen, text, x, y, align);
  pango_layout_set_width(pen->text, -1);
}

void pen_write_tag(const Pen *pen, const char *text, double x, double y, double align) {
  double width = pen_measure(pen, text) + 2 * TAG_PADDING;
  pen_set_colour(pen, &pen->paper, 0.8);
  pen_fill(pen, x - align * width, y - TAG_HEIGHT / 2.0, width, TAG_HEIGHT);
  pen_set_ink(pen, 0.9);
  pen_write(pen, text, x - align * width + TAG_PADDING, y, 0);
}
