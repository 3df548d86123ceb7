/* Follows a trace, which may still be growing, and passes its records to a view. */
#pragma once

#include "trace/store.h"

/* A call comes before its command. Completions that made no command are left out. */
typedef void (*TraceRecordFunc)(const TraceRecord *record, gpointer data);

typedef struct TraceReader TraceReader;

TraceReader *trace_reader_new(Trace *trace);
void trace_reader_free(TraceReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceReader, trace_reader_free)

/* Passes on the next batch of records. Returns FALSE once it has caught up with the trace. */
gboolean trace_reader_step(TraceReader *reader, TraceRecordFunc func, gpointer data);
/* Reads what the trace holds now, and so ends even while records come faster than `func` takes them. */
void trace_reader_catch_up(TraceReader *reader, TraceRecordFunc func, gpointer data);
/* Records that were replaced before this reader came to them. */
guint64 trace_reader_get_missed(const TraceReader *reader);
