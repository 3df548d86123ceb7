/* Turns records into events on one clock: joins each completion to its call, and aligns the devices' clocks. */
#pragma once

#include "trace/store.h"

typedef struct {
  const TraceRecord *record;
  /* Set where the event is the command that `record` enqueued, and not the call itself. A command that
   * failed, or has only some stamps, stands as an instant at its call's end. */
  const TraceRecord *completion;
  /* Nanoseconds from the trace's origin. `queued` and `submitted` are a command's. */
  gint64 queued, submitted, begin, end;
} TraceEvent;

typedef void (*TraceEventFunc)(const TraceEvent *event, gpointer data);

typedef struct TraceReader TraceReader;

TraceReader *trace_reader_new(Trace *trace);
void trace_reader_free(TraceReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceReader, trace_reader_free)

/* Passes on the next batch of events. Returns FALSE once it has caught up with the trace. */
gboolean trace_reader_step(TraceReader *reader, TraceEventFunc func, gpointer data);
/* Reads what the trace holds now, and so ends even while records come faster than `func` takes them. */
void trace_reader_catch_up(TraceReader *reader, TraceEventFunc func, gpointer data);
/* Records that were replaced before this reader came to them. */
guint64 trace_reader_get_missed(const TraceReader *reader);
