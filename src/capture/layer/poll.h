/* A thread may ask millions of times whether a command has ended, so one record stands for a run of such calls. The run
 * ends when it finds a command ended, or when the thread makes another call that is recorded. Call without the lock. */
#pragma once

#include "capture/layer/layer.h"

/* The record of the thread's run so far, or that of a new one. */
TraceRecord poll_begin(const char *name);
/* Takes the record back after one more call, and logs it if that ended the run. */
void poll_returned(TraceRecord *run, cl_int status);
/* Logs the thread's run, if it has one. */
void poll_end_run(void);
/* In a forked child. */
void poll_forget(void);
