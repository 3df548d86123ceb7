/* A trace sorted into lanes, kept up to date while it grows. Use from one thread. */
#pragma once

#include "trace/lane.h"
#include "trace/store.h"

typedef struct Timeline Timeline;

/* Once a lane holds `most_slices`, the older half of the timeline is forgotten. */
Timeline *timeline_new(Trace *trace, guint most_slices);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Takes in a batch of new records. Returns TRUE if more are waiting. */
gboolean timeline_step(Timeline *timeline);

/* The host's lane, then one a queue. */
guint timeline_get_lane_count(const Timeline *timeline);
const Lane *timeline_get_lane(const Timeline *timeline, guint index);
const Lane *timeline_get_phases(const Timeline *timeline);
/* The commands of one kind of traffic, from every queue. */
const Lane *timeline_get_traffic(const Timeline *timeline, Traffic traffic);

/* Above 0 once the oldest slices have been forgotten. */
gint64 timeline_get_begin(const Timeline *timeline);
gint64 timeline_get_end(const Timeline *timeline);

/* The share of the shorter of uploading and scanning that ran beside the other, or NAN where either is absent. */
double timeline_overlap_between(const Timeline *timeline, gint64 from, gint64 to);
