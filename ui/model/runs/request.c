#include "model/runs/request.h"

#include "model/diagnose-task.h"

RunRequest *run_request_new(RunRequestKind kind, const char *id) {
  RunRequest *request = g_new0(RunRequest, 1);
  request->kind = kind;
  request->id = g_strdup(id);
  return request;
}

void run_request_free(RunRequest *request) {
  g_free(request->id);
  g_free(request->name);
  g_free(request->failure);
  json_object_put(request->document);
  g_clear_pointer(&request->trace, trace_unref);
  g_clear_object(&request->recording);
  g_clear_object(&request->unkept);
  g_clear_pointer(&request->entries, g_ptr_array_unref);
  g_free(request);
}

/* A run of a job brings the times of its passes. A program's time is that of its trace, without start-up. */
static void add_outcome(RunRequest *request) {
  g_autoptr(RunEntry) entry = run_entry_new(request->id, request->document);
  g_autoptr(OperationTable) table = diagnose_dup_table(request->trace, entry->link);
  g_autoptr(Diagnosis) diagnosis = diagnosis_new(table, NULL);
  const TraceFacts *facts = &diagnosis->facts;
  gboolean is_program = entry->program.command != NULL;
  gboolean is_partial = is_program && (facts->was_stopped || facts->signal || facts->dropped_records > 0);
  Timing timing = is_program ? timing_of(&diagnosis->seconds, diagnosis->is_timed ? 1 : 0) : entry->timing;
  timing_split(&timing, &diagnosis->figures);
  run_document_set_timing(request->document, &timing);
  run_document_set_outcome(request->document, diagnosis->devices,
                           diagnosis->no_verdict ? "no verdict" : verdict_name(diagnosis->verdict), is_partial);
}

static void add(RunRequest *request, const RunFolder *folder, GError **error) {
  add_outcome(request);
  if (folder->max_bytes > 0 && run_folder_add(folder, request->id, request->document, request->trace, error))
    return;
  request->unkept = run_entry_new(request->id, request->document);
  request->unkept->state = ENTRY_NOT_KEPT;
  request->unkept->problem = g_strdup(*error ? (*error)->message : "the window is set to keep no runs");
}

void run_request_execute(RunRequest *request, const RunFolder *folder) {
  static const char *const failures[] = {[REQUEST_ADD] = "The latest run will not outlast the window",
                                         [REQUEST_RENAME] = "The run was not renamed",
                                         [REQUEST_SET_BASELINE] = "The baseline was not changed",
                                         [REQUEST_DELETE] = "The run was not deleted",
                                         [REQUEST_DELETE_UNPROTECTED] = "Not every run was deleted"};
  g_autoptr(GError) error = NULL;
  switch (request->kind) {
  case REQUEST_LIST:
    break;
  case REQUEST_ADD:
    add(request, folder, &error);
    break;
  case REQUEST_RENAME:
    run_folder_rename(folder, request->id, request->name, &error);
    break;
  case REQUEST_SET_BASELINE:
    run_folder_set_baseline(folder, request->id, &error);
    break;
  case REQUEST_DELETE:
    run_folder_delete(folder, request->id, &error);
    break;
  case REQUEST_DELETE_UNPROTECTED:
    run_folder_delete_unprotected(folder, &error);
    break;
  }
  if (error)
    request->failure = g_strdup_printf("%s: %s", failures[request->kind], error->message);
  request->entries = run_folder_list(folder);
}
