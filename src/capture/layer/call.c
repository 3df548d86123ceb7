#include "capture/layer/layer.h"
#include "capture/layer/log.h"
#include "capture/layer/poll.h"
#include "capture/layer/stack/stack.h"
#include "trace/core-wait.h"

#include <pthread.h>
#include <stdatomic.h>

/* Reading a thread's processor time is a system call, so it is left out where no copy can hide. */
static _Atomic gboolean has_mapped, is_mapping_unawaited;
static pthread_key_t thread_end;

static gint64 read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void on_thread_end(void *unused) {
  DEFER_CANCELLATION();
  poll_end_run();
  core_wait_watch_caller();
}

static void make_thread_end(void) {
  pthread_key_create(&thread_end, on_thread_end);
}

static void watch_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local gboolean is_watched;
  if (is_watched)
    return;
  is_watched = TRUE;
  pthread_once(&once, make_thread_end);
  pthread_setspecific(thread_end, &thread_end);
  core_wait_watch_caller();
}

static gboolean may_hide_copy(Activity activity) {
  if (activity == ACTIVITY_MAP || activity == ACTIVITY_UNMAP)
    return has_mapped;
  return is_mapping_unawaited && (activity == ACTIVITY_WAIT || activity == ACTIVITY_READ || activity == ACTIVITY_WRITE);
}

void call_note_mapping(const TraceRecord *call) {
  if (record_is_bulk_mapping(call))
    has_mapped = TRUE;
  if (call->blocking && is_mapping_unawaited)
    is_mapping_unawaited = FALSE;
  else if (!call->blocking && record_is_bulk_mapping(call))
    is_mapping_unawaited = TRUE;
}

/* The thread's processor time is read at most this often after calls, so that a storm of them pays next to nothing. */
#define READING_PERIOD 100000

static _Thread_local struct {
  gint64 began;
  gint64 read_at, processor_time;
} thread_pause;
/* The processor time at which its latest run of polls began. */
static _Thread_local gint64 processor_time_before_polls;

static void begin_pause(gint64 now) {
  thread_pause.began = now;
  if (now - thread_pause.read_at < READING_PERIOD)
    return;
  thread_pause.read_at = now;
  thread_pause.processor_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* Returns the pause's processor time, or 0 if it was too short to measure. A forked child's clock starts anew. */
static gint64 end_pause(gint64 now) {
  gint64 length = now - thread_pause.began;
  if (!thread_pause.began || length < MEASURED_PAUSE)
    return 0;
  gint64 used = read_clock(CLOCK_THREAD_CPUTIME_ID) - thread_pause.processor_time;
  return CLAMP(used, 1, length);
}

/* Until the call returns, `processor_time` holds the thread's clock at its start. */
TraceRecord call_begin(const char *name, Activity activity) {
  static _Atomic guint64 calls;
  DEFER_CANCELLATION();
  watch_thread();
  poll_end_run();
  NativeStack stack;
  stack_walk(&stack);
  TraceRecord call = {.kind = RECORD_CALL, .activity = activity, .name = name, .id = ++calls};
  layer_lock();
  call.stack = stack_intern(&stack);
  call.begin = read_clock(CLOCK_MONOTONIC);
  log_open_call(&call);
  layer_unlock();
  call.pause_processor_time = end_pause(call.begin);
  if (may_hide_copy(activity) || activity == ACTIVITY_ALLOCATE)
    call.processor_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (activity == ACTIVITY_POLL)
    processor_time_before_polls = read_clock(CLOCK_THREAD_CPUTIME_ID);
  return call;
}

void call_returned(TraceRecord *call, cl_int status) {
  if (call->processor_time && call->activity != ACTIVITY_POLL)
    call->processor_time = read_clock(CLOCK_THREAD_CPUTIME_ID) - call->processor_time;
  call->end = read_clock(CLOCK_MONOTONIC);
  call->status = status;
  log_close_call(call);
  begin_pause(call->end);
  /* A run of polls returns many times, so the latest reading has to do. */
  if (call->activity == ACTIVITY_POLL)
    call->processor_time = MAX(thread_pause.processor_time - processor_time_before_polls, 0);
}

void call_log(const TraceRecord *call) {
  layer_lock();
  log_append(call);
  layer_unlock();
}

cl_int call_end(TraceRecord *call, cl_int status) {
  call_returned(call, status);
  call_note_mapping(call);
  call_log(call);
  return status;
}

void *call_end_creating(TraceRecord *call, void *object, const cl_int *status, cl_int *status_out) {
  return created(object, call_end(call, *status), status_out);
}
