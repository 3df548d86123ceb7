#include "capture/layer/poll.h"

#include "capture/layer/log.h"

/* Its id is 0 while there is none. */
static _Thread_local TraceRecord open_run;

TraceRecord poll_begin(const char *name) {
  if (!open_run.id)
    return call_begin(name, ACTIVITY_POLL);
  /* The driver may run a callback inside the call, whose own calls must not log this run. */
  TraceRecord run = open_run;
  open_run.id = 0;
  return run;
}

void poll_returned(TraceRecord *run, cl_int status) {
  call_returned(run, status);
  poll_end_run();
  open_run = *run;
  if (status != CL_SUCCESS || run->flags & TRACE_POLL_SAW_END)
    poll_end_run();
  else
    log_keep_draft(run);
}

void poll_end_run(void) {
  if (!open_run.id)
    return;
  log_drop_draft();
  call_log(&open_run);
  open_run.id = 0;
}

void poll_forget(void) {
  open_run.id = 0;
}
