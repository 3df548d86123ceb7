#include "record/unsaved.h"

#include "page/page-save.h"
#include "trace/chrome.h"
#include "widgets/file-chooser.h"

/* The page holds its request while the user answers or chooses a file. A new one takes the place of one left there. */
#define REQUEST_KEY "unsaved-request"

typedef struct {
  Page *page;
  Recording *recording; /* NULL while it is being made */
  NextStep step;        /* zeros where nothing follows */
  Task *task;           /* the page's, when the request was made */
  gboolean awaits_keeping;
} Request;

static void request_free(gpointer data) {
  g_autofree Request *request = data;
  g_clear_object(&request->recording);
  g_clear_pointer(&request->task, task_unref);
  if (request->step.free)
    request->step.free(request->step.data);
}

static void hold_request(Page *page, Recording *recording, NextStep step) {
  Task *task = page_get_task(page);
  Request request = {page, recording ? g_object_ref(recording) : NULL, step, task ? task_ref(task) : NULL};
  g_object_set_data_full(G_OBJECT(page), REQUEST_KEY, g_memdup2(&request, sizeof request), request_free);
}

static void take_step(Page *page) {
  Request *request = g_object_steal_data(G_OBJECT(page), REQUEST_KEY);
  request->step.func(page, request->step.data);
  request_free(request);
}

static gboolean write_recording(gpointer request, const char *path, GError **error) {
  return trace_save(((Request *)request)->recording->trace, path, error);
}

static void on_saved(gpointer data) {
  Request *request = data;
  request->recording->is_unsaved = FALSE;
  /* A long file takes a while, in which the user may have gone on to something else. */
  if (request->step.func && request->task == page_get_task(request->page))
    request->step.func(request->page, request->step.data);
}

static void on_file_chosen(GtkWidget *page, const char *const *paths) {
  Saving saving = {.write = write_recording,
                   .data = g_object_steal_data(G_OBJECT(page), REQUEST_KEY),
                   .free = request_free,
                   .toast = "Trace saved",
                   .is_a_trace = TRUE,
                   .on_saved = on_saved};
  page_save(RIFFLE_PAGE(page), paths[0], &saving);
}

static void choose_file(Page *page) {
  files_choose(GTK_WIDGET(page), "Save the Trace", CHOOSE_TO_SAVE, "trace.json", on_file_chosen);
}

void recording_save_as(Recording *recording, Page *page) {
  hold_request(page, recording, (NextStep){0});
  choose_file(page);
}

static void on_response(Page *page, const char *response) {
  g_object_set_data(G_OBJECT(page), "is-asking", NULL);
  if (g_str_equal(response, "save"))
    choose_file(page);
  else if (g_str_equal(response, "discard"))
    take_step(page);
  else
    g_object_set_data(G_OBJECT(page), REQUEST_KEY, NULL);
}

/* `go_on` is the label of the button that takes the step with nothing saved. */
static void ask(Page *page, const char *heading, const char *body, const char *go_on, gboolean can_save) {
  /* A window manager may ask to close the window while the question stands. */
  if (g_object_get_data(G_OBJECT(page), "is-asking"))
    return;
  g_object_set_data(G_OBJECT(page), "is-asking", page);
  page_present(page);
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(page)));
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, heading, body));
  adw_message_dialog_add_responses(dialog, "cancel", "_Cancel", "discard", go_on, NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (can_save) {
    adw_message_dialog_add_response(dialog, "save", "_Save…");
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
  }
  adw_message_dialog_set_default_response(dialog, can_save ? "save" : "cancel");
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), page, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_runs_changed(Page *page, RunStore *runs) {
  const Request *held = g_object_get_data(G_OBJECT(page), REQUEST_KEY);
  gboolean awaits = held && held->awaits_keeping;
  if (awaits && held->recording->is_being_kept)
    return;
  g_signal_handlers_disconnect_by_func(runs, on_runs_changed, page);
  if (!awaits)
    return;
  Request *request = g_object_steal_data(G_OBJECT(page), REQUEST_KEY);
  NextStep step = request->step;
  request->step = (NextStep){0};
  unsaved_ask(page, request->recording, step);
  request_free(request);
}

/* Whether there is anything to ask is known only once the recording has reached the disk, or has failed to. */
static void await_keeping(Page *page) {
  ((Request *)g_object_get_data(G_OBJECT(page), REQUEST_KEY))->awaits_keeping = TRUE;
  g_signal_connect_object(page_get_session(page)->runs, "changed", G_CALLBACK(on_runs_changed), page,
                          G_CONNECT_SWAPPED);
  g_signal_emit_by_name(page, "toast", "Keeping the recording first…");
}

void unsaved_ask(Page *page, Recording *recording, NextStep step) {
  if (!recording || !recording->is_unsaved) {
    step.func(page, step.data);
    if (step.free)
      step.free(step.data);
    return;
  }
  hold_request(page, recording, step);
  if (recording->is_being_kept) {
    await_keeping(page);
    return;
  }
  g_autofree char *body = g_strdup_printf("“%s” is not saved, and will be lost.", recording->title);
  ask(page, "Save the Recording?", body, "_Discard", TRUE);
}

void unsaved_ask_while_recording(Page *page, NextStep step) {
  hold_request(page, NULL, step);
  ask(page, "Discard the Recording?", "A program is still being recorded. To save its trace, stop it first.",
      "_Discard", FALSE);
}

void unsaved_ask_while_trying(Page *page, Recording *recording, NextStep step) {
  static const char running[] = "Try Fix is still running the program, which will be ended in the middle of its work.";
  hold_request(page, recording, step);
  if (!recording->is_unsaved) {
    ask(page, "End the Program?", running, "_End It", FALSE);
    return;
  }
  g_autofree char *body = g_strdup_printf("“%s” is not saved, and will be lost. %s", recording->title, running);
  ask(page, "Save the Recording?", body, "_Discard", TRUE);
}

void unsaved_rescue(Page *page, Trace *trace) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *name = g_date_time_format(now, "unsaved-%F-%H%M%S-%f.trace.json");
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "riffle", NULL);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  /* If this fails, so does the writing, which says why. */
  g_mkdir_with_parents(folder, 0700);
  session_remember_trace(page_get_session(page), path);
  page_save_trace(page, path, trace);
}
