/* Draws one plot of rate against size. */
#pragma once

#include "chart/pen.h"
#include "link/curves.h"

typedef struct {
  const Plot *plot;
  double ceiling; /* the link's rate, or 0 */
  double width, height;
} RateChart;

void rate_chart_draw(const RateChart *chart, const Pen *pen);
/* The shown figure nearest to a point, or NULL where none is near. */
const BenchResult *rate_chart_pick(const RateChart *chart, double x, double y);
/* A piece of a curve's line, for a legend. */
void rate_chart_draw_sample(const Pen *pen, guint style, double width, double height);
