/* Bandwidth: each way as an area, and the upload's moving average as a line. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "support/units.h"

#include <math.h>

#define BIN_PIXELS 2
#define AVERAGE_PIXELS 160
#define CEILING_TEXT_RISE 9
#define CEILING_HEADROOM 1.1
#define AREA_OPACITY 0.5

/* Bytes a second over `pixels` around `x`, leaving out what lies outside the chart or has yet to happen. */
static double rate_around(const Chart *chart, Traffic traffic, double x, double pixels) {
  gint64 from = MAX(chart_time_at(chart, x - pixels / 2), chart->span.begin);
  gint64 to = MIN(chart_time_at(chart, x + pixels / 2), MIN(chart->span.end, timeline_get_end(chart->timeline)));
  to = MAX(to, from + 1);
  const Lane *lane = timeline_get_traffic(chart->timeline, traffic);
  return lane_bytes_between(lane, from, to) * NS_PER_SECOND / (double)(to - from);
}

/* A rate for each bin, up to the end of the timeline. */
static GArray *sample_rates(const Chart *chart, Traffic traffic, double pixels, double *highest) {
  GArray *rates = g_array_new(FALSE, FALSE, sizeof(double));
  double width = MIN(chart->width, chart_x_of(chart, timeline_get_end(chart->timeline)) - chart->left);
  for (int x = 0; x + BIN_PIXELS <= width; x += BIN_PIXELS) {
    double rate = rate_around(chart, traffic, chart->left + x + BIN_PIXELS / 2.0, pixels);
    g_array_append_val(rates, rate);
    *highest = MAX(*highest, rate);
  }
  return rates;
}

static double y_of(const Chart *chart, double rate, double top_rate) {
  return chart->plot.top + chart->plot.height * (1 - rate / top_rate);
}

static void paint_area(const Chart *chart, const Pen *pen, const GArray *rates, double top_rate, Activity activity) {
  pen_set_colour(pen, &palette_get(activity)->fill, AREA_OPACITY);
  for (guint i = 0; i < rates->len; i++) {
    double y = round(y_of(chart, g_array_index(rates, double, i), top_rate));
    cairo_rectangle(pen->cairo, chart->left + i * BIN_PIXELS, y, BIN_PIXELS, chart->ruler.top - y);
  }
  cairo_fill(pen->cairo);
}

static void paint_average(const Chart *chart, const Pen *pen, const GArray *rates, double top_rate) {
  for (guint i = 0; i < rates->len; i++)
    cairo_line_to(pen->cairo, chart->left + (i + 0.5) * BIN_PIXELS,
                  y_of(chart, g_array_index(rates, double, i), top_rate));
  pen_set_colour(pen, &palette_get(ACTIVITY_WRITE)->fill, 1);
  cairo_set_line_width(pen->cairo, 2);
  cairo_stroke(pen->cairo);
}

static void paint_scale(const Chart *chart, const Pen *pen, double step, double top_rate) {
  for (int i = 0; i * step <= top_rate; i++) {
    double y = y_of(chart, i * step, top_rate);
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, chart->left, y, chart->width, 1);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, i > 0 ? rate_text(i * step, "B/s").text : "0", chart->left - NAME_GAP, y, 1);
  }
}

static void paint_ceiling(const Chart *chart, const Pen *pen, double top_rate) {
  double y = y_of(chart, chart->ceiling, top_rate);
  g_autofree char *text = g_strdup_printf("measured ceiling, %s", rate_text(chart->ceiling, "B/s").text);
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, text, chart->left + chart->width, y - CEILING_TEXT_RISE, 1);
  for (int x = 0; x + 6 < chart->width; x += 10)
    pen_fill(pen, chart->left + x, y, 6, 1);
}

void plot_paint(const Chart *chart, const Pen *pen) {
  double highest = chart->ceiling * CEILING_HEADROOM;
  g_autoptr(GArray) uploads = sample_rates(chart, TRAFFIC_UPLOAD, BIN_PIXELS, &highest);
  g_autoptr(GArray) downloads = sample_rates(chart, TRAFFIC_DOWNLOAD, BIN_PIXELS, &highest);
  g_autoptr(GArray) average = sample_rates(chart, TRAFFIC_UPLOAD, AVERAGE_PIXELS, &highest);
  if (highest <= 0) {
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, "No transfers in this range", chart->left + chart->width / 2, y_of(chart, 1, 2), 0.5);
    return;
  }
  double step = round_step(highest / (chart->plot.height < 100 ? 2 : 4));
  double top_rate = ceil(2 * highest / step) * step / 2;
  paint_scale(chart, pen, step, top_rate);
  paint_area(chart, pen, uploads, top_rate, ACTIVITY_WRITE);
  paint_area(chart, pen, downloads, top_rate, ACTIVITY_READ);
  paint_average(chart, pen, average, top_rate);
  if (chart->ceiling > 0)
    paint_ceiling(chart, pen, top_rate);
}

char *plot_dup_description(const Chart *chart, double x) {
  return g_strdup_printf("Upload %s\nUpload, moving average %s\nDownload %s",
                         rate_text(rate_around(chart, TRAFFIC_UPLOAD, x, BIN_PIXELS), "B/s").text,
                         rate_text(rate_around(chart, TRAFFIC_UPLOAD, x, AVERAGE_PIXELS), "B/s").text,
                         rate_text(rate_around(chart, TRAFFIC_DOWNLOAD, x, BIN_PIXELS), "B/s").text);
}
