#include "chart/parts.h"
#include "support/units.h"

#include <math.h>

#define LEAST_TICK_GAP 90

/* In the unit that suits `step`, with every digit: neighbouring ticks must differ at any zoom. */
static char *dup_tick_text(gint64 time, gint64 step) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  gsize unit = 0;
  for (; step >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++) {
    step /= 1000;
    time /= 1000;
  }
  return g_strdup_printf("%s %s", count_text((guint64)time).text, units[unit]);
}

void ruler_paint(const Chart *chart, const Pen *pen) {
  g_autofree char *longest = dup_tick_text(chart->span.end, span_length(chart->span) / 10);
  double gap = MAX(LEAST_TICK_GAP, pen_measure(pen, longest) * 1.3);
  gint64 step = llround(round_step(MAX((double)span_length(chart->span) * gap / chart->width, 1)));
  for (gint64 time = (gint64)round_up(MAX(chart->span.begin, 0), step); time <= chart->span.end; time += step) {
    double x = chart_x_of(chart, time);
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, x, chart->plot.top, 1, chart->legend.top - chart->plot.top);
    g_autofree char *text = dup_tick_text(time, step);
    pen_set_ink(pen, INK_DIM);
    if (x + pen_measure(pen, text) < chart->left + chart->width)
      pen_write(pen, text, x + 5, chart->ruler.top + chart->ruler.height / 2, 0);
  }
}
