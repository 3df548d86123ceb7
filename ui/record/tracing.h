/* The task that records another program. */
#pragma once

#include "capture/capture.h"
#include "model/task.h"

typedef struct {
  Task task;
  GStrv arguments;
  GStrv variables; /* NAME=VALUE, on top of our own environment */
  char *folder;    /* or NULL */
  gboolean hashes_contents;
  Trace *trace;
  CaptureReport report; /* once it has finished */

  GMutex lock;
  GString *output; /* not yet taken */
} Tracing;

/* Takes the texts as a user typed them: words as a shell splits them, with nothing expanded but a leading ~/. */
Tracing *tracing_new(const char *command, const char *folder, const char *variables, GError **error);
/* What the program has printed since the last call, as UTF-8. Of a flood, only the end. */
char *tracing_take_output(Tracing *tracing);
char *tracing_dup_command(const Tracing *tracing);
