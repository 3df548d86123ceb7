#include "trace/timeline.h"

#include "trace/reader.h"

#include <math.h>

struct Timeline {
  TraceReader *reader;
  guint most_slices;
  GPtrArray *lanes;
  GHashTable *queue_lanes; /* queue -> Lane, borrowed */
  Lane *phases;
  Lane *traffic[TRAFFIC_COUNT];
  gint64 begin, end;
};

Timeline *timeline_new(Trace *trace, guint most_slices) {
  Timeline *timeline = g_new0(Timeline, 1);
  timeline->reader = trace_reader_new(trace);
  timeline->most_slices = most_slices;
  timeline->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free);
  timeline->queue_lanes = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(timeline->lanes, lane_new("Host"));
  timeline->phases = lane_new("Phase");
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    timeline->traffic[traffic] = lane_new(traffic_name(traffic));
  return timeline;
}

void timeline_free(Timeline *timeline) {
  trace_reader_free(timeline->reader);
  g_ptr_array_unref(timeline->lanes);
  g_hash_table_unref(timeline->queue_lanes);
  lane_free(timeline->phases);
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    lane_free(timeline->traffic[traffic]);
  g_free(timeline);
}

static void forget_before(Timeline *timeline, gint64 time) {
  timeline->begin = time;
  for (guint i = 0; i < timeline->lanes->len; i++)
    lane_drop_before(timeline->lanes->pdata[i], time);
  lane_drop_before(timeline->phases, time);
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    lane_drop_before(timeline->traffic[traffic], time);
}

static Lane *queue_lane(Timeline *timeline, guint32 queue, const char *name) {
  Lane *lane = g_hash_table_lookup(timeline->queue_lanes, GUINT_TO_POINTER(queue));
  if (!lane) {
    lane = lane_new(name);
    g_ptr_array_add(timeline->lanes, lane);
    g_hash_table_insert(timeline->queue_lanes, GUINT_TO_POINTER(queue), lane);
  }
  return lane;
}

static void add_slice(Timeline *timeline, Lane *lane, const TraceEvent *event) {
  const TraceRecord *record = event->record;
  lane_append(lane, (Slice){.begin = event->begin,
                            .end = event->end,
                            .name = record->name,
                            .label = record->label,
                            .bytes = record->bytes,
                            .activity = record->activity,
                            .memory = record->memory});
  timeline->end = MAX(timeline->end, event->end);
  if (lane->slices->len >= timeline->most_slices)
    forget_before(timeline, lane_get(lane, lane->slices->len / 2)->begin);
}

static void on_event(const TraceEvent *event, gpointer data) {
  Timeline *timeline = data;
  const TraceRecord *record = event->record;
  if (event->completion) {
    add_slice(timeline, queue_lane(timeline, record->queue, "Queue"), event);
    if (record->traffic)
      add_slice(timeline, timeline->traffic[record->traffic], event);
  } else if (record->kind == RECORD_QUEUE) {
    queue_lane(timeline, record->queue, record->name);
  } else if (record->kind == RECORD_PHASE) {
    add_slice(timeline, timeline->phases, event);
  } else if (!record_is_object(record)) {
    add_slice(timeline, timeline->lanes->pdata[0], event);
  }
}

gboolean timeline_step(Timeline *timeline) {
  return trace_reader_step(timeline->reader, on_event, timeline);
}

guint timeline_get_lane_count(const Timeline *timeline) {
  return timeline->lanes->len;
}

const Lane *timeline_get_lane(const Timeline *timeline, guint index) {
  return timeline->lanes->pdata[index];
}

const Lane *timeline_get_phases(const Timeline *timeline) {
  return timeline->phases;
}

const Lane *timeline_get_traffic(const Timeline *timeline, Traffic traffic) {
  return timeline->traffic[traffic];
}

gint64 timeline_get_begin(const Timeline *timeline) {
  return timeline->begin;
}

gint64 timeline_get_end(const Timeline *timeline) {
  return timeline->end;
}

double timeline_overlap_between(const Timeline *timeline, gint64 from, gint64 to) {
  const Lane *uploads = timeline->traffic[TRAFFIC_UPLOAD];
  const Lane *scans = timeline->traffic[TRAFFIC_SCAN];
  gint64 shorter = MIN(lane_busy_between(uploads, from, to), lane_busy_between(scans, from, to));
  return shorter > 0 ? (double)lane_overlap_between(uploads, scans, from, to) / (double)shorter : NAN;
}
