/* The parts of a chart, a file each. */
#pragma once

#include "chart/chart.h"

/* Between a strip's title and the time axis. */
#define NAME_GAP 10
#define BIN_PIXELS 2
/* Between the time axis and the labels of a scale. */
#define SCALE_GAP 5
#define LANE_PADDING 2
/* The opacities of what only waits, and of what does not stand out. */
#define RECEDING 0.4
#define FADED 0.25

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

void buffer_lane_paint(const Chart *chart, const Pen *pen, const Strip *strip);
char *buffer_lane_dup_description(const Chart *chart, const Strip *strip, double x, double y);
/* The longest event of the step at a place, or 0. */
EventNumber buffer_lane_find_event(const Chart *chart, const Strip *strip, double x);
/* When the strip's buffer held the selected event's chunk. FALSE where it never did. */
gboolean buffer_lane_locate_selected(const Chart *chart, const Strip *strip, Span *span);

/* Whether the event is among the evidence that is shown, of which there must be some. */
gboolean chart_is_evidence(const Chart *chart, const Event *event);

/* The selected event's outline and arrows, which scroll with the strips. */
void marks_paint_event(const Chart *chart, const Pen *pen);
void marks_paint_range(const Chart *chart, const Pen *pen);

/* A time's place, kept near enough to the chart for cairo's fixed-point numbers. */
static inline double chart_near_x_of(const Chart *chart, gint64 time, double margin) {
  return CLAMP(chart_x_of(chart, time), chart->left - margin, chart->left + chart->width + margin);
}
