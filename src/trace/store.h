/* The trace document: one table of records on one clock, and a side table of the names of processes, devices and
 * queues. Recorders and importers append to it, and views read it. Any thread may append while others read. */
#pragma once

#include "trace/record.h"
#include "trace/side-tables.h"

typedef struct Trace Trace;

/* What the tool that made a trace cannot know. These values are stored in trace files. */
typedef enum {
  TRACE_LACKS_IDS = 1 << 0, /* so the ids are Riffle's own numbering, which the file does not show */
  TRACE_LACKS_HOST_POINTERS = 1 << 1,
  TRACE_LACKS_BUFFERS = 1 << 2,
  TRACE_LACKS_MEMORY_KINDS = 1 << 3, /* which memory is pinned, and whether a GPU shares the host's */
  TRACE_LACKS_WAIT_LISTS = 1 << 4,
  TRACE_LACKS_STATUSES = 1 << 5,
} TraceLacks;

/* What a trace says of itself. */
typedef struct {
  /* The name of the captured program, interned; NULL where Riffle's engine made the trace. It is stored and shared with
   * the trace, so it has no folder and no arguments. */
  const char *program;
  guint64 dropped_records;
  guint64 lost_records;  /* those of the dropped that left gaps; the others came before the first that it has */
  gint64 end;            /* when a captured program ended, in nanoseconds from the origin; 0 is unknown */
  int signal;            /* that ended a captured program, or 0 */
  int exit_code;         /* of a captured program, as a shell gives it */
  gboolean was_stopped;  /* the user ended the recording, so unfinished work is no fault of the program */
  gboolean has_contents; /* transfers were hashed */
  /* It comes from a layer that records launches, offsets, polls, user events and calls that never return. */
  gboolean has_details;
  TraceLacks lacks;
  const char *timing_advice; /* how the tool that made it records device times, if it does not always; else NULL */
  gboolean was_cut;          /* its file ends inside an event, which is left out */
  gboolean lacks_end;        /* its file is Riffle's, and stops before the event that ends one */
} TraceFacts;

/* About 420 MB, and far less once they have been read and packed. */
#define TRACE_DEFAULT_CAPACITY ((guint64)1 << 21)
/* The newest names of processes, devices and queues, which are kept apart from the records. */
#define TRACE_MAX_OBJECTS (1U << 15)
/* The most records that one read is sure to give. */
#define TRACE_BATCH_RECORDS 4096

/* Past `capacity` records, each new one replaces the oldest. */
Trace *trace_new(guint64 capacity);
/* The same, with tables that the caller keeps. */
Trace *trace_new_with_tables(guint64 capacity, SideTables *tables);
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

/* While a scope is open, the calls and work that its thread appends are steps of its chunk. */
typedef struct {
  gboolean is_open;
} ChunkScope;

/* With a NULL trace it does nothing. Scopes do not nest. */
ChunkScope chunk_scope_open(const Trace *trace, guint32 device, const ChunkTag *chunk);
void chunk_scope_close(ChunkScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChunkScope, chunk_scope_close)

/* The host time at which the trace began. */
gint64 trace_get_origin(const Trace *trace);
SideTables *trace_get_side_tables(const Trace *trace);
guint64 trace_get_length(Trace *trace);

TraceFacts trace_get_facts(Trace *trace);
/* These two are short for members of the facts. */
guint64 trace_get_dropped(Trace *trace);
const char *trace_get_program(Trace *trace);
/* Those of the dropped records that were never appended to this trace. */
guint64 trace_get_dropped_elsewhere(Trace *trace);

/* Takes the facts of the file that the trace was read from. */
void trace_set_facts(Trace *trace, const TraceFacts *facts);
/* Counts records that never reached the trace. */
void trace_add_lost(Trace *trace, guint64 count);
void trace_set_program(Trace *trace, const char *name);
void trace_set_end(Trace *trace, gint64 end);
/* These set the facts of the same names. A writer stores them if they are set before it finishes. */
void trace_set_recorded(Trace *trace, gboolean has_details, gboolean has_contents);
void trace_set_ending(Trace *trace, int signal, gboolean was_stopped);
void trace_set_exit_code(Trace *trace, int exit_code);

/* A reader's place in a trace. Starts as zeros. */
typedef struct {
  guint64 objects, records;
  guint64 missed; /* records that were replaced before they were read */
} TracePosition;

/* Copies up to `most` records that follow `position`, joined as join.h says. Objects come first. */
gsize trace_read(Trace *trace, TracePosition *position, TraceRecord *into, gsize most);
