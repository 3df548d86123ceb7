/* What each buffer of a search held, and when: the events of a timeline, gathered by their chunks. */
#pragma once

#include "timeline/event-log.h"

/* In the order in which they happen. A mode may lack the first two. */
typedef enum {
  STEP_STAGE,
  STEP_UPLOAD,
  STEP_SCAN,
  STEP_COUNT
} ChunkStep;

/* From the start of a step's first event to the end of its last. */
typedef struct {
  gint64 begin, end;
  EventNumber longest; /* 0 where there is no such step */
} StepTime;

/* One chunk in one pass. */
typedef struct {
  ChunkTag tag;
  gint64 begin, end; /* while it held its buffer */
  StepTime steps[STEP_COUNT];
  EventNumber first_event, last_event; /* all its events lie between these, among others */
} ChunkLoad;

typedef struct {
  guint32 device;
  guint32 buffer; /* as in a ChunkTag, so the lane of buffer 0 has the chunks that are read in place */
  GArray *loads;  /* of ChunkLoad, oldest first */
} BufferLane;

/* An array of BufferLane, by device and buffer. */
GArray *chunk_log_new(void);
/* Takes note of the log's newest event, which has a chunk. */
void chunk_log_note(GArray *lanes, const EventLog *log, guint32 device);
void chunk_log_drop_before(GArray *lanes, EventNumber first);

/* These return NULL where there is none. A load lasts until the log next changes. */
const ChunkLoad *chunk_log_find(const GArray *lanes, const ChunkTag *tag);
/* The latest in which the record was scanned. */
const ChunkLoad *chunk_log_find_record(const GArray *lanes, guint64 record);

static inline const ChunkLoad *buffer_lane_get(const BufferLane *lane, guint index) {
  return &g_array_index(lane->loads, ChunkLoad, index);
}

/* The index of the first load that ends after `time`, or their number. */
guint buffer_lane_find(const BufferLane *lane, gint64 time);
/* How long the chunk held its buffer with no step under way. */
gint64 chunk_load_get_wait(const ChunkLoad *load);
