/* Draws a lane's blocks, with their captions and counts. */
#include "chart/palette.h"
#include "chart/parts.h"
#include "chart/words.h"

#define NARROWEST_CAPTION 30
#define NARROWEST_COUNT 110
#define NARROWEST_CUT_CAPTION 60
#define LOWEST_CAPTION 12
#define WIDEST_GAP_IN_RUN 4
#define PALEST_BLOCK 0.5
#define TEXT_PADDING 4
#define OUTLIER_MARK 4

static const char *brief_name(const Event *event) {
  if (event->activity == ACTIVITY_WAIT)
    return "wait";
  if (event->label)
    return event->label;
  return event->kind == EVENT_COMMAND && event->activity ? activity_name(event->activity) : event_get_name(event);
}

/* Writes the fullest caption that fits. "map results" and "copy chunk" tell the engine's modes apart. */
static void write_caption(const Pen *pen, const Event *event, const Block *block) {
  const char *brief = brief_name(event);
  /* The chunk's number lets the eye follow it from lane to lane. */
  gboolean is_numbered = event->chunk.load && (event->kind == EVENT_COMMAND || event->kind == EVENT_WORK);
  g_autofree char *number = is_numbered ? g_strconcat(" ", count_text(event->chunk.number).text, NULL) : g_strdup("");
  g_autofree char *numbered = g_strconcat(brief, number, NULL);
  gboolean has_verb = event->label && event->activity >= ACTIVITY_WRITE && event->activity <= ACTIVITY_UNMAP;
  gboolean is_plain = !event->label && event->activity && event->kind == EVENT_CALL;
  ShortText length = length_text(event->end - event->begin);
  g_autofree char *title = event_dup_title(event);
  g_autofree char *phrase =
      has_verb ? g_strjoin(" ", activity_name(event->activity), numbered, NULL) : g_strdup(numbered);
  g_autofree char *full = g_strconcat(title, number, "  ", length.text, NULL);
  g_autofree char *timed = g_strjoin("  ", phrase, length.text, NULL);
  const char *captions[] = {full, timed, phrase, numbered, brief, is_plain ? activity_name(event->activity) : brief};
  double room = block->width - 2 * TEXT_PADDING;
  for (gsize i = room < NARROWEST_CUT_CAPTION ? 3 : 0; i < G_N_ELEMENTS(captions); i++) {
    if (pen_measure(pen, captions[i]) <= room || (i + 1 == G_N_ELEMENTS(captions) && room >= NARROWEST_CUT_CAPTION)) {
      pen_write_within(pen, captions[i], block->x + TEXT_PADDING, band_middle(block->band), 0, room);
      return;
    }
  }
}

static void paint_block(const Chart *chart, const Pen *pen, const Block *block) {
  const Event *event = timeline_get_event(chart->timeline, block->longest);
  const Swatch *swatch = palette_get_event(event);
  gboolean recedes = event->status >= 0 && (event->activity == ACTIVITY_PHASE || event->activity == ACTIVITY_WAIT);
  gboolean fades = block->is_faded;
  /* The more idle time a fold holds, the paler it is. */
  double occupancy = (double)block->fold.busy / (double)(block->fold.end - block->fold.begin);
  double opacity = recedes ? RECEDING : PALEST_BLOCK + (1 - PALEST_BLOCK) * occupancy;
  if (chart->found && !fades)
    opacity = 1;
  pen_set_swatch(pen, swatch, fades ? opacity * FADED : opacity);
  pen_fill(pen, block->x, block->band.top, block->width, block->band.height);
  if (block->width < NARROWEST_CAPTION || block->band.height < LOWEST_CAPTION)
    return;
  if ((recedes && !chart->found) || fades)
    pen_set_colour(pen, &pen->ink, fades ? INK_DIM : 1);
  else
    pen_set_ink_over(pen, swatch);
  write_caption(pen, event, block);
}

static void paint_outlier_mark(const Pen *pen, const Block *block) {
  double x = block->x + block->width / 2;
  cairo_move_to(pen->cairo, x - OUTLIER_MARK, block->band.top - 1);
  cairo_line_to(pen->cairo, x + OUTLIER_MARK, block->band.top - 1);
  cairo_line_to(pen->cairo, x, block->band.top + 1.5 * OUTLIER_MARK);
  pen_set_ink(pen, 1);
  cairo_fill(pen->cairo);
}

static gboolean continues_run(const Block *block, const Block *next) {
  return block->width < WIDEST_GAP_IN_RUN && next->width < WIDEST_GAP_IN_RUN && block->band.top == next->band.top &&
         next->x - block->x - block->width < WIDEST_GAP_IN_RUN;
}

/* Says how many events a long run of narrow blocks holds. */
static void write_count(const Pen *pen, const Block *first, const Block *last) {
  guint count = last->fold.first + last->fold.count - first->fold.first;
  if (last->x - first->x < NARROWEST_COUNT || first->band.height < LOWEST_CAPTION)
    return;
  g_autofree char *text = g_strdup_printf("%s events", count_text(count).text);
  pen_write_tag(pen, text, (first->x + last->x) / 2, band_middle(first->band), 0.5);
}

void blocks_paint(const Chart *chart, const Pen *pen, const Strip *strip) {
  pen_set_ink(pen, INK_FAINT);
  pen_fill(pen, chart->left, strip->band.top + 2, chart->width, strip->band.height - 4);
  const Block *blocks = (const Block *)strip->blocks->data;
  guint count = strip->blocks->len;
  for (guint i = 0; i < count; i++)
    paint_block(chart, pen, &blocks[i]);
  for (guint i = 0, first = 0; i < count; i++) {
    if (i + 1 == count || !continues_run(&blocks[i], &blocks[i + 1])) {
      write_count(pen, &blocks[first], &blocks[i]);
      first = i + 1;
    }
  }
  for (guint i = 0; i < count; i++) {
    if (blocks[i].holds_outlier && !blocks[i].is_faded)
      paint_outlier_mark(pen, &blocks[i]);
  }
}
