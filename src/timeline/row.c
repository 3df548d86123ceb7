#include "timeline/row.h"

SliceRow *slice_row_new(void) {
  SliceRow *row = g_new0(SliceRow, 1);
  row->pages = g_ptr_array_new_with_free_func(g_free);
  return row;
}

void slice_row_free(SliceRow *row) {
  g_ptr_array_unref(row->pages);
  g_free(row);
}

static gint64 busy_through(const Slice *slice) {
  return slice->busy_before + slice->end - slice->begin;
}

static guint distance_to_longer(const SliceRow *row, gint64 length) {
  for (guint distance = 1; distance <= row->len;) {
    const Slice *earlier = row_get(row, row->len - distance);
    if (slice_length(earlier) > length)
      return distance;
    if (!earlier->longer)
      break;
    distance += earlier->longer;
  }
  return 0;
}

void row_append(SliceRow *row, Slice slice) {
  slice.busy_before = 0;
  slice.bytes_before = 0;
  if (row->len > 0) {
    const Slice *last = row_get(row, row->len - 1);
    slice.begin = MAX(slice.begin, last->end);
    slice.busy_before = busy_through(last);
    slice.bytes_before = last->bytes_before + last->bytes;
  }
  slice.end = MAX(slice.end, slice.begin + 1);
  slice.longer = distance_to_longer(row, slice_length(&slice));
  if (row->dropped + row->len == row->pages->len * ROW_PAGE_SLICES)
    g_ptr_array_add(row->pages, g_new(Slice, ROW_PAGE_SLICES));
  *(Slice *)row_get(row, row->len++) = slice;
}

/* Finds the first slice whose member at offset `field` is above `value`. That member must rise along the row. */
static guint find_above(const SliceRow *row, gsize field, gint64 value) {
  guint low = 0;
  guint high = row->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (G_STRUCT_MEMBER(gint64, row_get(row, middle), field) > value)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

guint row_find(const SliceRow *row, gint64 time) {
  return find_above(row, offsetof(Slice, end), time);
}

guint row_find_event(const SliceRow *row, EventNumber event) {
  return find_above(row, offsetof(Slice, event), (gint64)event - 1);
}

void row_drop_oldest(SliceRow *row, guint count) {
  guint dropped = row->dropped + count;
  g_ptr_array_remove_range(row->pages, 0, dropped / ROW_PAGE_SLICES);
  row->dropped = dropped % ROW_PAGE_SLICES;
  row->len -= count;
}

void row_drop_before(SliceRow *row, EventNumber first) {
  row_drop_oldest(row, row_find_event(row, first));
}

/* Returns the slice that holds or follows `time`, or else the last. `elapsed` is how much of it has passed by then. */
static const Slice *slice_at(const SliceRow *row, gint64 time, gint64 *elapsed) {
  const Slice *slice = row_get(row, MIN(row_find(row, time), row->len - 1));
  *elapsed = CLAMP(time, slice->begin, slice->end) - slice->begin;
  return slice;
}

static gint64 busy_until(const SliceRow *row, gint64 time) {
  gint64 elapsed = 0;
  const Slice *slice = slice_at(row, time, &elapsed);
  return slice->busy_before + elapsed;
}

static double bytes_until(const SliceRow *row, gint64 time) {
  gint64 elapsed = 0;
  const Slice *slice = slice_at(row, time, &elapsed);
  return (double)slice->bytes_before + (double)slice->bytes * (double)elapsed / (double)(slice->end - slice->begin);
}

gint64 row_busy_between(const SliceRow *row, gint64 from, gint64 to) {
  return row->len > 0 ? busy_until(row, to) - busy_until(row, from) : 0;
}

double row_bytes_between(const SliceRow *row, gint64 from, gint64 to) {
  return row->len > 0 ? bytes_until(row, to) - bytes_until(row, from) : 0;
}

static guint find_longest(const SliceRow *row, guint first, guint last) {
  while (row_get(row, last)->longer && row_get(row, last)->longer <= last - first)
    last -= row_get(row, last)->longer;
  return last;
}

void row_fold(const SliceRow *row, gint64 from, gint64 to, gint64 resolution, GArray *folds) {
  guint next = row_find(row, from);
  while (next < row->len && row_get(row, next)->begin < to) {
    const Slice *first = row_get(row, next);
    /* Only slices that end within one resolution of the first's start join it, so none of them is long. */
    guint past = MAX(row_find(row, first->begin + resolution - 1), next + 1);
    const Slice *last = row_get(row, past - 1);
    Fold fold = {.first = next,
                 .count = past - next,
                 .longest = find_longest(row, next, past - 1),
                 .begin = first->begin,
                 .end = last->end,
                 .busy = busy_through(last) - first->busy_before};
    g_array_append_val(folds, fold);
    next = past;
  }
}
