/* A row of the timeline: slices in order that never overlap, with running sums so that any range costs a search. */
#pragma once

#include "trace/record.h"

typedef struct {
  gint64 begin, end; /* nanoseconds from the trace's origin */
  const char *name;
  const char *label;
  guint64 bytes;
  Activity activity;
  Memory memory;
  /* Over the lane's earlier slices. Set by `lane_append`. */
  gint64 busy_before;
  guint64 bytes_before;
} Slice;

typedef struct {
  const char *name;
  GArray *slices;
} Lane;

Lane *lane_new(const char *name);
void lane_free(Lane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lane, lane_free)

/* A slice that begins inside its predecessor is cut to follow it. */
void lane_append(Lane *lane, Slice slice);
void lane_drop_before(Lane *lane, gint64 time);

static inline const Slice *lane_get(const Lane *lane, guint index) {
  return &g_array_index(lane->slices, Slice, index);
}

/* The index of the first slice that ends after `time`, or the lane's length. */
guint lane_find(const Lane *lane, gint64 time);
gint64 lane_busy_between(const Lane *lane, gint64 from, gint64 to);
/* A slice that is partly inside counts in proportion. */
double lane_bytes_between(const Lane *lane, gint64 from, gint64 to);
/* The time in the range during which both lanes are busy. */
gint64 lane_overlap_between(const Lane *lane, const Lane *other, gint64 from, gint64 to);

/* One slice, or a run of slices too short to draw apart. */
typedef struct {
  guint first, count;
  gint64 begin, end, busy;
} Fold;

/* Appends to `folds` what to draw for a range. A slice of `resolution` or longer always stands alone. */
void lane_fold(const Lane *lane, gint64 from, gint64 to, gint64 resolution, GArray *folds);
