/* A trace sorted into lanes, kept up to date while it grows. Use from one thread. */
#pragma once

#include "timeline/chunk-log.h"
#include "timeline/lane.h"
#include "timeline/memory-usage.h"
#include "trace/reader.h"

typedef struct Timeline Timeline;

/* A lane for each kind of traffic. Any thread may take or drop a reference. */
typedef struct {
  Lane *of[TRAFFIC_COUNT];
} TrafficLanes;

TrafficLanes *traffic_lanes_new(void);
TrafficLanes *traffic_lanes_ref(TrafficLanes *lanes);
void traffic_lanes_unref(TrafficLanes *lanes);

/* Past `most_events`, the oldest quarter is forgotten. */
Timeline *timeline_new(Trace *trace, guint most_events);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Takes in a batch of new records. Returns TRUE if more are waiting. */
gboolean timeline_step(Timeline *timeline);
/* A record can only say that a map or an unmap may move bytes. This replaces them all, read or not yet read, by what
 * a diagnosis of the whole trace found. Keeps a reference to `maps`, and never changes them. */
void timeline_set_maps(Timeline *timeline, TrafficLanes *maps);

/* One for each thread and queue, one for phases and one that repeats every failure, in the order of their first use. */
guint timeline_get_lane_count(const Timeline *timeline);
const Lane *timeline_get_lane(const Timeline *timeline, guint index);
/* Whether other lanes of its kind belong to another process or device. */
gboolean timeline_has_other_owners(const Timeline *timeline, const Lane *lane);
/* The commands of one kind of traffic, from every queue. */
const Lane *timeline_get_traffic(const Timeline *timeline, Traffic traffic);
/* The host's reading of records into buffers, from every thread. */
const Lane *timeline_get_staging(const Timeline *timeline);
/* As chunk-log.h describes it. */
const GArray *timeline_get_chunk_log(const Timeline *timeline);
const MemoryUsage *timeline_get_memory_usage(const Timeline *timeline);
const EventLog *timeline_get_log(const Timeline *timeline);
/* A TraceRecord for each device that has run commands; zeros where the trace does not name it. */
const GPtrArray *timeline_get_devices(const Timeline *timeline);

static inline const Event *timeline_get_event(const Timeline *timeline, EventNumber number) {
  return event_log_get(timeline_get_log(timeline), number);
}

/* Of the events that it holds; both 0 while there is none. */
gint64 timeline_get_begin(const Timeline *timeline);
gint64 timeline_get_end(const Timeline *timeline);
