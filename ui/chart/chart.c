#include "chart/chart.h"

#include "chart/palette.h"
#include "chart/parts.h"

#include <math.h>

#define NAMES_WIDTH 112
#define SCALES_WIDTH 84
#define MARGIN 12
#define INK_COLLAPSED 0.5
#define TOP_MARGIN 2
#define OVERVIEW_HEIGHT 20
#define RULER_HEIGHT 20
#define LEGEND_HEIGHT 22
#define MIN_HEIGHT_FOR_LEGEND 240
#define MAX_GROWTH 40 /* pixels for each unit of a strip's weight */
#define SWATCH_SIZE 10
#define SCROLLBAR_WIDTH 4
#define HOVER_PADDING 8
#define WIDEST_HOVER 520

static void paint_heading(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, 1);
  pen_write_within(pen, strip->title, chart->left, band_middle(strip->band) + 1, 0, chart->width);
}

static const struct {
  void (*lay_out)(const Chart *chart, Strip *strip);
  void (*paint)(const Chart *chart, const Pen *pen, const Strip *strip);
  char *(*dup_description)(const Chart *chart, const Strip *strip, double x, double y);
} kinds[] = {
    [STRIP_RATE] = {.lay_out = rate_lay_out, .paint = rate_paint, .dup_description = rate_dup_description},
    [STRIP_MEMORY] = {.lay_out = memory_lay_out, .paint = memory_paint, .dup_description = memory_dup_description},
    [STRIP_LANE] = {.lay_out = blocks_lay_out, .paint = blocks_paint, .dup_description = blocks_dup_description},
    [STRIP_BUFFER] = {.paint = buffer_lane_paint, .dup_description = buffer_lane_dup_description},
    [STRIP_HEADING] = {.paint = paint_heading},
};

static gboolean is_in_view(const Chart *chart, const Strip *strip) {
  return band_bottom(strip->band) > chart->body.top && strip->band.top < band_bottom(chart->body);
}

/* Each strip gets its least height, and of what is left a share by its weight. */
static void place_strips(Chart *chart) {
  double least = 0;
  double weight = 0;
  for (guint i = 0; i < chart->strips->len; i++) {
    least += chart_get_strip(chart, i)->least_height;
    weight += chart_get_strip(chart, i)->weight;
  }
  chart->least_height = chart->body.top + least + LEGEND_HEIGHT;
  chart->scroll = round(CLAMP(chart->scroll, 0, MAX(least - chart->body.height, 0)));
  double growth = weight > 0 ? CLAMP((chart->body.height - least) / weight, 0, MAX_GROWTH) : 0;
  for (guint i = 0; i < chart->strips->len; i++) {
    Strip *strip = chart_get_strip(chart, i);
    strip->band = (Band){chart->body.top - chart->scroll + chart->strips_height,
                         strip->least_height + floor(strip->weight * growth)};
    chart->strips_height += strip->band.height;
  }
}

void chart_lay_out(Chart *chart, double width, double height) {
  chart_clear(chart);
  chart->left = NAMES_WIDTH;
  chart->width = MAX(width - NAMES_WIDTH - SCALES_WIDTH, 1);
  double legend_height = height < MIN_HEIGHT_FOR_LEGEND ? 0 : LEGEND_HEIGHT;
  chart->overview = (Band){TOP_MARGIN, OVERVIEW_HEIGHT};
  chart->ruler = (Band){band_bottom(chart->overview), RULER_HEIGHT};
  chart->body = (Band){band_bottom(chart->ruler), MAX(height - band_bottom(chart->ruler) - legend_height, 0)};
  chart->strips = strips_list(chart);
  chart->strips_height = 0;
  place_strips(chart);
  chart->body.height = MIN(chart->body.height, chart->strips_height);
  chart->legend = (Band){band_bottom(chart->body), legend_height};
  overview_lay_out(chart);
  for (guint i = 0; i < chart->strips->len; i++) {
    Strip *strip = chart_get_strip(chart, i);
    if (is_in_view(chart, strip) && kinds[strip->kind].lay_out)
      kinds[strip->kind].lay_out(chart, strip);
  }
}

void chart_share_scales(Chart *chart, Chart *other) {
  for (guint i = 0; i < chart->strips->len; i++) {
    Strip *own = chart_get_strip(chart, i);
    for (guint j = 0; own->kind == STRIP_RATE && j < other->strips->len; j++) {
      Strip *theirs = chart_get_strip(other, j);
      if (theirs->kind == STRIP_RATE && theirs->subject == own->subject)
        own->top = theirs->top = MAX(own->top, theirs->top);
    }
  }
}

void chart_clear(Chart *chart) {
  for (guint i = 0; chart->strips && i < chart->strips->len; i++) {
    g_clear_pointer(&chart_get_strip(chart, i)->blocks, g_array_unref);
    g_clear_pointer(&chart_get_strip(chart, i)->samples, g_array_unref);
    g_clear_pointer(&chart_get_strip(chart, i)->smooth, g_array_unref);
  }
  g_clear_pointer(&chart->strips, g_array_unref);
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    g_clear_pointer(&chart->activity[traffic], g_array_unref);
}

static void paint_legend(const Chart *chart, const Pen *pen) {
  gsize count = 0;
  const Swatch *swatches = palette_list(&count);
  double width = 0;
  for (gsize i = 0; i < count; i++)
    width += pen_measure(pen, swatches[i].name) + SWATCH_SIZE * 2.6;
  double x = CLAMP(chart->left + chart->width + SCALES_WIDTH - width, SWATCH_SIZE, chart->left);
  double y = band_middle(chart->legend);
  for (gsize i = 0; i < count; i++) {
    pen_set_swatch(pen, &swatches[i], 1);
    pen_fill(pen, x, y - SWATCH_SIZE / 2.0, SWATCH_SIZE, SWATCH_SIZE);
    pen_set_ink(pen, INK_DIM);
    pen_write(pen, swatches[i].name, x + SWATCH_SIZE * 1.4, y, 0);
    x += pen_measure(pen, swatches[i].name) + SWATCH_SIZE * 2.6;
  }
}

static void paint_title(const Chart *chart, const Pen *pen, const Strip *strip) {
  gboolean is_lane = strip->kind == STRIP_LANE || strip->kind == STRIP_BUFFER;
  pen_set_ink(pen, strip->is_collapsed ? INK_COLLAPSED : is_lane ? 1 : INK_DIM);
  pen_write_within(pen, strip->title, chart->left - NAME_GAP, band_middle(strip->band), 1, chart->left - NAME_GAP);
}

static void paint_strips(const Chart *chart, const Pen *pen) {
  cairo_save(pen->cairo);
  pen_clip(pen, 0, chart->body.top, chart->left + chart->width + SCALES_WIDTH, chart->body.height);
  for (guint i = 0; i < chart->strips->len; i++) {
    const Strip *strip = chart_get_strip(chart, i);
    if (!is_in_view(chart, strip))
      continue;
    if (strip->is_collapsed) {
      pen_set_ink(pen, INK_GRID);
      pen_fill(pen, chart->left, band_middle(strip->band), chart->width, 1);
    } else {
      kinds[strip->kind].paint(chart, pen, strip);
    }
    if (strip->kind != STRIP_HEADING)
      paint_title(chart, pen, strip);
  }
  pen_clip(pen, chart->left, chart->body.top, chart->width, chart->body.height);
  marks_paint_event(chart, pen);
  cairo_restore(pen->cairo);
}

void chart_paint(const Chart *chart, const Pen *pen) {
  overview_paint(chart, pen);
  ruler_paint(chart, pen);
  paint_strips(chart, pen);
  marks_paint_range(chart, pen);
  if (chart->legend.height > 0)
    paint_legend(chart, pen);
  double shown = chart->body.height / chart->strips_height;
  pen_set_ink(pen, shown < 1 ? 0.4 : 0);
  pen_fill(pen, chart->left + chart->width + SCALES_WIDTH - 1.5 * SCROLLBAR_WIDTH,
           chart->body.top + chart->scroll * shown, SCROLLBAR_WIDTH, chart->body.height * shown);
}

static const Strip *strip_at(const Chart *chart, double x, double y) {
  if (x < chart->left || x > chart->left + chart->width || !band_holds(chart->body, y))
    return NULL;
  for (guint i = 0; i < chart->strips->len; i++) {
    if (band_holds(chart_get_strip(chart, i)->band, y))
      return chart_get_strip(chart, i);
  }
  return NULL;
}

const Strip *chart_find_strip(const Chart *chart, const Lane *lane) {
  for (guint i = 0; i < chart->strips->len; i++) {
    if (chart_get_strip(chart, i)->lane == lane)
      return chart_get_strip(chart, i);
  }
  return NULL;
}

EventNumber chart_find_event(const Chart *chart, double x, double y) {
  const Strip *strip = strip_at(chart, x, y);
  if (strip && strip->buffer)
    return buffer_lane_find_event(chart, strip, x);
  const Block *block = strip && strip->blocks ? blocks_find_near(strip, x, y) : NULL;
  return block ? block->longest : 0;
}

char *chart_dup_description(const Chart *chart, double x, double y) {
  const Strip *strip = strip_at(chart, x, y);
  return strip && kinds[strip->kind].dup_description ? kinds[strip->kind].dup_description(chart, strip, x, y) : NULL;
}

void chart_paint_hover(const Chart *chart, const Pen *pen, double x, double y) {
  g_autofree char *text = chart_dup_description(chart, x, y);
  if (!text)
    return;
  pen_set_ink(pen, INK_DIM);
  pen_fill(pen, x, chart->body.top, 1, chart->body.height);

  double text_width = MIN(pen_measure(pen, text), WIDEST_HOVER);
  double width = text_width + 2 * HOVER_PADDING;
  int height = 0;
  pango_layout_get_pixel_size(pen->text, NULL, &height);
  height += 2 * HOVER_PADDING;
  double left = x + MARGIN + width < chart->left + chart->width ? x + MARGIN : MAX(x - MARGIN - width, 0);
  double top = y - MARGIN > height ? y - MARGIN - height : y + MARGIN;
  pen_set_colour(pen, &(GdkRGBA){0.08F, 0.08F, 0.1F, 1}, 1);
  pen_fill(pen, left, top, width, height);
  pen_set_colour(pen, &(GdkRGBA){1, 1, 1, 1}, 1);
  pen_write_within(pen, text, left + HOVER_PADDING, top + height / 2.0, 0, text_width);
}
