/* A lane as a row of blocks. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "support/units.h"

#include <math.h>

#define FOLD_PIXELS 3
#define NARROWEST_BLOCK 2
#define NARROWEST_CAPTION 28
#define PALEST_BLOCK 0.35
#define ROW_PADDING 3
#define TEXT_PADDING 4
#define SLICES_SAMPLED 32

static GArray *fold_lane(const Chart *chart, const Lane *lane) {
  GArray *folds = g_array_new(FALSE, FALSE, sizeof(Fold));
  gint64 resolution = MAX(chart_time_at(chart, chart->left + FOLD_PIXELS) - chart->span.begin, 1);
  lane_fold(lane, chart->span.begin, chart->span.end, resolution, folds);
  return folds;
}

/* The longest of a fold's first slices lends it its colour. */
static const Slice *leading_slice(const Lane *lane, const Fold *fold) {
  const Slice *longest = lane_get(lane, fold->first);
  for (guint i = 1; i < MIN(fold->count, SLICES_SAMPLED); i++) {
    const Slice *slice = lane_get(lane, fold->first + i);
    if (slice->end - slice->begin > longest->end - longest->begin)
      longest = slice;
  }
  return longest;
}

static double seconds_of(gint64 nanoseconds) {
  return (double)nanoseconds / NS_PER_SECOND;
}

/* Writes the fullest caption that fits. */
static void write_caption(const Pen *pen, const Slice *slice, double x, double y, double width) {
  const char *name = slice->activity == ACTIVITY_WAIT ? "wait" : slice->label ? slice->label : slice->name;
  if (!name)
    return;
  g_autofree char *timed = g_strdup_printf("%s  %s", name, duration_text(seconds_of(slice->end - slice->begin)).text);
  g_autofree char *full =
      slice->name && slice->name != name ? g_strdup_printf("%s: %s", slice->name, timed) : g_strdup(timed);
  const char *captions[] = {full, timed, name};
  for (gsize i = 0; i < G_N_ELEMENTS(captions); i++) {
    if (pen_measure(pen, captions[i]) + 2 * TEXT_PADDING <= width) {
      pen_write(pen, captions[i], x + TEXT_PADDING, y, 0);
      return;
    }
  }
}

static void paint_fold(const Chart *chart, const Pen *pen, const Lane *lane, const Fold *fold, Band band) {
  static const GdkRGBA white = {1, 1, 1, 1};
  static const GdkRGBA black = {0, 0, 0, 0.85F};
  const Slice *slice = leading_slice(lane, fold);
  const Swatch *swatch = palette_get(slice->activity);
  double x = round(MAX(chart_x_of(chart, fold->begin), chart->left));
  double width = round(MIN(chart_x_of(chart, fold->end), chart->left + chart->width)) - x;
  /* A gap of a pixel keeps neighbours apart; a folded block is paler the idler it was. */
  width = MAX(width - (fold->count == 1), NARROWEST_BLOCK);
  gboolean recedes = slice->activity == ACTIVITY_PHASE || slice->activity == ACTIVITY_WAIT;
  double occupancy = (double)fold->busy / (double)(fold->end - fold->begin);
  pen_set_colour(pen, &swatch->fill, recedes ? 0.4 : PALEST_BLOCK + (1 - PALEST_BLOCK) * occupancy);
  pen_fill(pen, x, band.top + ROW_PADDING, width, band.height - 2 * ROW_PADDING);
  if (width < NARROWEST_CAPTION)
    return;
  pen_set_colour(pen, recedes ? &pen->ink : swatch->is_dark ? &white : &black, 1);
  write_caption(pen, slice, x, band.top + band.height / 2, width);
}

void lane_row_paint(const Chart *chart, const Pen *pen, const Lane *lane, Band band) {
  pen_set_ink(pen, INK_FAINT);
  pen_fill(pen, chart->left, band.top + ROW_PADDING, chart->width, band.height - 2 * ROW_PADDING);
  pen_set_ink(pen, 1);
  pen_write(pen, lane->name, chart->left - NAME_GAP, band.top + band.height / 2, 1);
  g_autoptr(GArray) folds = fold_lane(chart, lane);
  for (guint i = 0; i < folds->len; i++)
    paint_fold(chart, pen, lane, &g_array_index(folds, Fold, i), band);
}

static char *dup_fold_description(const Lane *lane, const Fold *fold) {
  const Slice *slice = lane_get(lane, fold->first);
  GString *text = g_string_new(NULL);
  if (fold->count > 1)
    g_string_printf(text, "%s events; zoom in to tell them apart", count_text(fold->count).text);
  else if (slice->label)
    g_string_printf(text, "%s: %s", slice->name, slice->label);
  else
    g_string_assign(text, slice->name ? slice->name : activity_name(slice->activity));
  g_string_append_printf(text, "\n%s, at %s", duration_text(seconds_of(fold->busy)).text,
                         duration_text(seconds_of(fold->begin)).text);
  if (slice->bytes && fold->count == 1)
    g_string_append_printf(text, "\n%s, %s", size_text(slice->bytes).text,
                           rate_text((double)slice->bytes / seconds_of(fold->busy), "B/s").text);
  if (slice->memory && fold->count == 1)
    g_string_append_printf(text, "\nMemory: %s", memory_name(slice->memory));
  return g_string_free(text, FALSE);
}

char *lane_row_dup_description(const Chart *chart, const Lane *lane, double x) {
  g_autoptr(GArray) folds = fold_lane(chart, lane);
  const Fold *nearest = NULL;
  double least = FOLD_PIXELS;
  for (guint i = 0; i < folds->len; i++) {
    const Fold *fold = &g_array_index(folds, Fold, i);
    double distance = MAX(chart_x_of(chart, fold->begin) - x, x - chart_x_of(chart, fold->end));
    if (distance < least) {
      least = distance;
      nearest = fold;
    }
  }
  return nearest ? dup_fold_description(lane, nearest) : NULL;
}
