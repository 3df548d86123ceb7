#include "page/page-save.h"

#include "io/output.h"
#include "trace/chrome.h"

typedef struct {
  Saving saving;
  Page *page;
  char *path;
  GApplication *application;
} Request;

static gboolean write_file(const Saving *saving, const char *path, GError **error) {
  if (saving->write)
    return saving->write(saving->data, path, error);
  g_autoptr(Output) output = output_open(path, error);
  if (output)
    saving->print(saving->data, output_get_stream(output));
  return output && output_commit(output, error);
}

static void save_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  GError *error = NULL;
  if (write_file(&request->saving, request->path, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void report(const Request *request, const GError *error) {
  if (error) {
    notices_add_error(page_get_notices(request->page), error);
    return;
  }
  if (request->saving.is_a_trace)
    session_remember_trace(page_get_session(request->page), request->path);
  g_signal_emit_by_name(request->page, "toast", request->saving.toast);
  if (request->saving.on_saved)
    request->saving.on_saved(request->saving.data);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer data) {
  g_autofree Request *request = data;
  g_autoptr(GError) error = NULL;
  gboolean is_saved = g_task_propagate_boolean(G_TASK(result), &error);
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(request->page));
  if (window && gtk_widget_get_visible(GTK_WIDGET(window)))
    report(request, error);
  else if (!is_saved)
    g_printerr("riffle-workbench: %s\n", error->message);
  request->saving.free(request->saving.data);
  g_object_unref(request->page);
  g_free(request->path);
  g_application_release(request->application);
}

void page_save(Page *page, const char *path, const Saving *saving) {
  Request *request = g_new(Request, 1);
  *request = (Request){*saving, g_object_ref(page), g_strdup(path), g_application_get_default()};
  g_application_hold(request->application);
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_saved, request);
  g_task_set_task_data(task, request, NULL);
  g_task_run_in_thread(task, save_in_thread);
}

static gboolean write_trace(gpointer trace, const char *path, GError **error) {
  return trace_save(trace, path, error);
}

void page_save_trace(Page *page, const char *path, Trace *trace) {
  page_save(page, path,
            &(Saving){write_trace, NULL, trace_ref(trace), (GDestroyNotify)trace_unref, "Trace saved", TRUE});
}
