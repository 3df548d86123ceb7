#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>

#define MIN_TICK_GAP 90
#define TEXT_GAP 5

void ruler_paint(const Chart *chart, const Pen *pen) {
  gint64 begin = chart->span.begin - chart->origin;
  gint64 end = chart->span.end - chart->origin;
  double longest = pen_measure(pen, instant_text(MAX(end, -begin), (end - begin) / 20).text);
  double gap = MAX(MIN_TICK_GAP, longest * 1.2);
  gint64 step = llround(round_step(MAX((double)(end - begin) * gap / chart->width, 1)));
  for (gint64 time = (begin / step + (begin % step > 0)) * step; time <= end; time += step) {
    double x = chart_x_of(chart, time + chart->origin);
    pen_set_ink(pen, INK_GRID);
    pen_fill(pen, x, chart->ruler.top + TEXT_GAP, 1, band_bottom(chart->body) - chart->ruler.top - TEXT_GAP);
    ShortText text = instant_text(time, step);
    pen_set_ink(pen, INK_DIM);
    if (x + TEXT_GAP + pen_measure(pen, text.text) < chart->left + chart->width)
      pen_write(pen, text.text, x + TEXT_GAP, band_middle(chart->ruler) + 1, 0);
  }
}
