/* The picture of a timeline: a bandwidth plot, a ruler and lanes, on one time axis. It needs no widget. */
#pragma once

#include "chart/pen.h"
#include "chart/span.h"

typedef struct {
  double top, height;
} Band;

typedef struct {
  const Timeline *timeline;
  Span span;
  double ceiling; /* the link's measured bytes a second, or 0 */

  /* Set by `chart_lay_out`, in pixels. */
  double left, width;
  Band plot, ruler, phases, first_lane, legend;
} Chart;

void chart_lay_out(Chart *chart, double width, double height);
void chart_paint(const Chart *chart, const Pen *pen);
/* Plain text on what lies at a point, or NULL. */
char *chart_dup_description(const Chart *chart, double x, double y);
/* Draws that text beside the point. */
void chart_paint_hover(const Chart *chart, const Pen *pen, double x, double y);

static inline double chart_x_of(const Chart *chart, gint64 time) {
  return chart->left + (double)(time - chart->span.begin) * chart->width / (double)span_length(chart->span);
}

static inline gint64 chart_time_at(const Chart *chart, double x) {
  return chart->span.begin + (gint64)((x - chart->left) / chart->width * (double)span_length(chart->span));
}

/* `index` counts the lanes that are shown. */
static inline Band chart_lane_band(const Chart *chart, guint index) {
  return (Band){chart->first_lane.top + index * chart->first_lane.height, chart->first_lane.height};
}
