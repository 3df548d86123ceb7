/* A buffer's lane: each chunk that it held, as it was filled, waited and was scanned. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>

/* A chunk that is narrower than this shows its steps one above another, and stands for its neighbours. */
#define NARROWEST_LOAD 4
#define NARROWEST_STEP 1
#define NARROWEST_CAPTION 14
#define TEXT_PADDING 3

static const struct {
  const char *verb;
  Activity activity;
} steps[STEP_COUNT] = {
    [STEP_STAGE] = {.verb = "stage", .activity = ACTIVITY_STAGE},
    [STEP_UPLOAD] = {.verb = "fill", .activity = ACTIVITY_WRITE},
    [STEP_SCAN] = {.verb = "scan", .activity = ACTIVITY_KERNEL},
};

static Band inner_band(const Strip *strip) {
  return (Band){strip->band.top + LANE_PADDING, strip->band.height - 2 * LANE_PADDING};
}

static gboolean is_lit(const Chart *chart, const ChunkLoad *load, ChunkStep step) {
  if (chart->selection.evidence) {
    const Event *event = timeline_get_event(chart->timeline, load->steps[step].longest);
    return event && chart_is_evidence(chart, event);
  }
  if (chart->found)
    return highlight_has(chart->found, load->steps[step].longest);
  return !chart->selection.chunk || load->tag.load == chart->selection.load;
}

static gboolean has_lit_step(const Chart *chart, const ChunkLoad *load) {
  return is_lit(chart, load, STEP_STAGE) || is_lit(chart, load, STEP_UPLOAD) || is_lit(chart, load, STEP_SCAN);
}

/* Writes the first of the two captions that fits. */
static void write_caption(const Pen *pen, const char *full, const char *brief, double x, double width, Band band) {
  if (width < NARROWEST_CAPTION)
    return;
  const char *text = pen_measure(pen, full) <= width - 2 * TEXT_PADDING ? full : brief;
  if (pen_measure(pen, text) <= width - 2 * TEXT_PADDING)
    pen_write(pen, text, x + TEXT_PADDING, band_middle(band), 0);
}

static void paint_step(const Chart *chart, const Pen *pen, const ChunkLoad *load, ChunkStep step, Band band) {
  const StepTime *time = &load->steps[step];
  if (!time->longest || time->end <= chart->span.begin || time->begin >= chart->span.end)
    return;
  double x = round(chart_near_x_of(chart, time->begin, 0));
  double width = MAX(round(chart_near_x_of(chart, time->end, 0)) - x, NARROWEST_STEP);
  const Swatch *swatch = palette_get(steps[step].activity);
  gboolean stands_out = is_lit(chart, load, step);
  pen_set_swatch(pen, swatch, stands_out ? 1 : FADED);
  pen_fill(pen, x, band.top, width, band.height);
  if (stands_out)
    pen_set_ink_over(pen, swatch);
  else
    pen_set_ink(pen, INK_DIM);
  ShortText number = count_text(load->tag.number), full;
  g_snprintf(full.text, sizeof full.text, "%s %s", steps[step].verb, number.text);
  write_caption(pen, full.text, number.text, x, width, band);
}

static void paint_wait(const Chart *chart, const Pen *pen, Span wait, gboolean stands_out, Band band) {
  double x = round(chart_near_x_of(chart, wait.begin, 0));
  double width = round(chart_near_x_of(chart, wait.end, 0)) - x - 1;
  if (width <= 0)
    return;
  pen_set_swatch(pen, palette_get(ACTIVITY_WAIT), stands_out ? RECEDING : RECEDING * FADED);
  pen_fill(pen, x, band.top, width, band.height);
  pen_set_ink(pen, stands_out ? 1 : INK_DIM);
  write_caption(pen, "wait", "wait", x, width, band);
}

static void paint_load(const Chart *chart, const Pen *pen, const ChunkLoad *load, Band band) {
  gboolean stands_out = has_lit_step(chart, load);
  gint64 idle_since = load->begin;
  for (ChunkStep step = 0; step < STEP_COUNT; step++) {
    if (!load->steps[step].longest)
      continue;
    paint_wait(chart, pen, (Span){idle_since, load->steps[step].begin}, stands_out, band);
    paint_step(chart, pen, load, step, band);
    idle_since = load->steps[step].end;
  }
  paint_wait(chart, pen, (Span){idle_since, load->end}, stands_out, band);
}

/* Each step is as high as its share of the chunk's time. */
static void paint_shares(const Chart *chart, const Pen *pen, const ChunkLoad *load, double x, double width, Band band) {
  double opacity = has_lit_step(chart, load) ? 1 : FADED;
  pen_set_swatch(pen, palette_get(ACTIVITY_WAIT), RECEDING * opacity);
  pen_fill(pen, x, band.top, width, band.height);
  double y = band.top;
  for (ChunkStep step = 0; step < STEP_COUNT; step++) {
    double share = (double)(load->steps[step].end - load->steps[step].begin) / (double)MAX(load->end - load->begin, 1);
    double height = MIN(round(share * band.height), band_bottom(band) - y);
    pen_set_swatch(pen, palette_get(steps[step].activity), opacity);
    pen_fill(pen, x, y, width, height);
    y += height;
  }
}

static gboolean is_narrow(const Chart *chart, const ChunkLoad *load) {
  return chart_x_of(chart, load->end) - chart_x_of(chart, load->begin) < NARROWEST_LOAD;
}

void buffer_lane_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  const BufferLane *lane = strip->buffer;
  Band band = inner_band(strip);
  pen_set_ink(pen, INK_FAINT);
  pen_fill(pen, chart->left, band.top, chart->width, band.height);
  guint index = buffer_lane_find(lane, chart->span.begin);
  while (index < lane->loads->len && buffer_lane_get(lane, index)->begin < chart->span.end) {
    const ChunkLoad *load = buffer_lane_get(lane, index);
    guint next = index + 1;
    if (is_narrow(chart, load)) {
      double x = round(chart_near_x_of(chart, load->begin, 0));
      next = MAX(buffer_lane_find(lane, chart_time_at(chart, x + NARROWEST_LOAD)), next);
      double right = round(chart_near_x_of(chart, buffer_lane_get(lane, next - 1)->end, 0));
      paint_shares(chart, pen, load, x, MAX(right - x, NARROWEST_STEP), band);
    } else {
      paint_load(chart, pen, load, band);
    }
    index = next;
  }
}

gboolean buffer_lane_locate_selected(const Chart *chart, const Strip *strip, Span *span) {
  const Event *event = timeline_get_event(chart->timeline, chart->selection.event);
  const ChunkLoad *load = event ? chunk_log_find(timeline_get_chunk_log(chart->timeline), &event->chunk) : NULL;
  guint index = load ? buffer_lane_find(strip->buffer, load->end - 1) : G_MAXUINT;
  if (index >= strip->buffer->loads->len || buffer_lane_get(strip->buffer, index) != load)
    return FALSE;
  *span = (Span){load->begin, load->end};
  return TRUE;
}

static const ChunkLoad *find_load(const Chart *chart, const Strip *strip, double x) {
  guint index = buffer_lane_find(strip->buffer, chart_time_at(chart, x));
  const ChunkLoad *load = index < strip->buffer->loads->len ? buffer_lane_get(strip->buffer, index) : NULL;
  return load && chart_x_of(chart, load->begin) <= x + NARROWEST_LOAD / 2.0 ? load : NULL;
}

/* A wait stands for the step that ends it, and the last wait for the last step. */
EventNumber buffer_lane_find_event(const Chart *chart, const Strip *strip, double x) {
  const ChunkLoad *load = find_load(chart, strip, x);
  EventNumber found = 0;
  for (ChunkStep step = 0; load && step < STEP_COUNT; step++) {
    if (!load->steps[step].longest)
      continue;
    found = load->steps[step].longest;
    if (load->steps[step].end > chart_time_at(chart, x))
      break;
  }
  return found;
}

char *buffer_lane_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  const ChunkLoad *load = find_load(chart, strip, x);
  if (!load)
    return g_strdup_printf("%s is free", buffer_text(strip->buffer->buffer).text);
  g_autofree char *title = chunk_dup_title(&load->tag);
  g_autofree char *times = chunk_load_dup_times(load);
  return g_strjoin("\n", title, times, NULL);
}
