#include "trace-view/range-figures.h"

/* A place in one row of a lane of traffic. */
typedef struct {
  const SliceRow *row;
  Traffic traffic;
  guint index;
} Cursor;

static const Slice *slice_at(const Cursor *cursor) {
  return row_get(cursor->row, cursor->index);
}

/* The cursor whose slice starts first, or NULL where none starts before `end`. */
static Cursor *find_earliest(GArray *cursors, gint64 end) {
  Cursor *earliest = NULL;
  gint64 earliest_begin = end;
  for (guint i = 0; i < cursors->len; i++) {
    Cursor *cursor = &g_array_index(cursors, Cursor, i);
    if (cursor->index < cursor->row->len && slice_at(cursor)->begin < earliest_begin) {
      earliest = cursor;
      earliest_begin = slice_at(cursor)->begin;
    }
  }
  return earliest;
}

static TimedCommand describe_command(const Timeline *timeline, const Cursor *cursor) {
  const Slice *slice = slice_at(cursor);
  TimedCommand command = {.span = {slice->begin, slice->end}, .bytes = slice->bytes, .traffic = cursor->traffic};
  /* The lane without traffic holds free maps, but also barriers, fills and copies within the device. */
  const Event *event = cursor->traffic == TRAFFIC_NONE ? timeline_get_event(timeline, slice->event) : NULL;
  if (!event || event->activity == ACTIVITY_MAP || event->activity == ACTIVITY_UNMAP)
    return command;
  if (event->activity == ACTIVITY_OTHER && call_is_barrier(event->name))
    command.span.end = command.span.begin;
  else
    command.traffic = TRAFFIC_SCAN;
  return command;
}

Figures range_figures_measure(const Timeline *timeline, Span range) {
  g_autoptr(GArray) spans = spans_new();
  spans_add(spans, range.begin, range.end);
  FigureSum sum = figure_sum_start(spans);
  if (spans->len == 0)
    return figure_sum_finish(&sum);

  g_autoptr(GArray) cursors = g_array_new(FALSE, FALSE, sizeof(Cursor));
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++) {
    const Lane *lane = timeline_get_traffic(timeline, traffic);
    for (guint i = 0; i < lane->row_count; i++) {
      Cursor cursor = {.row = lane->rows[i], .traffic = traffic, .index = row_find(lane->rows[i], range.begin)};
      g_array_append_val(cursors, cursor);
    }
  }
  for (Cursor *next = find_earliest(cursors, range.end); next; next = find_earliest(cursors, range.end)) {
    TimedCommand command = describe_command(timeline, next);
    figure_sum_add(&sum, &command);
    next->index++;
  }
  return figure_sum_finish(&sum);
}
