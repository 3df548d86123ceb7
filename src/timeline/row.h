/* Slices in order that never overlap, with running sums so that any range costs a search. */
#pragma once

#include "timeline/event-log.h"

typedef struct {
  gint64 begin, end; /* nanoseconds from the trace's origin */
  guint64 bytes;
  EventNumber event; /* rises along the row */
  /* Set by `row_append`. */
  gint64 busy_before;
  guint64 bytes_before;
  guint longer; /* how far back the nearest longer slice lies, or 0 */
} Slice;

#define ROW_PAGE_SLICES 64

/* In pages, since copying a long row to grow it would stall the window. */
typedef struct {
  GPtrArray *pages;
  guint dropped; /* from the first page */
  guint len;
} SliceRow;

SliceRow *slice_row_new(void);
void slice_row_free(SliceRow *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SliceRow, slice_row_free)

/* A slice that begins inside its predecessor is cut to follow it. */
void row_append(SliceRow *row, Slice slice);
void row_drop_oldest(SliceRow *row, guint count);
void row_drop_before(SliceRow *row, EventNumber first);

static inline const Slice *row_get(const SliceRow *row, guint index) {
  guint place = row->dropped + index;
  return (const Slice *)row->pages->pdata[place / ROW_PAGE_SLICES] + place % ROW_PAGE_SLICES;
}

static inline gint64 slice_length(const Slice *slice) {
  return slice->end - slice->begin;
}

/* The index of the first slice that ends after `time`, or the row's length. */
guint row_find(const SliceRow *row, gint64 time);
/* The index of the first slice of this event or a later one, or the row's length. */
guint row_find_event(const SliceRow *row, EventNumber event);
gint64 row_busy_between(const SliceRow *row, gint64 from, gint64 to);
/* A slice that is partly inside counts in proportion. */
double row_bytes_between(const SliceRow *row, gint64 from, gint64 to);

/* One slice, or a run of slices too short to draw apart. */
typedef struct {
  guint first, count, longest;
  gint64 begin, end, busy;
} Fold;

/* Appends to `folds` what to draw for a range. A slice of `resolution` or longer always stands alone. */
void row_fold(const SliceRow *row, gint64 from, gint64 to, gint64 resolution, GArray *folds);
