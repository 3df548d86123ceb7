#include "timeline/lane.h"

/* Stamps jitter, so that neighbours seem to overlap by up to about this many nanoseconds. */
#define MIN_JITTER 8
#define MAX_JITTER 1000

Lane *lane_new(LaneKind kind, const char *name, const char *owner) {
  Lane *lane = g_new(Lane, 1);
  *lane = (Lane){.kind = kind, .name = name, .owner = owner};
  return lane;
}

void lane_free(Lane *lane) {
  for (guint i = 0; i < lane->row_count; i++)
    slice_row_free(lane->rows[i]);
  g_free(lane);
}

static gint64 row_end(const SliceRow *row) {
  return row->len > 0 ? row_get(row, row->len - 1)->end : G_MININT64;
}

static SliceRow *row_with_room(Lane *lane, const Slice *slice) {
  gint64 jitter = CLAMP(slice_length(slice) / 2, MIN_JITTER, MAX_JITTER);
  guint earliest = 0;
  for (guint i = 0; i < lane->row_count; i++) {
    if (row_end(lane->rows[i]) <= slice->begin + jitter)
      return lane->rows[i];
    if (row_end(lane->rows[i]) < row_end(lane->rows[earliest]))
      earliest = i;
  }
  if (lane->row_count == LANE_MAX_ROWS)
    return lane->rows[earliest];
  SliceRow *row = slice_row_new();
  lane->rows[lane->row_count++] = row;
  return row;
}

void lane_append(Lane *lane, Slice slice) {
  row_append(row_with_room(lane, &slice), slice);
}

void lane_drop_before(Lane *lane, EventNumber first) {
  for (guint i = 0; i < lane->row_count; i++)
    row_drop_before(lane->rows[i], first);
}

void lane_join(Lane *joined, const Lane *first, const Lane *second) {
  *joined = *first;
  for (guint i = 0; i < second->row_count; i++)
    joined->rows[joined->row_count++] = second->rows[i];
}

gint64 lane_busy_between(const Lane *lane, gint64 from, gint64 to) {
  gint64 busy = 0;
  for (guint i = 0; i < lane->row_count; i++)
    busy += row_busy_between(lane->rows[i], from, to);
  return busy;
}

double lane_bytes_between(const Lane *lane, gint64 from, gint64 to) {
  double bytes = 0;
  for (guint i = 0; i < lane->row_count; i++)
    bytes += row_bytes_between(lane->rows[i], from, to);
  return bytes;
}

guint64 lane_count_between(const Lane *lane, gint64 from, gint64 to) {
  guint64 count = 0;
  for (guint i = 0; i < lane->row_count; i++) {
    const SliceRow *row = lane->rows[i];
    guint last = row_find(row, to);
    count += last - row_find(row, from) + (last < row->len && row_get(row, last)->begin < to);
  }
  return count;
}

EventNumber lane_find_nearest(const Lane *lane, gint64 time) {
  EventNumber nearest = 0;
  gint64 least = G_MAXINT64;
  for (guint i = 0; i < lane->row_count; i++) {
    const SliceRow *row = lane->rows[i];
    guint after = row_find(row, time);
    for (guint j = after - (after > 0); j <= after && j < row->len; j++) {
      gint64 distance = MAX(row_get(row, j)->begin - time, time - row_get(row, j)->end);
      if (distance < least) {
        least = distance;
        nearest = row_get(row, j)->event;
      }
    }
  }
  return nearest;
}

EventNumber lane_find_neighbour(const Lane *lane, EventNumber event, gboolean later) {
  EventNumber best = 0;
  for (guint i = 0; i < lane->row_count; i++) {
    const SliceRow *row = lane->rows[i];
    guint index = later ? row_find_event(row, event + 1) : row_find_event(row, event) - 1;
    EventNumber found = index < row->len ? row_get(row, index)->event : 0;
    if (found && (!best || (later ? found < best : found > best)))
      best = found;
  }
  return best;
}
