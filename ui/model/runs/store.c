#include "model/runs/store.h"

#include "model/history.h"
#include "model/runs/request.h"

#define MAX_UNPROTECTED 100
#define POLL_MILLISECONDS 40

struct _RunStore {
  GObject parent;
  char *path;
  RunFolder folder;
  GListStore *entries, *shelf;
  GFileMonitor *monitor;
  guint next_number;

  GThreadPool *thread;
  GAsyncQueue *answers; /* of RunRequest */
  guint waiting;        /* requests that have not been answered */
  guint poller;
  gboolean is_outdated; /* the folder has changed since the last request was made */
};

G_DEFINE_FINAL_TYPE(RunStore, run_store, G_TYPE_OBJECT)

static guint count_entries(RunStore *self) {
  return g_list_model_get_n_items(G_LIST_MODEL(self->entries));
}

/* The list keeps it alive. NULL past the end. */
static gpointer item_at(GListStore *list, guint index) {
  g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(list), index);
  return item;
}

static Recording *find_shelved(RunStore *self, const char *id) {
  Recording *recording = NULL;
  for (guint i = 0; (recording = item_at(self->shelf, i)); i++) {
    if (g_strcmp0(recording->entry_id, id) == 0)
      break;
  }
  return recording;
}

RunEntry *run_store_find(RunStore *self, const char *id) {
  RunEntry *entry = NULL;
  for (guint i = 0; (entry = item_at(self->entries, i)); i++) {
    if (g_str_equal(entry->id, id))
      break;
  }
  return entry;
}

static void remove_entry(RunStore *self, RunEntry *entry) {
  guint index = 0;
  if (g_list_store_find(self->entries, entry, &index))
    g_list_store_remove(self->entries, index);
}

static int compare_newest_first(gconstpointer first, gconstpointer second, gpointer unused) {
  return strcmp(((const RunEntry *)second)->id, ((const RunEntry *)first)->id);
}

static void name_recording(Recording *recording, const RunEntry *entry) {
  g_free(recording->title);
  recording->title = g_strdup(entry->name ? entry->name : entry->title);
}

/* An entry that is as it was keeps its place, so that its row keeps the focus and its open menu. */
static void put_entry(RunStore *self, RunEntry *entry) {
  RunEntry *old = run_store_find(self, entry->id);
  if (old && old->state == entry->state && old->bytes == entry->bytes && g_strcmp0(old->name, entry->name) == 0 &&
      old->baseline_since == entry->baseline_since)
    return;
  if (old)
    remove_entry(self, old);
  g_list_store_insert_sorted(self->entries, entry, compare_newest_first, NULL);
  self->next_number = MAX(self->next_number, entry->number + 1);
  Recording *shelved = find_shelved(self, entry->id);
  if (shelved && entry->state == ENTRY_KEPT)
    name_recording(shelved, entry);
}

static gboolean has_id(gconstpointer entry, gconstpointer id) {
  return g_str_equal(((const RunEntry *)entry)->id, id);
}

static gboolean still_exists(RunStore *self, const RunEntry *entry, GPtrArray *listed) {
  if (entry->state == ENTRY_NOT_KEPT)
    return find_shelved(self, entry->id) != NULL;
  return entry->state == ENTRY_BEING_KEPT || g_ptr_array_find_with_equal_func(listed, entry->id, has_id, NULL);
}

static void take_listing(RunStore *self, GPtrArray *listed) {
  for (guint i = count_entries(self); i-- > 0;) {
    if (!still_exists(self, item_at(self->entries, i), listed))
      g_list_store_remove(self->entries, i);
  }
  for (guint i = 0; i < listed->len; i++)
    put_entry(self, listed->pdata[i]);
}

static void take_answer(RunStore *self, const RunRequest *request) {
  if (request->kind == REQUEST_ADD) {
    request->recording->is_being_kept = FALSE;
    request->recording->is_unsaved &= request->unkept != NULL;
    remove_entry(self, run_store_find(self, request->id));
  }
  if (request->unkept)
    put_entry(self, request->unkept);
  take_listing(self, request->entries);
  if (request->failure)
    g_signal_emit_by_name(self, "failed", request->failure);
  g_signal_emit_by_name(self, "changed");
}

static void submit(RunStore *self, RunRequest *request);

static gboolean poll_answers(gpointer data) {
  RunStore *self = data;
  for (RunRequest *request = NULL; (request = g_async_queue_try_pop(self->answers)); run_request_free(request)) {
    self->waiting--;
    take_answer(self, request);
  }
  if (self->waiting == 0 && self->is_outdated)
    submit(self, run_request_new(REQUEST_LIST, NULL));
  if (self->waiting > 0)
    return G_SOURCE_CONTINUE;
  self->poller = 0;
  return G_SOURCE_REMOVE;
}

static void start_polling(RunStore *self) {
  if (!self->poller)
    self->poller = g_timeout_add(POLL_MILLISECONDS, poll_answers, self);
}

static void submit(RunStore *self, RunRequest *request) {
  self->waiting++;
  self->is_outdated = FALSE;
  g_thread_pool_push(self->thread, request, NULL);
  start_polling(self);
}

static void execute(gpointer request, gpointer data) {
  RunStore *self = data;
  run_request_execute(request, &self->folder);
  g_async_queue_push(self->answers, request);
}

/* Another window may have changed it. One listing serves a burst of changes. */
static void on_folder_changed(RunStore *self) {
  self->is_outdated = TRUE;
  start_polling(self);
}

static void run_store_init(RunStore *self) {
  self->entries = g_list_store_new(run_entry_get_type());
  self->answers = g_async_queue_new();
  self->thread = g_thread_pool_new(execute, self, 1, FALSE, NULL);
  self->next_number = 1;
}

static void finalize(GObject *object) {
  RunStore *self = RIFFLE_RUN_STORE(object);
  g_object_unref(self->entries);
  g_object_unref(self->shelf);
  g_async_queue_unref(self->answers);
  g_free(self->path);
  G_OBJECT_CLASS(run_store_parent_class)->finalize(object);
}

static void run_store_class_init(RunStoreClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("changed", run_store_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("failed", run_store_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

RunStore *run_store_new(const char *path, guint64 max_bytes, GListStore *shelf) {
  RunStore *self = g_object_new(run_store_get_type(), NULL);
  self->path = g_strdup(path);
  self->folder = (RunFolder){.path = self->path, .max_bytes = max_bytes, .max_unprotected = MAX_UNPROTECTED};
  self->shelf = g_object_ref(shelf);
  g_autoptr(GFile) folder = g_file_new_for_path(path);
  self->monitor = g_file_monitor_directory(folder, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    g_signal_connect_object(self->monitor, "changed", G_CALLBACK(on_folder_changed), self, G_CONNECT_SWAPPED);
  /* The entries are few and small, and the first run needs its number. */
  g_autoptr(GPtrArray) listed = run_folder_list(&self->folder);
  take_listing(self, listed);
  return self;
}

void run_store_close(RunStore *self) {
  if (self->monitor)
    g_file_monitor_cancel(self->monitor);
  g_clear_object(&self->monitor);
  g_clear_handle_id(&self->poller, g_source_remove);
  g_thread_pool_free(self->thread, FALSE, TRUE);
  for (RunRequest *request = NULL; (request = g_async_queue_try_pop(self->answers)); run_request_free(request)) {
    if (request->failure)
      g_printerr("riffle-workbench: %s\n", request->failure);
  }
}

GListModel *run_store_get_entries(RunStore *self) {
  return G_LIST_MODEL(self->entries);
}

RunEntry *run_store_get_baseline(RunStore *self) {
  RunEntry *baseline = NULL;
  for (guint i = 0; i < count_entries(self); i++) {
    RunEntry *entry = item_at(self->entries, i);
    if (entry->baseline_since > (baseline ? baseline->baseline_since : 0))
      baseline = entry;
  }
  return baseline;
}

guint64 run_store_get_bytes(RunStore *self) {
  guint64 bytes = 0;
  for (guint i = 0; i < count_entries(self); i++)
    bytes += ((const RunEntry *)item_at(self->entries, i))->bytes;
  return bytes;
}

guint64 run_store_get_max_bytes(RunStore *self) {
  return self->folder.max_bytes;
}

guint run_store_get_next_number(RunStore *self) {
  return self->next_number;
}

gboolean run_store_is_writing(RunStore *self) {
  return self->waiting > 0;
}

/* Takes over the document. */
static void add(RunStore *self, Recording *recording, Trace *kept, json_object *document) {
  recording->entry_id = run_folder_new_id();
  recording->is_being_kept = TRUE;
  recording_shelve(recording, self->shelf);
  g_autoptr(RunEntry) entry = run_entry_new(recording->entry_id, document);
  entry->state = ENTRY_BEING_KEPT;
  recording->spec = entry->spec ? job_spec_copy(entry->spec) : NULL;
  put_entry(self, entry);
  RunRequest *request = run_request_new(REQUEST_ADD, entry->id);
  request->document = document;
  request->trace = trace_ref(kept);
  request->recording = g_object_ref(recording);
  submit(self, request);
  g_signal_emit_by_name(self, "changed");
}

void run_store_add_run(RunStore *self, Recording *recording, Trace *kept, const JobSpec *spec) {
  json_object *document = run_document_new(self->next_number, recording->title, recording->link);
  run_document_set_job(document, spec);
  run_document_set_timing(document, &recording->timing);
  add(self, recording, kept, document);
}

void run_store_add_recording(RunStore *self, Recording *recording, const RecordedProgram *program) {
  json_object *document = run_document_new(self->next_number, recording->title, recording->link);
  run_document_set_program(document, program);
  add(self, recording, recording->trace, document);
}

void run_store_rename(RunStore *self, const char *id, const char *name) {
  RunRequest *request = run_request_new(REQUEST_RENAME, id);
  request->name = g_strdup(name);
  submit(self, request);
}

void run_store_set_baseline(RunStore *self, const char *id) {
  submit(self, run_request_new(REQUEST_SET_BASELINE, id));
}

void run_store_delete(RunStore *self, const char *id) {
  RunEntry *entry = run_store_find(self, id);
  if (entry && entry->state == ENTRY_NOT_KEPT) {
    remove_entry(self, entry);
    g_signal_emit_by_name(self, "changed");
  } else {
    submit(self, run_request_new(REQUEST_DELETE, id));
  }
}

void run_store_delete_unprotected(RunStore *self) {
  for (guint i = count_entries(self); i-- > 0;) {
    if (((const RunEntry *)item_at(self->entries, i))->state == ENTRY_NOT_KEPT)
      g_list_store_remove(self->entries, i);
  }
  submit(self, run_request_new(REQUEST_DELETE_UNPROTECTED, NULL));
}

static void load_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const RunEntry *entry = data;
  g_autofree char *path = run_folder_dup_trace_path(&RIFFLE_RUN_STORE(source)->folder, entry->id);
  GError *error = NULL;
  g_autoptr(Trace) trace = trace_load(path, history_get_capacity(), NULL, NULL, &error);
  if (!trace) {
    g_task_return_error(task, error);
    return;
  }
  Recording *recording = recording_new("", trace);
  name_recording(recording, entry);
  recording->entry_id = g_strdup(entry->id);
  recording->spec = entry->spec ? job_spec_copy(entry->spec) : NULL;
  recording->link = entry->link;
  recording->timing = entry->timing;
  recording->was_stopped = trace_get_facts(trace).was_stopped;
  recording_find_lead(recording);
  g_task_return_pointer(task, recording, g_object_unref);
}

void run_store_load(RunStore *self, RunEntry *entry, GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = g_task_new(self, NULL, callback, data);
  Recording *shelved = find_shelved(self, entry->id);
  g_task_set_task_data(task, g_object_ref(entry), g_object_unref);
  if (shelved)
    g_task_return_pointer(task, g_object_ref(shelved), g_object_unref);
  else
    g_task_run_in_thread(task, load_in_thread);
}

Recording *run_store_load_finish(RunStore *self, GAsyncResult *result, GError **error) {
  g_autoptr(Recording) loaded = g_task_propagate_pointer(G_TASK(result), error);
  if (!loaded)
    return NULL;
  /* It may have been asked for twice. */
  Recording *shelved = find_shelved(self, loaded->entry_id);
  if (!shelved)
    recording_shelve(loaded, self->shelf);
  return g_object_ref(shelved ? shelved : loaded);
}
