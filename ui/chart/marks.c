/* What is selected: an event, with arrows from its call and from what it waited for; or a range. */
#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>

#define OFF_CHART 12
#define NARROWEST_OUTLINE 4
#define ARROW_HEAD 7
#define ARROW_SPREAD 0.45

typedef struct {
  double left, right;
  Band band;
} Box;

/* FALSE where the event is forgotten, or its lane is not shown. */
static gboolean locate(const Chart *chart, EventNumber number, Box *box) {
  const Event *event = timeline_get_event(chart->timeline, number);
  const Strip *strip = event ? chart_find_strip(chart, timeline_get_lane(chart->timeline, event->lane)) : NULL;
  if (!strip)
    return FALSE;
  *box = (Box){chart_near_x_of(chart, event->begin, OFF_CHART),
               chart_near_x_of(chart, event->end, OFF_CHART),
               {strip->band.top + 2, strip->band.height - 4}};
  for (guint i = 0; strip->blocks && i < strip->blocks->len; i++) {
    if (g_array_index(strip->blocks, Block, i).longest == number)
      box->band = g_array_index(strip->blocks, Block, i).band;
  }
  return TRUE;
}

static void paint_outline(const Pen *pen, Box box, double thickness) {
  double width = MAX(box.right - box.left, NARROWEST_OUTLINE);
  pen_set_colour(pen, &pen->ink, 1 / pen->ink.alpha);
  pen_outline(pen, (box.left + box.right - width) / 2 - 1, box.band.top - 1, width + 1, box.band.height + 2, thickness);
}

static void paint_arrow(const Pen *pen, double from_x, Band from, double x, Band to, gboolean dashed) {
  double y = band_middle(to);
  double angle = atan2(y - band_middle(from), x - from_x);
  cairo_set_line_width(pen->cairo, 1.5);
  cairo_set_dash(pen->cairo, (double[]){4, 3}, dashed ? 2 : 0, 0);
  cairo_move_to(pen->cairo, from_x, band_middle(from));
  cairo_line_to(pen->cairo, x, y);
  cairo_stroke(pen->cairo);
  cairo_set_dash(pen->cairo, NULL, 0, 0);
  cairo_move_to(pen->cairo, x, y);
  for (int side = -1; side <= 1; side += 2)
    cairo_line_to(pen->cairo, x - ARROW_HEAD * cos(angle + side * ARROW_SPREAD),
                  y - ARROW_HEAD * sin(angle + side * ARROW_SPREAD));
  cairo_fill(pen->cairo);
}

static void paint_chunk(const Chart *chart, const Pen *pen) {
  for (guint i = 0; chart->selection.chunk && i < chart->strips->len; i++) {
    const Strip *strip = chart_get_strip(chart, i);
    Span held;
    if (strip->buffer && buffer_lane_locate_selected(chart, strip, &held)) {
      Band band = {strip->band.top + LANE_PADDING, strip->band.height - 2 * LANE_PADDING};
      paint_outline(
          pen, (Box){chart_near_x_of(chart, held.begin, OFF_CHART), chart_near_x_of(chart, held.end, OFF_CHART), band},
          1);
    }
  }
}

void marks_paint_event(const Chart *chart, const Pen *pen) {
  Box own;
  Box partner;
  paint_chunk(chart, pen);
  if (!locate(chart, chart->selection.event, &own))
    return;
  const Event *event = timeline_get_event(chart->timeline, chart->selection.event);
  paint_outline(pen, own, 2);
  /* A call that only waits is let go at its end. */
  Box waiter = event->kind == EVENT_COMMAND ? own : (Box){own.right, own.right, own.band};
  if (locate(chart, event->partner, &partner)) {
    Box call = event->kind == EVENT_COMMAND ? partner : own;
    waiter = event->kind == EVENT_COMMAND ? own : partner;
    paint_outline(pen, partner, 1);
    paint_arrow(pen, call.left, call.band, waiter.left, waiter.band, FALSE);
  }
  for (guint i = 0; i < TRACE_MAX_WAITS; i++) {
    Box awaited;
    if (locate(chart, chart->selection.awaited[i], &awaited))
      paint_arrow(pen, awaited.right, awaited.band, waiter.left, waiter.band, TRUE);
  }
}

void marks_paint_range(const Chart *chart, const Pen *pen) {
  Span range = chart->selection.range;
  if (span_length(range) <= 0 || range.end < chart->span.begin || range.begin > chart->span.end)
    return;
  double left = chart_near_x_of(chart, range.begin, 0);
  double right = chart_near_x_of(chart, range.end, 0);
  double height = band_bottom(chart->body) - chart->ruler.top;
  pen_set_ink(pen, 0.1);
  pen_fill(pen, left, chart->ruler.top, right - left, height);
  pen_set_ink(pen, 1);
  pen_fill(pen, left, chart->ruler.top, 1, height);
  pen_fill(pen, right, chart->ruler.top, 1, height);
  pen_set_colour(pen, &pen->paper, 1);
  pen_fill(pen, left + 1, chart->ruler.top + 1, right - left - 1, chart->ruler.height - 1);
  pen_set_ink(pen, 1);
  pen_fill(pen, left, band_middle(chart->ruler), right - left, 1);
  pen_write_tag(pen, length_text(span_length(range)).text, (left + right) / 2, band_middle(chart->ruler), 0.5);
}
