/* The latest passes of a run, and where each lies in its trace. Any thread may use it. */
#pragma once

#include "model/timing.h"
#include "trace/store.h"

typedef struct PassLog PassLog;

/* Keeps a reference to the trace. */
PassLog *pass_log_new(Trace *trace);
void pass_log_free(PassLog *log);

/* Says that the run's records start at the trace's present end. */
void pass_log_start(PassLog *log);
/* For a pass that has just ended, in the trace's time. */
void pass_log_add(PassLog *log, Span pass);

/* Of Span, the oldest first. */
GArray *pass_log_dup_spans(PassLog *log);
Timing pass_log_get_timing(PassLog *log);
/* A copy of the last whole passes: as many as make a small trace, and at least one. If that is all of them, it has the
 * set-up too. NULL before the first has ended. Blocks. */
Trace *pass_log_dup_recent_trace(PassLog *log);
