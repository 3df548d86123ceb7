/* The task that records another program. */
#pragma once

#include "capture/capture.h"
#include "model/task.h"
#include "record/invocation.h"

typedef struct {
  Task task;
  Invocation *invocation;
  GStrv environment;
  gboolean hashes_contents;
  Trace *trace;
  CaptureReport report; /* once it has finished */

  GMutex lock;
  GString *output; /* not yet taken */
} Tracing;

Tracing *tracing_new(Invocation *invocation, gboolean hashes_contents);
/* What the program has printed since the last call, as UTF-8. Of a flood, only the end. */
char *tracing_take_output(Tracing *tracing);
char *tracing_dup_command(const Tracing *tracing);

/* For other kinds of task that run a program, whose structs start with a Tracing. */
gpointer tracing_new_of_kind(const TaskKind *kind, Invocation *invocation, gboolean hashes_contents);
void tracing_clear(Task *task);
void tracing_add_output(Tracing *tracing, const char *bytes, gsize length);
/* Its hooks gather the program's output and the warnings. It points into the task. */
CaptureSpec tracing_get_spec(Tracing *tracing);
