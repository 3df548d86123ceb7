#include "match/pass-log.h"

#include "model/trace-part.h"

#define MAX_PASSES 4096
/* So many are copied, diagnosed and written in a moment, which spares the run that goes on meanwhile. */
#define MAX_RECENT_RECORDS 20000

typedef struct {
  Span span;
  guint64 first_record;
} Pass;

struct PassLog {
  Trace *trace;
  GMutex lock;
  Pass passes[MAX_PASSES]; /* a ring */
  guint64 count;
  guint64 end_record; /* of the latest pass */
};

PassLog *pass_log_new(Trace *trace) {
  PassLog *log = g_new0(PassLog, 1);
  log->trace = trace_ref(trace);
  g_mutex_init(&log->lock);
  return log;
}

void pass_log_free(PassLog *log) {
  trace_unref(log->trace);
  g_mutex_clear(&log->lock);
  g_free(log);
}

void pass_log_start(PassLog *log) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
  log->end_record = trace_get_length(log->trace);
}

void pass_log_add(PassLog *log, Span pass) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
  log->passes[log->count++ % MAX_PASSES] = (Pass){.span = pass, .first_record = log->end_record};
  log->end_record = trace_get_length(log->trace);
}

static guint64 find_oldest(const PassLog *log) {
  return log->count - MIN(log->count, MAX_PASSES);
}

GArray *pass_log_dup_spans(PassLog *log) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
  GArray *spans = g_array_sized_new(FALSE, FALSE, sizeof(Span), MIN(log->count, MAX_PASSES));
  for (guint64 i = find_oldest(log); i < log->count; i++)
    g_array_append_val(spans, log->passes[i % MAX_PASSES].span);
  return spans;
}

Timing pass_log_get_timing(PassLog *log) {
  g_autoptr(GArray) spans = pass_log_dup_spans(log);
  return timing_of_spans(spans);
}

Trace *pass_log_dup_recent_trace(PassLog *log) {
  g_mutex_lock(&log->lock);
  guint64 end = log->end_record, first = end;
  for (guint64 i = log->count; i-- > find_oldest(log);) {
    guint64 earlier = log->passes[i % MAX_PASSES].first_record;
    if (first < end && end - earlier > MAX_RECENT_RECORDS)
      break;
    first = earlier;
  }
  g_mutex_unlock(&log->lock);
  return first < end ? trace_dup_part(log->trace, first, end) : NULL;
}
