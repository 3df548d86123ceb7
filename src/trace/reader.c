#include "trace/reader.h"

struct TraceReader {
  Trace *trace;
  TracePosition position;
  guint64 events_since_gap;
  TraceRecord batch[TRACE_BATCH_RECORDS];
};

TraceReader *trace_reader_new(Trace *trace) {
  TraceReader *reader = g_new0(TraceReader, 1);
  reader->trace = trace_ref(trace);
  return reader;
}

void trace_reader_free(TraceReader *reader) {
  trace_unref(reader->trace);
  g_free(reader);
}

gboolean trace_reader_step(TraceReader *reader, TraceRecordFunc func, gpointer data) {
  guint64 length = trace_get_length(reader->trace);
  guint64 missed = reader->position.missed;
  gsize count = trace_read(reader->trace, &reader->position, reader->batch, TRACE_BATCH_RECORDS);
  if (reader->position.missed > missed)
    reader->events_since_gap = 0;
  for (TraceRecord *record = reader->batch; record < reader->batch + count; record++) {
    if (record->kind == RECORD_COMMAND && record->call_distance > reader->events_since_gap)
      record->call_distance = 0;
    reader->events_since_gap += record_is_event(record);
    if (record->kind != RECORD_COMPLETION)
      func(record, data);
  }
  return count == TRACE_BATCH_RECORDS || reader->position.records < length;
}

void trace_reader_catch_up(TraceReader *reader, TraceRecordFunc func, gpointer data) {
  guint64 length = trace_get_length(reader->trace);
  while (trace_reader_step(reader, func, data) && reader->position.records <= length)
    continue;
}

guint64 trace_reader_get_missed(const TraceReader *reader) {
  return reader->position.missed;
}
