#include "model/recording.h"

#include "compare/stored-run.h"
#include "model/diagnose-task.h"
#include "model/history.h"

#define MAX_SHELVED 40
#define MAX_SHELVED_RECORDS (2 * (guint64)history_get_capacity())

G_DEFINE_FINAL_TYPE(Recording, recording, G_TYPE_OBJECT)

static void recording_init(Recording *self) {}

static void finalize(GObject *object) {
  Recording *self = RIFFLE_RECORDING(object);
  g_free(self->title);
  g_free(self->entry_id);
  g_clear_pointer(&self->spec, job_spec_free);
  g_clear_pointer(&self->turns, g_array_unref);
  trace_unref(self->trace);
  g_clear_pointer(&self->diagnosis, diagnosis_free);
  g_clear_pointer(&self->maps, traffic_lanes_unref);
  G_OBJECT_CLASS(recording_parent_class)->finalize(object);
}

static void recording_class_init(RecordingClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("studied", recording_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

Recording *recording_new(const char *title, Trace *trace) {
  Recording *self = g_object_new(recording_get_type(), NULL);
  self->title = g_utf8_make_valid(title, -1);
  self->trace = trace_ref(trace);
  return self;
}

typedef struct {
  GArray *passes; /* of Span */
  Span commands;
  gint64 first_call;
  gboolean has_phases;
} Extent;

static void note_event(const TraceRecord *event, gpointer data) {
  Extent *extent = data;
  Span *all = &extent->commands;
  extent->has_phases |= event->kind == RECORD_PHASE;
  if (event->kind == RECORD_CALL)
    extent->first_call = MIN(extent->first_call, event->begin);
  if (event->kind == RECORD_COMMAND)
    *all = (Span){all->end ? MIN(all->begin, event->queued) : event->queued, MAX(all->end, event->end)};
  else if (event->kind == RECORD_PHASE && g_strcmp0(event->name, "search") == 0)
    g_array_append_vals(extent->passes, &(Span){event->begin, event->end}, 1);
}

static int compare_lengths(gconstpointer a, gconstpointer b) {
  gint64 first = span_length(*(const Span *)a), second = span_length(*(const Span *)b);
  return (first > second) - (first < second);
}

void recording_find_lead(Recording *self) {
  if (self->has_lead)
    return;
  g_autoptr(GArray) passes = g_array_new(FALSE, FALSE, sizeof(Span));
  Extent extent = {passes, .first_call = G_MAXINT64};
  g_autoptr(TraceReader) reader = trace_reader_new(self->trace);
  while (trace_reader_step(reader, note_event, &extent))
    continue;
  gboolean first_is_cut =
      trace_get_dropped(self->trace) > 0 && passes->len > 0 && g_array_index(passes, Span, 0).begin < extent.first_call;
  if (first_is_cut)
    g_array_remove_index(passes, 0);
  if (self->timing.count == 0)
    self->timing = timing_of_spans(passes);
  g_array_sort(passes, compare_lengths);
  self->is_own = extent.has_phases;
  self->passes = passes->len;
  self->lead = passes->len > 0 ? g_array_index(passes, Span, passes->len / 2) : extent.commands;
  self->has_lead = TRUE;
}

/* The main thread reads `maps` and `turns` only once there is a diagnosis. */
static void study_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Recording *self = data;
  recording_find_lead(self);
  g_autoptr(OperationTable) table = diagnose_dup_table(self->trace, self->link);
  Diagnosis *diagnosis = diagnose_table(table, (Span){0}, &self->maps);
  self->turns = table_dup_turns(table, diagnosis);
  g_task_return_pointer(task, diagnosis, (GDestroyNotify)diagnosis_free);
}

static void on_studied(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(Recording) self = data;
  self->diagnosis = g_task_propagate_pointer(G_TASK(result), NULL);
  if (self->passes == 0 && self->diagnosis->seconds > 0)
    self->timing = timing_of(&self->diagnosis->seconds, 1);
  timing_split(&self->timing, &self->diagnosis->figures);
  g_signal_emit_by_name(self, "studied");
}

void recording_study(Recording *self) {
  if (self->is_being_studied)
    return;
  self->is_being_studied = TRUE;
  /* As the task's source it could be finalized in the worker, so the callback holds the reference. */
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_studied, g_object_ref(self));
  g_task_set_task_data(task, self, NULL);
  g_task_run_in_thread(task, study_in_thread);
}

const char *recording_why_partial(const Recording *self) {
  if (self->is_own)
    return self->passes > 0 ? NULL : "has no whole pass";
  if (self->was_stopped)
    return "was stopped";
  if (trace_get_facts(self->trace).was_cut)
    return "is cut off";
  return trace_get_dropped(self->trace) > 0 ? "lacks some of its records" : NULL;
}

Speedup recordings_compare(const Recording *before, const Recording *after) {
  if (before->turns->len == 0 || after->turns->len == 0)
    return speedup_between(&before->timing, &after->timing);
  TimeChange change = time_change_of_turns(before->turns, after->turns);
  return speedup_of_change(&change);
}

void recording_shelve(Recording *self, GListStore *shelf) {
  if (g_list_store_find(shelf, self, NULL))
    return;
  g_list_store_insert(shelf, 0, self);
  guint count = g_list_model_get_n_items(G_LIST_MODEL(shelf)), kept = 0;
  for (guint64 records = 0; kept < MIN(count, MAX_SHELVED); kept++) {
    g_autoptr(Recording) each = g_list_model_get_item(G_LIST_MODEL(shelf), kept);
    records += MIN(trace_get_length(each->trace), history_get_capacity());
    if (records > MAX_SHELVED_RECORDS)
      break;
  }
  g_list_store_splice(shelf, kept, count - kept, NULL, 0);
}
