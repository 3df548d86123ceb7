/* The plots: bandwidth as an area with its moving average as a line, and memory as an area. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>

#define AVERAGE_PIXELS 160
#define HEADROOM 1.08
#define AREA_OPACITY 0.45
#define PLOT_PADDING 2
#define TAG_REACH 8
#define LEAST_GRID_GAP 34

typedef double (*Measure)(const Chart *chart, const Strip *strip, gint64 from, gint64 to);

static double measure_rate(const Chart *chart, const Strip *strip, gint64 from, gint64 to) {
  return lane_bytes_between(strip->lane, from, to) * NS_PER_SECOND / (double)(to - from);
}

/* The time before the first transfer is left out, or the line would start to climb ahead of it. */
static double measure_average(const Chart *chart, const Strip *strip, gint64 from, gint64 to) {
  const Event *first = timeline_get_event(chart->timeline, lane_find_neighbour(strip->lane, 0, TRUE));
  return first && first->begin < from + (to - from) / 2 ? measure_rate(chart, strip, MAX(from, first->begin), to) : 0;
}

static double measure_memory(const Chart *chart, const Strip *strip, gint64 from, gint64 to) {
  return (double)holdings_peak_between(timeline_get_holdings(chart->timeline), (Pool)strip->subject, from, to);
}

/* Over `pixels` around `x`, leaving out what lies outside the chart or has yet to happen. */
static double measure_around(const Chart *chart, const Strip *strip, Measure measure, double x, double pixels) {
  gint64 from = MAX(chart_time_at(chart, x - pixels / 2), chart->span.begin);
  gint64 to = MIN(chart_time_at(chart, x + pixels / 2), MIN(chart->span.end, timeline_get_end(chart->timeline)));
  return measure(chart, strip, from, MAX(to, from + 1));
}

/* A value for each bin, up to the end of the timeline. */
static GArray *sample(const Chart *chart, Strip *strip, Measure measure, double pixels) {
  GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
  double width = chart_near_x_of(chart, timeline_get_end(chart->timeline), 0) - chart->left;
  for (int x = 0; x + BIN_PIXELS <= width; x += BIN_PIXELS) {
    double value = measure_around(chart, strip, measure, chart->left + x + BIN_PIXELS / 2.0, pixels);
    g_array_append_val(values, value);
    strip->highest = MAX(strip->highest, value);
  }
  return values;
}

void rate_lay_out(const Chart *chart, Strip *strip) {
  strip->samples = sample(chart, strip, measure_rate, BIN_PIXELS);
  strip->smooth = sample(chart, strip, measure_average, AVERAGE_PIXELS);
}

void memory_lay_out(const Chart *chart, Strip *strip) {
  strip->samples = sample(chart, strip, measure_memory, BIN_PIXELS);
}

static double y_of(const Strip *strip, double share) {
  return round(band_bottom(strip->band) - PLOT_PADDING - (strip->band.height - 2 * PLOT_PADDING) * share);
}

static void paint_area(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  cairo_move_to(pen->cairo, chart->left, y_of(strip, 0));
  for (guint i = 0; i < strip->samples->len; i++) {
    double value = g_array_index(strip->samples, double, i);
    /* The least traffic still shows. */
    double y = MIN(y_of(strip, value / top), y_of(strip, 0) - (value > 0));
    cairo_line_to(pen->cairo, chart->left + i * BIN_PIXELS, y);
    cairo_line_to(pen->cairo, chart->left + (i + 1) * BIN_PIXELS, y);
  }
  cairo_line_to(pen->cairo, chart->left + strip->samples->len * BIN_PIXELS, y_of(strip, 0));
  cairo_fill(pen->cairo);
}

static void paint_average(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  double height = y_of(strip, 0) - y_of(strip, 1);
  for (guint i = 0; i < strip->smooth->len; i++)
    cairo_line_to(pen->cairo, chart->left + (i + 0.5) * BIN_PIXELS,
                  y_of(strip, 0) - height * g_array_index(strip->smooth, double, i) / top);
  cairo_set_line_width(pen->cairo, 1.5);
  cairo_set_line_join(pen->cairo, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(pen->cairo);
}

static void write_level(const Pen *pen, const Strip *strip, const char *text, double x, double y, double align) {
  pen_write_tag(pen, text, x, CLAMP(y, strip->band.top + TAG_REACH, band_bottom(strip->band) - TAG_REACH), align);
}

static double ceiling_of(const Chart *chart, const Strip *strip) {
  return strip->subject == TRAFFIC_UPLOAD ? chart->ceiling.upload : chart->ceiling.download;
}

static void paint_scale(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  double step = round_step(top * MIN(LEAST_GRID_GAP / strip->band.height, 0.4));
  int stride = strip->band.height * step / top < LEAST_GRID_GAP / 2.0 ? 2 : 1;
  for (int i = (int)(top / step); i > 0; i -= stride) {
    double y = y_of(strip, i * step / top);
    if (ceiling_of(chart, strip) > 0 && fabs(y - y_of(strip, ceiling_of(chart, strip) / top)) < 2 * TAG_REACH)
      continue;
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, chart->left, y, chart->width, 1);
    write_level(pen, strip, rate_text(i * step, "B/s").text, chart->left, y, 0);
  }
}

static void paint_ceiling(const Chart *chart, const Pen *pen, const Strip *strip, double top) {
  double y = y_of(strip, ceiling_of(chart, strip) / top);
  pen_set_ink(pen, INK_DIM);
  for (int x = 0; x + 6 < chart->width; x += 10)
    pen_fill(pen, chart->left + x, y, 6, 1);
  g_autofree char *text = g_strdup_printf("measured ceiling, %s", rate_text(ceiling_of(chart, strip), "B/s").text);
  write_level(pen, strip, text, chart->left + chart->width, y, 1);
}

void rate_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, INK_GRID);
  pen_fill(pen, chart->left, y_of(strip, 0), chart->width, 1);
  if (strip->highest <= 0) {
    write_level(pen, strip, "No transfers in this range", chart->left + chart->width / 2, band_middle(strip->band),
                0.5);
    return;
  }
  double top = MAX(strip->highest, ceiling_of(chart, strip)) * HEADROOM;
  const GdkRGBA *colour = &palette_get_traffic((Traffic)strip->subject)->fill;
  pen_set_colour(pen, colour, AREA_OPACITY);
  paint_area(chart, pen, strip, top);
  pen_set_colour(pen, colour, 1);
  paint_average(chart, pen, strip, top);
  paint_scale(chart, pen, strip, top);
  if (ceiling_of(chart, strip) > 0)
    paint_ceiling(chart, pen, strip, top);
}

void memory_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, 0.18);
  paint_area(chart, pen, strip, MAX(strip->highest, 1));
  g_autofree char *text = g_strdup_printf("%s at most", size_text((guint64)strip->highest).text);
  pen_set_ink(pen, 1);
  pen_write(pen, strip->highest > 0 ? text : "None", chart->left + 4, band_middle(strip->band), 0);
}

char *rate_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  double rate = measure_around(chart, strip, measure_rate, x, BIN_PIXELS);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s: %s", strip->title, rate_text(rate, "B/s").text);
  if (ceiling_of(chart, strip) > 0)
    g_string_append_printf(text, ", %.0f%% of the ceiling", 100 * rate / ceiling_of(chart, strip));
  g_string_append_printf(text, "\nMoving average, the line: %s",
                         rate_text(measure_around(chart, strip, measure_average, x, AVERAGE_PIXELS), "B/s").text);
  return g_string_free(text, FALSE);
}

char *memory_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  return g_strdup_printf("%s: %s\nin buffers made during this trace", strip->title,
                         size_text((guint64)measure_around(chart, strip, measure_memory, x, BIN_PIXELS)).text);
}
