#include "timeline/timeline.h"

#include "timeline/lane-set.h"

struct Timeline {
  TraceReader *reader;
  guint most_events;
  EventLog *log;
  LaneSet set;
  TrafficLanes *maps, *other_commands;
  gboolean maps_are_final;
  Lane traffic[TRAFFIC_COUNT]; /* each joins its lanes of those two */
  Lane *staging;
  GArray *chunk_log;
  MemoryUsage *memory_usage;
  gint64 begin, end;
};

TrafficLanes *traffic_lanes_new(void) {
  TrafficLanes *lanes = g_atomic_rc_box_new(TrafficLanes);
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    lanes->of[traffic] = lane_new(LANE_TRAFFIC, traffic_name(traffic), NULL);
  return lanes;
}

TrafficLanes *traffic_lanes_ref(TrafficLanes *lanes) {
  return g_atomic_rc_box_acquire(lanes);
}

static void traffic_lanes_clear(gpointer data) {
  TrafficLanes *lanes = data;
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    lane_free(lanes->of[traffic]);
}

void traffic_lanes_unref(TrafficLanes *lanes) {
  g_atomic_rc_box_release_full(lanes, traffic_lanes_clear);
}

static void join_traffic(Timeline *timeline) {
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++)
    lane_join(&timeline->traffic[traffic], timeline->other_commands->of[traffic], timeline->maps->of[traffic]);
}

Timeline *timeline_new(Trace *trace, guint most_events) {
  Timeline *timeline = g_new0(Timeline, 1);
  timeline->reader = trace_reader_new(trace);
  timeline->most_events = most_events;
  timeline->log = event_log_new();
  lane_set_init(&timeline->set);
  timeline->maps = traffic_lanes_new();
  timeline->other_commands = traffic_lanes_new();
  join_traffic(timeline);
  timeline->staging = lane_new(LANE_TRAFFIC, "staging", NULL);
  timeline->chunk_log = chunk_log_new();
  timeline->memory_usage = memory_usage_new();
  return timeline;
}

void timeline_free(Timeline *timeline) {
  trace_reader_free(timeline->reader);
  event_log_free(timeline->log);
  lane_set_clear(&timeline->set);
  traffic_lanes_unref(timeline->maps);
  traffic_lanes_unref(timeline->other_commands);
  lane_free(timeline->staging);
  g_array_unref(timeline->chunk_log);
  memory_usage_free(timeline->memory_usage);
  g_free(timeline);
}

static void forget_before(Timeline *timeline, EventNumber first) {
  event_log_drop_before(timeline->log, first);
  timeline->begin = MAX(timeline->begin, timeline_get_event(timeline, first)->begin);
  for (guint i = 0; i < timeline->set.lanes->len; i++)
    lane_drop_before(timeline->set.lanes->pdata[i], first);
  for (Traffic traffic = 0; traffic < TRAFFIC_COUNT; traffic++) {
    lane_drop_before(timeline->other_commands->of[traffic], first);
    if (!timeline->maps_are_final)
      lane_drop_before(timeline->maps->of[traffic], first);
  }
  lane_drop_before(timeline->staging, first);
  chunk_log_drop_before(timeline->chunk_log, first);
  memory_usage_drop_before(timeline->memory_usage, timeline->begin);
}

static Event describe(const EventLog *log, const TraceRecord *record, EventNumber number) {
  static const EventKind kinds[] = {[RECORD_CALL] = EVENT_CALL,
                                    [RECORD_COMMAND] = EVENT_COMMAND,
                                    [RECORD_WORK] = EVENT_WORK,
                                    [RECORD_PHASE] = EVENT_PHASE};
  Event event = {.kind = kinds[record->kind],
                 .begin = record->begin,
                 .end = record->end,
                 .name = record->name,
                 .label = record->label,
                 .id = record->id,
                 .bytes = record->bytes,
                 .buffer = record->buffer,
                 .chunk = record->chunk,
                 .status = record->status,
                 .activity = record->activity,
                 .memory = record->memory,
                 .traffic = record->traffic,
                 .blocking = record->blocking,
                 .unreturned = record->unreturned,
                 .wait_count = record->wait_count};
  if (record->kind == RECORD_COMMAND) {
    event.queued = record->queued;
    event.submitted = record->submitted;
    event.partner = record->call_distance ? number - record->call_distance : 0;
    const Event *call = event_log_get(log, event.partner);
    event.stack = call ? call->stack : 0;
    event.launch = call ? call->launch : 0;
  } else {
    event.stack = record->stack;
    if (record->activity == ACTIVITY_KERNEL || record->activity == ACTIVITY_BUILD)
      event.launch = record->launch;
    for (guint i = 0; i < TRACE_MAX_WAITS; i++)
      event.waits[i] = record->waits[i];
  }
  return event;
}

/* As in a diagnosis, every write and read counts, though the engine marks only those of records and results. */
static void add_traffic(Timeline *timeline, const Event *command, Slice slice) {
  if (command->activity == ACTIVITY_WRITE)
    lane_append(timeline->other_commands->of[TRAFFIC_UPLOAD], slice);
  else if (command->activity == ACTIVITY_READ)
    lane_append(timeline->other_commands->of[TRAFFIC_DOWNLOAD], slice);
  else if (command->activity != ACTIVITY_MAP && command->activity != ACTIVITY_UNMAP)
    lane_append(timeline->other_commands->of[command->traffic], slice);
  else if (!timeline->maps_are_final)
    lane_append(timeline->maps->of[command->traffic], slice);
}

static void add_event(Timeline *timeline, const TraceRecord *record) {
  static const LaneKind homes[] = {[EVENT_CALL] = LANE_THREAD,
                                   [EVENT_COMMAND] = LANE_QUEUE,
                                   [EVENT_WORK] = LANE_THREAD,
                                   [EVENT_PHASE] = LANE_PHASES};
  EventNumber number = event_log_get_next(timeline->log);
  Event event = describe(timeline->log, record, number);
  event.lane = lane_set_find(&timeline->set, homes[event.kind], record);
  event_log_append(timeline->log, &event);

  Slice slice = {.begin = event.begin, .end = event.end, .bytes = event.bytes, .event = number};
  lane_append(timeline->set.lanes->pdata[event.lane], slice);
  if (event.status < 0) {
    guint failures = lane_set_find(&timeline->set, LANE_FAILURES, record);
    lane_append(timeline->set.lanes->pdata[failures], slice);
  } else if (event.kind == EVENT_COMMAND) {
    add_traffic(timeline, &event, slice);
  } else if (event.kind == EVENT_CALL) {
    memory_usage_note(timeline->memory_usage, record);
  } else if (event_stages_records(&event)) {
    lane_append(timeline->staging, slice);
  }
  if (event.chunk.load)
    chunk_log_note(timeline->chunk_log, timeline->log, record->device);

  EventNumber first = event_log_get_first(timeline->log);
  if (first == 1)
    timeline->begin = number == 1 ? event.begin : MIN(timeline->begin, event.begin);
  timeline->end = number == 1 ? event.end : MAX(timeline->end, event.end);
  if (number - first >= timeline->most_events)
    forget_before(timeline, first + timeline->most_events / 4);
}

static void take_record(const TraceRecord *record, gpointer data) {
  Timeline *timeline = data;
  if (record_is_object(record))
    lane_set_name(&timeline->set, record);
  else if (record_is_event(record))
    add_event(timeline, record);
}

gboolean timeline_step(Timeline *timeline) {
  gboolean has_more = trace_reader_step(timeline->reader, take_record, timeline);
  join_traffic(timeline);
  return has_more;
}

void timeline_set_maps(Timeline *timeline, TrafficLanes *maps) {
  traffic_lanes_ref(maps);
  traffic_lanes_unref(timeline->maps);
  timeline->maps = maps;
  timeline->maps_are_final = TRUE;
  join_traffic(timeline);
}

guint timeline_get_lane_count(const Timeline *timeline) {
  return timeline->set.lanes->len;
}

const Lane *timeline_get_lane(const Timeline *timeline, guint index) {
  return timeline->set.lanes->pdata[index];
}

gboolean timeline_has_other_owners(const Timeline *timeline, const Lane *lane) {
  guint devices = timeline->set.devices->len;
  guint processes = g_hash_table_size(timeline->set.owners) - devices;
  return lane->owner && (lane->kind == LANE_QUEUE ? devices : processes) > 1;
}

const Lane *timeline_get_traffic(const Timeline *timeline, Traffic traffic) {
  return &timeline->traffic[traffic];
}

const Lane *timeline_get_staging(const Timeline *timeline) {
  return timeline->staging;
}

const GArray *timeline_get_chunk_log(const Timeline *timeline) {
  return timeline->chunk_log;
}

const MemoryUsage *timeline_get_memory_usage(const Timeline *timeline) {
  return timeline->memory_usage;
}

const EventLog *timeline_get_log(const Timeline *timeline) {
  return timeline->log;
}

const GPtrArray *timeline_get_devices(const Timeline *timeline) {
  return timeline->set.devices;
}

gint64 timeline_get_begin(const Timeline *timeline) {
  return timeline->begin;
}

gint64 timeline_get_end(const Timeline *timeline) {
  return timeline->end;
}
