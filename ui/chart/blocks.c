/* Places a lane's events as blocks, and finds them again. */
#include "chart/numbers.h"
#include "chart/parts.h"
#include "chart/words.h"

#include <math.h>
#include <stdlib.h>

#define FOLD_PIXELS 3
#define NARROWEST_BLOCK 2
#define OUTLIER_FACTOR 4
#define MIN_FOLDS_TO_COMPARE 8

/* Zoomed far out, even an outlier is narrower than a pixel, so the fold that holds it is marked. */
static void mark_outliers(Block *blocks, guint count) {
  g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (guint i = 0; i < count; i++)
    g_array_append_val(lengths, blocks[i].longest_length);
  if (lengths->len < MIN_FOLDS_TO_COMPARE)
    return;
  g_array_sort(lengths, compare_numbers);
  gint64 usual = g_array_index(lengths, gint64, lengths->len * 9 / 10 - 1);
  for (guint i = 0; i < count; i++)
    blocks[i].holds_outlier = blocks[i].width <= FOLD_PIXELS && blocks[i].longest_length > OUTLIER_FACTOR * usual;
}

gboolean chart_is_evidence(const Chart *chart, const Event *event) {
  const GArray *ids = chart->selection.evidence;
  if (event->kind == EVENT_WORK && g_strcmp0(event->name, chart->selection.evident_work) == 0)
    return TRUE;
  return ids->len == 0 || bsearch(&event->id, ids->data, ids->len, sizeof(guint64), compare_numbers);
}

/* A finding's evidence goes before a search, and a search before the selected chunk. */
static void light_block(const Chart *chart, const SliceRow *row, Block *block) {
  const Highlight *highlight = chart->found ? chart->found : chart->selection.chunk;
  if (!highlight && !chart->selection.evidence)
    return;
  const Event *event = timeline_get_event(chart->timeline, block->longest);
  if (chart->selection.evidence) {
    block->is_faded = !chart_is_evidence(chart, event);
    return;
  }
  /* A live chunk may have had more steps since it was selected. */
  if (!chart->found && event->chunk.load == chart->selection.load)
    return;
  EventNumber lit = highlight_find_in_fold(highlight, event->lane, row, &block->fold);
  block->is_faded = !lit;
  if (lit)
    block->longest = lit;
}

static void place_row(const Chart *chart, const SliceRow *row, Band band, GArray *blocks) {
  g_autoptr(GArray) folds = g_array_new(FALSE, FALSE, sizeof(Fold));
  gint64 resolution = MAX(chart_time_at(chart, chart->left + FOLD_PIXELS) - chart->span.begin, 1);
  row_fold(row, chart->span.begin, chart->span.end, resolution, folds);
  guint first = blocks->len;
  for (guint i = 0; i < folds->len; i++) {
    const Fold *fold = &g_array_index(folds, Fold, i);
    const Slice *longest = row_get(row, fold->longest);
    double x = round(chart_near_x_of(chart, fold->begin, 0));
    /* A gap of a pixel keeps neighbours apart. */
    double width = MAX(round(chart_near_x_of(chart, fold->end, 0)) - x - (fold->count == 1), NARROWEST_BLOCK);
    Block block = {*fold, longest->event, slice_length(longest), x, width, band};
    light_block(chart, row, &block);
    g_array_append_val(blocks, block);
  }
  mark_outliers(&g_array_index(blocks, Block, first), folds->len);
}

void blocks_lay_out(const Chart *chart, Strip *strip) {
  strip->blocks = g_array_new(FALSE, FALSE, sizeof(Block));
  const SliceRow *busy_rows[LANE_MAX_ROWS];
  guint count = 0;
  for (guint i = 0; i < strip->lane->row_count; i++) {
    if (row_busy_between(strip->lane->rows[i], chart->span.begin, chart->span.end) > 0)
      busy_rows[count++] = strip->lane->rows[i];
  }
  for (guint i = 0; i < count; i++) {
    double pitch = floor((strip->band.height - 2 * LANE_PADDING + 1) / count);
    place_row(chart, busy_rows[i], (Band){strip->band.top + LANE_PADDING + i * pitch, pitch - 1}, strip->blocks);
  }
}

const Block *blocks_find_near(const Strip *strip, double x, double y) {
  const Block *nearest = NULL;
  double least = FOLD_PIXELS;
  for (guint i = 0; i < strip->blocks->len; i++) {
    const Block *block = &g_array_index(strip->blocks, Block, i);
    double across = MAX(MAX(block->x - x, x - block->x - block->width), -0.5);
    double down = MAX(MAX(block->band.top - y, y - band_bottom(block->band)), 0);
    /* An outlier is a small target, so it draws the pointer from its neighbours. */
    double distance = across + down - (block->holds_outlier ? FOLD_PIXELS : 0);
    if (distance < least) {
      least = distance;
      nearest = block;
    }
  }
  return nearest;
}

char *blocks_dup_description(const Chart *chart, const Strip *strip, double x, double y) {
  const Block *block = blocks_find_near(strip, x, y);
  if (!block)
    return NULL;
  g_autofree char *summary = event_dup_summary(timeline_get_event(chart->timeline, block->longest), chart->origin);
  if (block->fold.count == 1)
    return g_steal_pointer(&summary);
  gboolean is_lit = !block->is_faded && !chart->selection.evidence && (chart->found || chart->selection.chunk);
  return g_strdup_printf("%s events, %s in all. %s:\n%s", count_text(block->fold.count).text,
                         length_text(block->fold.busy).text, is_lit ? "Among them" : "The longest", summary);
}
