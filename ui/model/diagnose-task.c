#include "model/diagnose-task.h"

#include "chart/numbers.h"
#include "diagnose/operation.h"

typedef struct {
  Trace *trace;
  LinkRate link;
  Span range;
  TrafficLanes *maps; /* once it is diagnosed */
} Request;

static void request_free(gpointer data) {
  g_autofree Request *request = data;
  trace_unref(request->trace);
  g_clear_pointer(&request->maps, traffic_lanes_unref);
}

/* With these lanes, the timeline shows the same transfers that the diagnosis counts. */
static TrafficLanes *lay_out_maps(const Diagnosis *diagnosis) {
  TrafficLanes *lanes = traffic_lanes_new();
  for (guint i = 0; i < diagnosis->maps->len; i++) {
    const TimedCommand *map = &g_array_index(diagnosis->maps, TimedCommand, i);
    lane_append(lanes->of[map->traffic], (Slice){.begin = map->span.begin, .end = map->span.end, .bytes = map->bytes});
  }
  return lanes;
}

OperationTable *diagnose_dup_table(Trace *trace, LinkRate link) {
  OperationTable *table = operation_table_new(trace);
  for (guint i = 0; i < table_get_device_count(table); i++) {
    const char *name = table_get_device_name(table, i);
    LinkRate cached = {0};
    if (name && !table_has_link(table, i))
      link_rate_load(name, NULL, &cached);
    LinkRate given = table_get_device_count(table) == 1 ? link : (LinkRate){0};
    if (given.upload > 0 || cached.upload > 0)
      table_set_link(table, i, given.upload > 0 ? given.upload : cached.upload,
                     given.download > 0 ? given.download : cached.download);
  }
  return table;
}

Diagnosis *diagnose_table(OperationTable *table, Span range, TrafficLanes **maps) {
  DiagnosisOptions options = DIAGNOSIS_DEFAULTS;
  if (span_length(range) > 0) {
    options.from = range.begin;
    options.to = range.end;
  }
  Diagnosis *diagnosis = diagnosis_new(table, &options);
  if (maps)
    *maps = lay_out_maps(diagnosis);
  for (guint i = 0; i < diagnosis->findings->len; i++)
    g_array_sort(diagnosis_get_finding(diagnosis, i)->events, compare_numbers);
  return diagnosis;
}

static void diagnose_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Request *request = data;
  g_autoptr(OperationTable) table = diagnose_dup_table(request->trace, request->link);
  if (!g_task_return_error_if_cancelled(task))
    g_task_return_pointer(task, diagnose_table(table, request->range, &request->maps), (GDestroyNotify)diagnosis_free);
}

void diagnose_start(Trace *trace, LinkRate link, Span range, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer data) {
  Request request = {.trace = trace_ref(trace), .link = link, .range = range};
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&request, sizeof request), request_free);
  g_task_run_in_thread(task, diagnose_in_thread);
}

Diagnosis *diagnose_finish(GAsyncResult *result, TrafficLanes **maps) {
  Diagnosis *diagnosis = g_task_propagate_pointer(G_TASK(result), NULL);
  const Request *request = g_task_get_task_data(G_TASK(result));
  if (diagnosis && maps)
    *maps = traffic_lanes_ref(request->maps);
  return diagnosis;
}
