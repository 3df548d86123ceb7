/* Learns, without waiting, whether the commands that might use a released buffer are complete. Call these without the
 * lock. */
#pragma once

#include "cure/layer/objects/queue.h"

/* The highest number up to which all of the context's commands are known to be complete. */
guint64 progress_of_context(cl_context context);
/* Finds out more, for a program that waits only for events: it looks at each busy queue's marker, or enqueues one. */
void progress_probe(cl_context context);

/* Whether the event's command is complete, in which case what it wrote is visible. A failure is left in `status`. */
gboolean event_is_complete(cl_event event, cl_int *status);
