#include "timeline/chunk-log.h"

/* A file may name any number of buffers. The chunks of further ones are left out. */
#define MAX_BUFFER_LANES 256

static void buffer_lane_clear(gpointer lane) {
  g_array_unref(((BufferLane *)lane)->loads);
}

GArray *chunk_log_new(void) {
  GArray *lanes = g_array_new(FALSE, FALSE, sizeof(BufferLane));
  g_array_set_clear_func(lanes, buffer_lane_clear);
  return lanes;
}

static BufferLane *get_lane(const GArray *lanes, guint index) {
  return &g_array_index(lanes, BufferLane, index);
}

/* Makes the lane on its first use. NULL where there is no room for another. */
static BufferLane *open_lane(GArray *lanes, guint32 device, guint32 buffer) {
  guint index = 0;
  for (; index < lanes->len; index++) {
    BufferLane *lane = get_lane(lanes, index);
    if (lane->device == device && lane->buffer == buffer)
      return lane;
    if (lane->device > device || (lane->device == device && lane->buffer > buffer))
      break;
  }
  if (lanes->len == MAX_BUFFER_LANES)
    return NULL;
  BufferLane lane = {.device = device, .buffer = buffer, .loads = g_array_new(FALSE, FALSE, sizeof(ChunkLoad))};
  g_array_insert_val(lanes, index, lane);
  return get_lane(lanes, index);
}

static ChunkLoad *find_load(const BufferLane *lane, guint32 number) {
  guint low = 0, high = lane->loads->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    ChunkLoad *load = &g_array_index(lane->loads, ChunkLoad, middle);
    if (load->tag.load == number)
      return load;
    if (load->tag.load > number)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

/* STEP_COUNT for an event that is none of the steps, such as a call or the readback. */
static ChunkStep step_of(const Event *event) {
  if (event_stages_records(event))
    return STEP_STAGE;
  if (event->kind != EVENT_COMMAND || event->status < 0)
    return STEP_COUNT;
  if (event->activity == ACTIVITY_KERNEL)
    return g_strcmp0(event->label, "scatter") == 0 ? STEP_COUNT : STEP_SCAN;
  return event->activity != ACTIVITY_MAP && g_strcmp0(event->label, "chunk") == 0 ? STEP_UPLOAD : STEP_COUNT;
}

static void extend_step(StepTime *step, const EventLog *log, EventNumber number) {
  const Event *event = event_log_get(log, number), *longest = event_log_get(log, step->longest);
  step->begin = step->longest ? MIN(step->begin, event->begin) : event->begin;
  step->end = step->longest ? MAX(step->end, event->end) : event->end;
  if (!longest || event->end - event->begin > longest->end - longest->begin)
    step->longest = number;
}

void chunk_log_note(GArray *lanes, const EventLog *log, guint32 device) {
  EventNumber number = event_log_get_next(log) - 1;
  const Event *event = event_log_get(log, number);
  BufferLane *lane = open_lane(lanes, device, event->chunk.buffer);
  if (!lane)
    return;
  if (lane->loads->len == 0 || buffer_lane_get(lane, lane->loads->len - 1)->tag.load < event->chunk.load) {
    ChunkLoad fresh = {.tag = event->chunk, .begin = event->begin, .end = event->end, .first_event = number};
    g_array_append_val(lane->loads, fresh);
  }
  ChunkLoad *load = find_load(lane, event->chunk.load);
  if (!load)
    return;
  load->last_event = number;
  ChunkStep step = step_of(event);
  if (step != STEP_COUNT)
    extend_step(&load->steps[step], log, number);
  /* The results may be unmapped after the buffer has gone to the next chunk. */
  if (step != STEP_COUNT || event->activity == ACTIVITY_WAIT || event->activity == ACTIVITY_MERGE)
    load->end = MAX(load->end, event->end);
}

void chunk_log_drop_before(GArray *lanes, EventNumber first) {
  for (guint i = 0; i < lanes->len; i++) {
    const BufferLane *lane = get_lane(lanes, i);
    guint count = 0;
    while (count < lane->loads->len && buffer_lane_get(lane, count)->first_event < first)
      count++;
    g_array_remove_range(lane->loads, 0, count);
  }
}

const ChunkLoad *chunk_log_find(const GArray *lanes, const ChunkTag *tag) {
  for (guint i = 0; i < lanes->len; i++) {
    const ChunkLoad *load = find_load(get_lane(lanes, i), tag->load);
    if (load)
      return load;
  }
  return NULL;
}

static const ChunkLoad *find_record(const BufferLane *lane, guint64 record) {
  for (guint i = lane->loads->len; i-- > 0;) {
    const ChunkLoad *load = buffer_lane_get(lane, i);
    gboolean holds = record >= load->tag.first_record && record - load->tag.first_record < load->tag.records;
    if (holds && load->steps[STEP_SCAN].longest)
      return load;
  }
  return NULL;
}

const ChunkLoad *chunk_log_find_record(const GArray *lanes, guint64 record) {
  const ChunkLoad *latest = NULL;
  for (guint i = 0; i < lanes->len; i++) {
    const ChunkLoad *load = find_record(get_lane(lanes, i), record);
    if (load && (!latest || load->begin > latest->begin))
      latest = load;
  }
  return latest;
}

guint buffer_lane_find(const BufferLane *lane, gint64 time) {
  guint low = 0, high = lane->loads->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (buffer_lane_get(lane, middle)->end > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

gint64 chunk_load_get_wait(const ChunkLoad *load) {
  gint64 wait = load->end - load->begin;
  for (ChunkStep step = 0; step < STEP_COUNT; step++)
    wait -= load->steps[step].end - load->steps[step].begin;
  return MAX(wait, 0);
}
