/* Logs the stamps of commands that have ended: after each of the program's waits, on a timer, and at exit.
 *
 * It asks for stamps, and uses no callback: some drivers flush a queue when a callback is set or a status is asked
 * for, and some never call back for a command that failed. The timer leaves the driver alone while the program's waits
 * keep up, since commands on NVIDIA's were measured microseconds slower with a second thread calling it. */
#pragma once

#include "capture/layer/objects/queue.h"

/* With the lock held. Takes over a reference to the event, and `arrival`, unless it fails for want of memory. */
gboolean harvest_expect(TracedQueue *queue, cl_event event, const TraceRecord *call, Arrival *arrival);

/* Without the lock. Neither waits for a harvest that is under way. */
void harvest_now(void);
/* The same, once a wait has returned for the queue's commands up to `id`. */
void harvest_awaited(cl_command_queue handle, guint64 id);
/* The last harvest, before the driver shuts down. */
void harvest_stop(void);
/* In a forked child. */
void harvest_forget(void);
