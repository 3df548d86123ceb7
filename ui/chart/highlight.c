#include "chart/highlight.h"

/* Where a lane has several rows, the events that a fold spans may lie in the others. This many are tried. */
#define MOST_TRIES 64

static GArray *numbers_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(EventNumber));
}

static guint count_before(const GArray *numbers, EventNumber number) {
  guint low = 0, high = numbers->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(numbers, EventNumber, middle) >= number)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

Highlight *highlight_new(void) {
  Highlight *highlight = g_new(Highlight, 1);
  *highlight = (Highlight){numbers_new(), g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
  return highlight;
}

Highlight *highlight_new_for_chunk(const Timeline *timeline, const ChunkLoad *load) {
  Highlight *highlight = highlight_new();
  for (EventNumber number = load->first_event; number <= load->last_event; number++) {
    const Event *event = timeline_get_event(timeline, number);
    if (event && event->chunk.load == load->tag.load)
      highlight_add(highlight, number, event->lane);
  }
  return highlight;
}

void highlight_free(Highlight *highlight) {
  g_array_unref(highlight->events);
  g_ptr_array_unref(highlight->by_lane);
  g_free(highlight);
}

void highlight_add(Highlight *highlight, EventNumber number, guint lane) {
  while (highlight->by_lane->len <= lane)
    g_ptr_array_add(highlight->by_lane, numbers_new());
  g_array_append_val(highlight->events, number);
  g_array_append_val(highlight->by_lane->pdata[lane], number);
}

void highlight_drop_before(Highlight *highlight, EventNumber first) {
  guint count = count_before(highlight->events, first);
  if (count == 0)
    return;
  g_array_remove_range(highlight->events, 0, count);
  for (guint i = 0; i < highlight->by_lane->len; i++)
    g_array_remove_range(highlight->by_lane->pdata[i], 0, count_before(highlight->by_lane->pdata[i], first));
}

guint highlight_count_before(const Highlight *highlight, EventNumber number) {
  return count_before(highlight->events, number);
}

gboolean highlight_has(const Highlight *highlight, EventNumber number) {
  guint index = count_before(highlight->events, number);
  return index < highlight->events->len && g_array_index(highlight->events, EventNumber, index) == number;
}

EventNumber highlight_find_in_fold(const Highlight *highlight, guint lane, const SliceRow *row, const Fold *fold) {
  EventNumber longest = row_get(row, fold->longest)->event;
  if (highlight_has(highlight, longest))
    return longest;
  if (lane >= highlight->by_lane->len)
    return 0;
  const GArray *numbers = highlight->by_lane->pdata[lane];
  EventNumber last = row_get(row, fold->first + fold->count - 1)->event;
  guint first = count_before(numbers, row_get(row, fold->first)->event);
  for (guint i = first; i < MIN(numbers->len, first + MOST_TRIES); i++) {
    EventNumber number = g_array_index(numbers, EventNumber, i);
    if (number > last)
      break;
    if (row_get(row, row_find_event(row, number))->event == number)
      return number;
  }
  return 0;
}
