/* The trace document: one table of records on one clock, and a side table of the names of processes, devices and
 * queues. Recorders and importers append to it, and views read it. Any thread may append while others read. */
#pragma once

#include "trace/record.h"

typedef struct Trace Trace;

/* About 320 MB. */
#define TRACE_DEFAULT_CAPACITY ((guint64)1 << 21)
/* The newest names of processes, devices and queues, which are kept apart from the records. */
#define TRACE_MAX_OBJECTS (1U << 15)
/* The most records that one read is sure to give. */
#define TRACE_BATCH_RECORDS 4096

/* Past `capacity` records, each new one replaces the oldest. */
Trace *trace_new(guint64 capacity);
Trace *trace_ref(Trace *trace);
void trace_unref(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_unref)

/* For a record that was made elsewhere, whose times already count from the origin. */
void trace_append_imported(Trace *trace, const TraceRecord *record);
/* For a record with the host's times. Fills in the process and thread where they are 0. This function and the next two
 * do nothing with a NULL trace. */
void trace_append(Trace *trace, const TraceRecord *record);
/* Records work, or a phase, that began at `begin` and has just ended. */
void trace_work(Trace *trace, Activity activity, const char *name, gint64 begin, guint64 bytes);
void trace_phase(Trace *trace, const char *name, gint64 begin);

/* The host time at which the trace began. */
gint64 trace_get_origin(const Trace *trace);
guint64 trace_get_length(Trace *trace);
/* Records that were replaced or lost. */
guint64 trace_get_dropped(Trace *trace);
/* Records that never reached the trace. */
void trace_add_lost(Trace *trace, guint64 count);
guint64 trace_get_lost(Trace *trace);
/* Records that had been replaced before the trace was stored. */
void trace_add_replaced(Trace *trace, guint64 count);
guint64 trace_get_replaced_earlier(Trace *trace);

/* The name of the program that the layer captured, interned; NULL where Riffle's engine made the trace. It is stored
 * and shared with the trace, so it has no folder and no arguments. */
void trace_set_program(Trace *trace, const char *name);
const char *trace_get_program(Trace *trace);
/* When that program ended, in nanoseconds from the origin; 0 is unknown. */
void trace_set_end(Trace *trace, gint64 end);
gint64 trace_get_end(Trace *trace);

/* A reader's place in a trace. Starts as zeros. */
typedef struct {
  guint64 objects, records;
  guint64 missed; /* records that were replaced before they were read */
} TracePosition;

/* Copies up to `most` records that follow `position`, joined as join.h says. Objects come first. */
gsize trace_read(Trace *trace, TracePosition *position, TraceRecord *into, gsize most);
