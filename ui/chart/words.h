/* Times and events in words, the same in the chart and in the panes. */
#pragma once

#include "diagnose/spans.h"
#include "support/units.h"
#include "timeline/timeline.h"

ShortText length_text(gint64 nanoseconds);
/* With the digits that tell it from a time `precision` nanoseconds away: "4.102 35 s". */
ShortText instant_text(gint64 time, gint64 precision);
/* "from 1.20 s to 1.35 s" */
char *range_dup_text(Span range);
/* With two decimals, and a point in any locale. */
ShortText ratio_text(double ratio);

/* Its name, and its process or device where the trace has several. */
char *lane_dup_title(const Timeline *timeline, const Lane *lane);

/* "Call", "Command"... */
const char *event_kind_name(EventKind kind);
const char *event_get_name(const Event *event);
/* "clEnqueueWriteBuffer: chunk" */
char *event_dup_title(const Event *event);
/* Bytes a second, or 0 where it moves none: a call that only enqueues, or a map that copies nothing. */
double event_get_rate(const Event *event);

/* "Buffer A", for buffer 1 of a ChunkTag. */
ShortText buffer_text(guint32 buffer);
/* "Chunk 3: records 300 to 399, in Buffer B" */
char *chunk_dup_title(const ChunkTag *chunk);
/* "Filled in 2 ms, scanned in 1 ms, waited 3 ms" */
char *chunk_load_dup_times(const ChunkLoad *load);

/* A few lines: its title, time, bytes, rate, memory and chunk. */
char *event_dup_summary(const Event *event, gint64 origin);
