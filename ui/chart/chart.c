#include "chart/chart.h"

#include "chart/palette.h"
#include "chart/parts.h"

#include <math.h>

#define NAMES_WIDTH 84
#define MARGIN 12
#define RULER_HEIGHT 24
#define PHASES_HEIGHT 22
#define LEGEND_HEIGHT 28
#define STANDING_LANES 4
#define TALLEST_LANE 56
#define LANES_SHARE 0.58
#define SWATCH_SIZE 10
#define HOVER_PADDING 8

/* The host's lane and the pipeline's three always show; any other only where it has events. */
static GPtrArray *list_shown_lanes(const Chart *chart) {
  GPtrArray *lanes = g_ptr_array_new();
  for (guint i = 0; i < timeline_get_lane_count(chart->timeline); i++) {
    const Lane *lane = timeline_get_lane(chart->timeline, i);
    if (i < STANDING_LANES || lane_busy_between(lane, chart->span.begin, chart->span.end) > 0)
      g_ptr_array_add(lanes, (gpointer)lane);
  }
  return lanes;
}

void chart_lay_out(Chart *chart, double width, double height) {
  chart->left = NAMES_WIDTH;
  chart->width = MAX(width - NAMES_WIDTH - MARGIN, 1);
  g_autoptr(GPtrArray) lanes = list_shown_lanes(chart);
  double shared = MAX(height - MARGIN - RULER_HEIGHT - PHASES_HEIGHT - LEGEND_HEIGHT, 0);
  double lane_height = floor(MIN(shared * LANES_SHARE / lanes->len, TALLEST_LANE));
  chart->plot = (Band){MARGIN, shared - lanes->len * lane_height};
  chart->ruler = (Band){chart->plot.top + chart->plot.height, RULER_HEIGHT};
  chart->phases = (Band){chart->ruler.top + RULER_HEIGHT, PHASES_HEIGHT};
  chart->first_lane = (Band){chart->phases.top + PHASES_HEIGHT, lane_height};
  chart->legend = (Band){chart_lane_band(chart, lanes->len).top, LEGEND_HEIGHT};
}

static void paint_legend(const Chart *chart, const Pen *pen) {
  gsize count = 0;
  const Swatch *swatches = palette_list(&count);
  double x = chart->left;
  double y = chart->legend.top + chart->legend.height / 2;
  for (gsize i = 0; i < count; i++) {
    pen_set_colour(pen, &swatches[i].fill, 1);
    pen_fill(pen, x, y - SWATCH_SIZE / 2.0, SWATCH_SIZE, SWATCH_SIZE);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, swatches[i].name, x + SWATCH_SIZE * 1.5, y, 0);
    x += pen_measure(pen, swatches[i].name) + SWATCH_SIZE * 3;
  }
}

void chart_paint(const Chart *chart, const Pen *pen) {
  ruler_paint(chart, pen);
  plot_paint(chart, pen);
  lane_row_paint(chart, pen, timeline_get_phases(chart->timeline), chart->phases);
  g_autoptr(GPtrArray) lanes = list_shown_lanes(chart);
  for (guint i = 0; i < lanes->len; i++)
    lane_row_paint(chart, pen, lanes->pdata[i], chart_lane_band(chart, i));
  paint_legend(chart, pen);
}

static gboolean band_holds(Band band, double y) {
  return y >= band.top && y < band.top + band.height;
}

char *chart_dup_description(const Chart *chart, double x, double y) {
  if (x < chart->left || x > chart->left + chart->width)
    return NULL;
  if (band_holds(chart->plot, y))
    return plot_dup_description(chart, x);
  if (band_holds(chart->phases, y))
    return lane_row_dup_description(chart, timeline_get_phases(chart->timeline), x);
  g_autoptr(GPtrArray) lanes = list_shown_lanes(chart);
  for (guint i = 0; i < lanes->len; i++) {
    if (band_holds(chart_lane_band(chart, i), y))
      return lane_row_dup_description(chart, lanes->pdata[i], x);
  }
  return NULL;
}

void chart_paint_hover(const Chart *chart, const Pen *pen, double x, double y) {
  g_autofree char *text = chart_dup_description(chart, x, y);
  if (!text)
    return;
  pen_set_ink(pen, INK_DIM);
  pen_fill(pen, x, chart->plot.top, 1, chart->legend.top - chart->plot.top);

  double width = pen_measure(pen, text) + 2 * HOVER_PADDING;
  int height = 0;
  pango_layout_get_pixel_size(pen->text, NULL, &height);
  height += 2 * HOVER_PADDING;
  double left = x + MARGIN + width < chart->left + chart->width ? x + MARGIN : x - MARGIN - width;
  double top = y - MARGIN > height ? y - MARGIN - height : y + MARGIN;
  pen_set_colour(pen, &(GdkRGBA){0.08F, 0.08F, 0.1F, 1}, 0.94);
  pen_fill(pen, left, top, width, height);
  pen_set_colour(pen, &(GdkRGBA){1, 1, 1, 1}, 1);
  pen_write(pen, text, left + HOVER_PADDING, top + height / 2.0, 0);
}
