#include "api/watch.h"

#include "engine/matcher.h"
#include "support/error.h"
#include "trace/chrome.h"
#include "trace/reader.h"

#define WATCH_RECORDS (1 << 18)

struct RiffleWatch {
  Trace *trace;
  TraceReader *reader;
  GHashTable *lanes; /* queue -> name */
  gboolean is_draining;
};

typedef struct {
  RiffleWatch *watch;
  RiffleEventFunc func;
  gpointer data;
} Drain;

RiffleWatch *watch_new_for_trace(Trace *trace) {
  RiffleWatch *watch = g_new(RiffleWatch, 1);
  *watch = (RiffleWatch){
      .trace = trace_ref(trace), .reader = trace_reader_new(trace), .lanes = g_hash_table_new(NULL, NULL)};
  return watch;
}

RiffleWatch *riffle_watch_new(RiffleMatcher *matcher) {
  g_return_val_if_fail(matcher != NULL, NULL);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return NULL;
  g_autoptr(Trace) trace = trace_new(WATCH_RECORDS);
  matcher_set_trace(matcher, trace);
  matcher_leave(matcher);
  return watch_new_for_trace(trace);
}

void riffle_matcher_set_watch(RiffleMatcher *matcher, RiffleWatch *watch) {
  g_return_if_fail(matcher != NULL);
  if (!matcher_enter_or_complain(matcher, CALL_ALONE, G_STRFUNC))
    return;
  matcher_set_trace(matcher, watch ? watch->trace : NULL);
  matcher_leave(matcher);
}

void riffle_watch_free(RiffleWatch *watch) {
  if (!watch)
    return;
  g_return_if_fail(!g_atomic_int_get(&watch->is_draining));
  g_hash_table_unref(watch->lanes);
  trace_reader_free(watch->reader);
  trace_unref(watch->trace);
  g_free(watch);
}

static void pass_on(const TraceRecord *record, gpointer data) {
  const Drain *drain = data;
  gpointer queue = GUINT_TO_POINTER(record->queue);
  if (record->kind == RECORD_QUEUE)
    g_hash_table_insert(drain->watch->lanes, queue, (gpointer)record->name);
  else if (!record_is_object(record) && record->kind != RECORD_PHASE)
    drain->func(record->kind == RECORD_COMMAND ? g_hash_table_lookup(drain->watch->lanes, queue) : "Host", record->name,
                record->label, record->begin, record->end, record->bytes, drain->data);
}

guint64 riffle_watch_drain(RiffleWatch *watch, RiffleEventFunc on_event, gpointer user_data) {
  g_return_val_if_fail(watch != NULL, 0);
  g_return_val_if_fail(on_event != NULL, 0);
  if (!g_atomic_int_compare_and_exchange(&watch->is_draining, FALSE, TRUE)) {
    g_critical("%s: this watch is being drained already", G_STRFUNC);
    return 0;
  }
  guint64 missed = trace_reader_get_missed(watch->reader);
  trace_reader_catch_up(watch->reader, pass_on, &(Drain){watch, on_event, user_data});
  missed = trace_reader_get_missed(watch->reader) - missed;
  g_atomic_int_set(&watch->is_draining, FALSE);
  return missed;
}

gboolean riffle_watch_save(RiffleWatch *watch, const char *path, GError **error) {
  if (!check_given(watch, error) || !check_given(path, error))
    return FALSE;
  return trace_save(watch->trace, path, error);
}
