#include "script.h"

void script_queue(Trace *trace, guint32 queue, const char *name) {
  trace_append(trace, &(TraceRecord){.kind = RECORD_QUEUE, .queue = queue, .name = name});
}

void script_call(Trace *trace, const ScriptedCommand *command) {
  gint64 begin = trace_get_origin(trace) + command->called;
  gboolean is_scan = command->traffic == TRAFFIC_SCAN;
  trace_append(trace, &(TraceRecord){.kind = RECORD_CALL,
                                     .activity = is_scan ? ACTIVITY_KERNEL : ACTIVITY_WRITE,
                                     .name = is_scan ? "clEnqueueNDRangeKernel" : "clEnqueueWriteBuffer",
                                     .traffic = command->traffic,
                                     .enqueued = TRUE,
                                     .id = command->id,
                                     .device = command->device,
                                     .queue = command->queue,
                                     .bytes = command->bytes,
                                     .begin = begin,
                                     .end = begin + CALL_NANOSECONDS});
}

void script_completion(Trace *trace, const ScriptedCommand *command) {
  gint64 clock = command->clock_at_start;
  guint64 queued = clock + command->called + command->queued_after;
  trace_append(trace, &(TraceRecord){.kind = RECORD_COMPLETION,
                                     .id = command->id,
                                     .stamps = {queued, queued, clock + command->begin, clock + command->end}});
}

void script_command(Trace *trace, ScriptedCommand command) {
  script_call(trace, &command);
  script_completion(trace, &command);
}

void script_span(Trace *trace, RecordKind kind, const char *name, gint64 begin, gint64 end) {
  gint64 origin = trace_get_origin(trace);
  trace_append(trace, &(TraceRecord){.kind = kind, .name = name, .begin = origin + begin, .end = origin + end});
}
