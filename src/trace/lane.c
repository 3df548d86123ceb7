#include "trace/lane.h"

Lane *lane_new(const char *name) {
  Lane *lane = g_new(Lane, 1);
  lane->name = name;
  lane->slices = g_array_new(FALSE, FALSE, sizeof(Slice));
  return lane;
}

void lane_free(Lane *lane) {
  g_array_unref(lane->slices);
  g_free(lane);
}

static gint64 busy_through(const Slice *slice) {
  return slice->busy_before + slice->end - slice->begin;
}

void lane_append(Lane *lane, Slice slice) {
  slice.busy_before = 0;
  slice.bytes_before = 0;
  if (lane->slices->len > 0) {
    const Slice *last = lane_get(lane, lane->slices->len - 1);
    slice.begin = MAX(slice.begin, last->end);
    slice.busy_before = busy_through(last);
    slice.bytes_before = last->bytes_before + last->bytes;
  }
  slice.end = MAX(slice.end, slice.begin + 1);
  g_array_append_val(lane->slices, slice);
}

guint lane_find(const Lane *lane, gint64 time) {
  guint low = 0;
  guint high = lane->slices->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (lane_get(lane, middle)->end > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

void lane_drop_before(Lane *lane, gint64 time) {
  g_array_remove_range(lane->slices, 0, lane_find(lane, time));
}

/* The slice that holds or follows `time`, else the last; and how much of it has passed by then. */
static const Slice *slice_at(const Lane *lane, gint64 time, gint64 *elapsed) {
  const Slice *slice = lane_get(lane, MIN(lane_find(lane, time), lane->slices->len - 1));
  *elapsed = CLAMP(time, slice->begin, slice->end) - slice->begin;
  return slice;
}

static gint64 busy_until(const Lane *lane, gint64 time) {
  gint64 elapsed = 0;
  const Slice *slice = slice_at(lane, time, &elapsed);
  return slice->busy_before + elapsed;
}

static double bytes_until(const Lane *lane, gint64 time) {
  gint64 elapsed = 0;
  const Slice *slice = slice_at(lane, time, &elapsed);
  return (double)slice->bytes_before + (double)slice->bytes * (double)elapsed / (double)(slice->end - slice->begin);
}

gint64 lane_busy_between(const Lane *lane, gint64 from, gint64 to) {
  return lane->slices->len > 0 ? busy_until(lane, to) - busy_until(lane, from) : 0;
}

double lane_bytes_between(const Lane *lane, gint64 from, gint64 to) {
  return lane->slices->len > 0 ? bytes_until(lane, to) - bytes_until(lane, from) : 0;
}

gint64 lane_overlap_between(const Lane *lane, const Lane *other, gint64 from, gint64 to) {
  gint64 overlap = 0;
  for (guint i = lane_find(lane, from); i < lane->slices->len && lane_get(lane, i)->begin < to; i++) {
    const Slice *slice = lane_get(lane, i);
    overlap += lane_busy_between(other, MAX(slice->begin, from), MIN(slice->end, to));
  }
  return overlap;
}

void lane_fold(const Lane *lane, gint64 from, gint64 to, gint64 resolution, GArray *folds) {
  guint next = lane_find(lane, from);
  while (next < lane->slices->len && lane_get(lane, next)->begin < to) {
    const Slice *first = lane_get(lane, next);
    /* Only slices that end within one resolution of the first's start join it, so none of them is long. */
    guint past = MAX(lane_find(lane, first->begin + resolution - 1), next + 1);
    const Slice *last = lane_get(lane, past - 1);
    Fold fold = {next, past - next, first->begin, last->end, busy_through(last) - first->busy_before};
    g_array_append_val(folds, fold);
    next = past;
  }
}
