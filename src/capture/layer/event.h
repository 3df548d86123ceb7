/* The events that the program holds, and the commands that they stand for. Hold the lock. */
#pragma once

#include "capture/layer/queue.h"

void event_add(cl_event handle, const TracedQueue *queue, guint64 id);
/* Fills in the call's `waits` and `wait_count`. A call with no queue takes that of the first command. */
void events_describe(TraceRecord *call, cl_uint count, const cl_event *handles);
/* In a forked child. */
void events_forget(void);
