/* A matcher's trace, as the public API shows it. */
#include "formats/output.h"
#include "match/matcher.h"
#include "trace/chrome.h"
#include "trace/reader.h"

#define WATCH_RECORDS (1 << 18)

struct RiffleWatch {
  Trace *trace;
  TraceReader *reader;
  GHashTable *lanes; /* queue -> name */
};

typedef struct {
  RiffleWatch *watch;
  RiffleEventFunc func;
  gpointer data;
} Drain;

RiffleWatch *riffle_watch_new(RiffleMatcher *matcher) {
  RiffleWatch *watch = g_new(RiffleWatch, 1);
  watch->trace = trace_new(WATCH_RECORDS);
  watch->reader = trace_reader_new(watch->trace);
  watch->lanes = g_hash_table_new(NULL, NULL);
  matcher_set_trace(matcher, watch->trace);
  return watch;
}

void riffle_watch_free(RiffleWatch *watch) {
  g_hash_table_unref(watch->lanes);
  trace_reader_free(watch->reader);
  trace_unref(watch->trace);
  g_free(watch);
}

static void pass_on(const TraceEvent *event, gpointer data) {
  const Drain *drain = data;
  const TraceRecord *record = event->record;
  gpointer queue = GUINT_TO_POINTER(record->queue);
  if (record->kind == RECORD_QUEUE)
    g_hash_table_insert(drain->watch->lanes, queue, (gpointer)record->name);
  else if (!record_is_object(record) && record->kind != RECORD_PHASE)
    drain->func(event->completion ? g_hash_table_lookup(drain->watch->lanes, queue) : "Host", record->name,
                record->label, event->begin, event->end, record->bytes, drain->data);
}

guint64 riffle_watch_drain(RiffleWatch *watch, RiffleEventFunc on_event, gpointer user_data) {
  guint64 missed = trace_reader_get_missed(watch->reader);
  trace_reader_catch_up(watch->reader, pass_on, &(Drain){watch, on_event, user_data});
  return trace_reader_get_missed(watch->reader) - missed;
}

gboolean riffle_watch_save(RiffleWatch *watch, const char *path, GError **error) {
  g_autoptr(Output) output = output_open(path, error);
  if (!output)
    return FALSE;
  trace_write_chrome(watch->trace, output_get_stream(output));
  return output_commit(output, error);
}
