/* A set of events that stand out, while all others fade. */
#pragma once

#include "timeline/timeline.h"

typedef struct {
  GArray *events;     /* of EventNumber, rising */
  GPtrArray *by_lane; /* the same numbers, in an array for each lane */
} Highlight;

Highlight *highlight_new(void);
/* Every event of a chunk that the timeline has read so far. */
Highlight *highlight_new_for_chunk(const Timeline *timeline, const ChunkLoad *load);
void highlight_free(Highlight *highlight);

/* Add events in the order of their numbers. */
void highlight_add(Highlight *highlight, EventNumber number, guint lane);
void highlight_drop_before(Highlight *highlight, EventNumber first);

/* How many of its events come before this one. */
guint highlight_count_before(const Highlight *highlight, EventNumber number);
gboolean highlight_has(const Highlight *highlight, EventNumber number);
/* An event of the set that lies in a fold of this lane's row, the longest if that is one; or 0. */
EventNumber highlight_find_in_fold(const Highlight *highlight, guint lane, const SliceRow *row, const Fold *fold);
