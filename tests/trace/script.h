/* Writes made-up runs into a trace. Times count from the trace's origin. */
#pragma once

#include "trace/store.h"

/* A device's clock that counts from 1970, as NVIDIA's does. */
#define EPOCH_CLOCK G_GINT64_CONSTANT(1800000000000000000)
#define CALL_NANOSECONDS 100

typedef struct {
  guint64 id;
  guint32 device, queue;
  Traffic traffic;
  guint64 bytes;
  gint64 called;         /* the call lasts CALL_NANOSECONDS */
  gint64 queued_after;   /* the call's start */
  gint64 begin, end;     /* on the host's clock */
  gint64 clock_at_start; /* what the device's clock read at the trace's origin */
} ScriptedCommand;

void script_queue(Trace *trace, guint32 queue, const char *name);
void script_call(Trace *trace, const ScriptedCommand *command);
void script_completion(Trace *trace, const ScriptedCommand *command);
/* The call, then its completion. */
void script_command(Trace *trace, ScriptedCommand command);
void script_span(Trace *trace, RecordKind kind, const char *name, gint64 begin, gint64 end);
