/* The events that the program holds, and the commands that they stand for. */
#pragma once

#include "capture/layer/objects/queue.h"

typedef struct {
  guint64 id;            /* of the call that made it */
  guint32 queue, device; /* 0 for a user event */
  gboolean hides_profiling;
  gboolean is_seen_ended; /* by a wait or a poll of this event */
} EventFacts;

/* Call these two without the lock. An event that is not known has facts of zeros. */
EventFacts event_get_facts(cl_event handle);
void event_count_reference(cl_event handle, int change);

/* Hold the lock for the rest. A user event has no queue. */
void event_add(cl_event handle, const TracedQueue *queue, guint64 id);
/* Fills in the call's `waits` and `wait_count`. A call with no queue takes that of the first command. */
void events_describe(TraceRecord *call, cl_uint count, const cl_event *handles);
/* The program has learnt that the event has ended. */
void event_note_awaited(cl_event handle);
/* In a forked child. */
void events_forget(void);
