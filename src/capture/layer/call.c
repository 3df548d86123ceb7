#include "capture/layer/layer.h"
#include "capture/layer/log.h"

#include <stdatomic.h>

static gint64 now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

TraceRecord call_begin(const char *name, Activity activity) {
  static _Atomic guint64 calls;
  return (TraceRecord){.kind = RECORD_CALL, .activity = activity, .name = name, .id = ++calls, .begin = now()};
}

void call_returned(TraceRecord *call, cl_int status) {
  call->end = now();
  call->status = status;
}

void call_log(const TraceRecord *call) {
  layer_lock();
  log_append(call);
  layer_unlock();
}

cl_int call_end(TraceRecord *call, cl_int status) {
  call_returned(call, status);
  call_log(call);
  return status;
}

void *call_end_creating(TraceRecord *call, void *object, const cl_int *status, cl_int *status_out) {
  return created(object, call_end(call, *status), status_out);
}
