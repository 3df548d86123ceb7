/* The parts of a chart, a file each. */
#pragma once

#include "chart/chart.h"

/* Between a strip's title and the time axis. */
#define NAME_GAP 10
#define BIN_PIXELS 2

/* Which strips there are, in order, with their least heights and weights. */
GArray *strips_list(const Chart *chart);

void overview_lay_out(Chart *chart);
void overview_paint(const Chart *chart, const Pen *pen);

void ruler_paint(const Chart *chart, const Pen *pen);

void rate_lay_out(const Chart *chart, Strip *strip);
void rate_paint(const Chart *chart, const Pen *pen, const Strip *strip);
char *rate_dup_description(const Chart *chart, const Strip *strip, double x, double y);

void memory_lay_out(const Chart *chart, Strip *strip);
void memory_paint(const Chart *chart, const Pen *pen, const Strip *strip);
char *memory_dup_description(const Chart *chart, const Strip *strip, double x, double y);

void blocks_lay_out(const Chart *chart, Strip *strip);
void blocks_paint(const Chart *chart, const Pen *pen, const Strip *strip);
char *blocks_dup_description(const Chart *chart, const Strip *strip, double x, double y);
/* The block at a point or beside it, or NULL. */
const Block *blocks_find_near(const Strip *strip, double x, double y);

/* The selected event's outline and arrows, which scroll with the strips. */
void marks_paint_event(const Chart *chart, const Pen *pen);
void marks_paint_range(const Chart *chart, const Pen *pen);

/* A time's place, kept near enough to the chart for cairo's fixed-point numbers. */
static inline double chart_near_x_of(const Chart *chart, gint64 time, double margin) {
  return CLAMP(chart_x_of(chart, time), chart->left - margin, chart->left + chart->width + margin);
}
