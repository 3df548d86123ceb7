/* The parts of a chart, a file each. */
#pragma once

#include "chart/chart.h"

/* Between a row's name and the time axis. */
#define NAME_GAP 10

void plot_paint(const Chart *chart, const Pen *pen);
char *plot_dup_description(const Chart *chart, double x);

void ruler_paint(const Chart *chart, const Pen *pen);

void lane_row_paint(const Chart *chart, const Pen *pen, const Lane *lane, Band band);
char *lane_row_dup_description(const Chart *chart, const Lane *lane, double x);
