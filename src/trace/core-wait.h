/* How long this process's threads have waited for a core: they were ready to run, and the scheduler ran others. That
 * tells a busy host from a copy that only the host's clock shows.
 *
 * It uses only libc, since the capture layer shares it. Any thread may call it. */
#pragma once

#include "trace/record.h"

/* Watches every thread that the process has now. Called once a queue is made, this finds the driver's. */
void core_wait_watch_all(void);
/* Watches the calling thread. Call it again as the thread ends, or its last waits are not counted. */
void core_wait_watch_caller(void);
/* Leaves the calling thread out for good, since nothing waits for it. */
void core_wait_ignore_caller(void);
/* Makes a RECORD_CORE_WAIT. FALSE where the system keeps no such count, or another thread is reading it. */
gboolean core_wait_sample(TraceRecord *sample);
/* For a recorder without a timer. Makes a sample if one is due now that this call has returned. */
gboolean core_wait_sample_after(const TraceRecord *call, TraceRecord *sample);
/* In a forked child. */
void core_wait_forget(void);
