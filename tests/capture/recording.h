/* Runs the subject under the launcher, and looks things up in what was recorded. */
#pragma once

#include "capture/capture.h"
#include "harness.h"

#define RECORDING_JSON "recording.json"

typedef struct {
  CaptureReport report;
  Trace *trace;
  GArray *records;
  SideTables *tables;
  TraceFacts facts;
  GString *output, *warnings;
} CapturedRun;

/* `line` may start with "--contents", and then variables. "subject" and "simcard" stand for the program and for the
 * variable that loads the card. The JSON is held to Perfetto's rules. */
CapturedRun *record(const char *line);
/* The same, for a run that must succeed with no output and no warning, and complete each of its commands. */
CapturedRun *record_cleanly(const char *line);
void recording_free(CapturedRun *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CapturedRun, recording_free)

/* The first call of this name and size. */
const TraceRecord *find_call(const CapturedRun *recording, const char *name, guint64 bytes);
const TraceRecord *find_completion(const CapturedRun *recording, const TraceRecord *call);
/* A NULL name matches any. */
guint count_records(const CapturedRun *recording, RecordKind kind, const char *name);
