#include "link/rate-chart.h"

#include "chart/palette.h"
#include "chart/span.h"
#include "support/units.h"

#include <math.h>

#define LEFT 84
#define RIGHT 28
#define TOP 18
#define BOTTOM 48
#define GAP 8
#define CEILING_HEADROOM 1.1 /* leaves room for its label */
#define MIN_RATE_TICK_HEIGHT 28
#define RATE_TICKS 6
#define MIN_SIZE_TICK_WIDTH 64
#define DOT_RADIUS 3
#define PICK_RADIUS 16

typedef struct {
  double left, right, top, bottom;
  guint least_power, most_power; /* of two: the sizes at the ends */
  double most_rate, rate_step;
} Axes;

static gboolean is_shown(const Curve *curve) {
  return !curve->is_hidden && !curve->moves_nothing;
}

static Axes axes_of(const RateChart *chart) {
  guint64 least = G_MAXUINT64, most = 0;
  double fastest = chart->ceiling * CEILING_HEADROOM;
  for (guint i = 0; i < chart->plot->curves->len; i++) {
    const Curve *curve = chart->plot->curves->pdata[i];
    least = MIN(least, curve_get_point(curve, 0)->bytes);
    most = MAX(most, curve_get_point(curve, curve->points->len - 1)->bytes);
    for (guint j = 0; is_shown(curve) && j < curve->points->len; j++)
      fastest = MAX(fastest, bench_result_get_rate(curve_get_point(curve, j)));
  }
  Axes axes = {LEFT, chart->width - RIGHT, TOP, chart->height - BOTTOM, g_bit_storage(least) - 1};
  axes.most_power = MAX(g_bit_storage(most - 1), axes.least_power + 1);
  double ticks = CLAMP((axes.bottom - axes.top) / MIN_RATE_TICK_HEIGHT, 2, RATE_TICKS);
  axes.rate_step = round_step(MAX(fastest / ticks, 1));
  axes.most_rate = MAX(ceil(fastest / axes.rate_step), 1) * axes.rate_step;
  return axes;
}

static double x_of(const Axes *axes, guint64 bytes) {
  double share = (log2((double)bytes) - axes->least_power) / (axes->most_power - axes->least_power);
  return axes->left + share * (axes->right - axes->left);
}

static double y_of(const Axes *axes, double rate) {
  return axes->bottom - rate / axes->most_rate * (axes->bottom - axes->top);
}

static void draw_axes(const Axes *axes, const Pen *pen) {
  for (int tick = 0; tick * axes->rate_step <= axes->most_rate; tick++) {
    double y = y_of(axes, tick * axes->rate_step);
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, axes->left, y, axes->right - axes->left, 1);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, tick > 0 ? rate_text(tick * axes->rate_step, "B/s").text : "0", axes->left - GAP, y, 1);
  }
  double power_width = MAX(axes->right - axes->left, 1) / (axes->most_power - axes->least_power);
  guint step = 2 * (guint)ceil(MIN_SIZE_TICK_WIDTH / power_width / 2);
  for (guint power = axes->least_power; power <= axes->most_power; power += step) {
    double x = x_of(axes, (guint64)1 << power);
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, x, axes->top, 1, axes->bottom - axes->top);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, size_text((guint64)1 << power).text, x, axes->bottom + BOTTOM / 3.5, 0.5);
  }
  pen_write(pen, "Size of each transfer", (axes->left + axes->right) / 2, axes->bottom + BOTTOM / 1.4, 0.5);
}

static void draw_ceiling(const Axes *axes, const Pen *pen, double rate) {
  g_autofree char *text = g_strdup_printf("The link at its best: %s", rate_text(rate, "B/s").text);
  double y = round(y_of(axes, rate)) + 0.5;
  pen_set_ink(pen, INK_DIM);
  pen_write(pen, text, axes->left + GAP, y - GAP - 1, 0);
  cairo_set_line_width(pen->cairo, 1);
  cairo_set_dash(pen->cairo, (const double[]){4}, 1, 0);
  cairo_move_to(pen->cairo, axes->left, y);
  cairo_line_to(pen->cairo, axes->right, y);
  cairo_stroke(pen->cairo);
}

/* Those of Okabe and Ito's colours that show as thin lines on light and on dark; then the same with dashes. */
static void set_style(const Pen *pen, guint style) {
  cairo_t *cairo = pen->cairo;
  static const double colours[][3] = {{0, 0.447, 0.698},     {0.835, 0.369, 0}, {0, 0.620, 0.451},
                                      {0.800, 0.475, 0.655}, {0.902, 0.624, 0}, {0.337, 0.706, 0.914}};
  const double *colour = colours[style % G_N_ELEMENTS(colours)];
  cairo_set_source_rgb(cairo, colour[0], colour[1], colour[2]);
  /* The two blues are those of the timeline, which the dark style lightens. */
  if (colour == colours[0])
    pen_set_swatch(pen, palette_get_traffic(TRAFFIC_UPLOAD), 1);
  else if (colour == colours[G_N_ELEMENTS(colours) - 1])
    pen_set_swatch(pen, palette_get(ACTIVITY_STAGE), 1);
  cairo_set_line_width(cairo, 2);
  cairo_set_dash(cairo, (const double[]){5, 3}, style < G_N_ELEMENTS(colours) ? 0 : 2, 0);
}

static void draw_curve(const Axes *axes, const Pen *pen, const Curve *curve) {
  cairo_t *cairo = pen->cairo;
  set_style(pen, curve->style);
  for (guint i = 0; i < curve->points->len; i++) {
    const BenchResult *point = curve_get_point(curve, i);
    double x = x_of(axes, point->bytes), y = y_of(axes, bench_result_get_rate(point));
    cairo_line_to(cairo, x, y);
    cairo_stroke(cairo);
    cairo_arc(cairo, x, y, DOT_RADIUS, 0, 2 * G_PI);
    cairo_fill(cairo);
    cairo_move_to(cairo, x, y);
  }
  cairo_new_path(cairo);
}

void rate_chart_draw(const RateChart *chart, const Pen *pen) {
  Axes axes = axes_of(chart);
  draw_axes(&axes, pen);
  if (chart->ceiling > 0)
    draw_ceiling(&axes, pen, chart->ceiling);
  for (guint i = chart->plot->curves->len; i-- > 0;) {
    if (is_shown(chart->plot->curves->pdata[i]))
      draw_curve(&axes, pen, chart->plot->curves->pdata[i]);
  }
}

const BenchResult *rate_chart_pick(const RateChart *chart, double x, double y) {
  Axes axes = axes_of(chart);
  const BenchResult *nearest = NULL;
  double least = PICK_RADIUS;
  for (guint i = 0; i < chart->plot->curves->len; i++) {
    const Curve *curve = chart->plot->curves->pdata[i];
    for (guint j = 0; is_shown(curve) && j < curve->points->len; j++) {
      const BenchResult *point = curve_get_point(curve, j);
      double distance = hypot(x_of(&axes, point->bytes) - x, y_of(&axes, bench_result_get_rate(point)) - y);
      nearest = distance < least ? point : nearest;
      least = MIN(least, distance);
    }
  }
  return nearest;
}

void rate_chart_draw_sample(const Pen *pen, guint style, double width, double height) {
  cairo_t *cairo = pen->cairo;
  set_style(pen, style);
  cairo_set_line_width(cairo, 3);
  cairo_move_to(cairo, 0, height / 2);
  cairo_line_to(cairo, width, height / 2);
  cairo_stroke(cairo);
}
