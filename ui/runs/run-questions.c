#include "runs/run-questions.h"

#include "widgets/labels.h"

#include <adwaita.h>

#define ID_KEY "run-id"
#define MAX_NAME_LENGTH 100

typedef void (*AgreedFunc)(AdwMessageDialog *dialog, const char *response, RunStore *store);

static AdwMessageDialog *question_new(GtkWindow *window, RunStore *store, const char *heading, const char *body,
                                      const char *verb, AgreedFunc on_agreed) {
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, heading, body));
  adw_message_dialog_add_responses(dialog, "cancel", "_Cancel", "agree", verb, NULL);
  adw_message_dialog_set_response_appearance(dialog, "agree", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response(dialog, "cancel");
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response::agree", G_CALLBACK(on_agreed), store, 0);
  return dialog;
}

static void ask_about(AdwMessageDialog *dialog, const RunEntry *entry) {
  g_object_set_data_full(G_OBJECT(dialog), ID_KEY, g_strdup(entry->id), g_free);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_named(AdwMessageDialog *dialog, const char *response, RunStore *store) {
  g_autofree char *name = g_strdup(gtk_editable_get_text(GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog))));
  g_strstrip(g_strdelimit(name, "\r\n\t", ' '));
  run_store_rename(store, g_object_get_data(G_OBJECT(dialog), ID_KEY), *name ? name : NULL);
}

void run_ask_for_name(GtkWindow *window, RunStore *store, const RunEntry *entry) {
  AdwMessageDialog *dialog =
      question_new(window, store, "Name the Run",
                   "A run with a name stays until you delete it. One without makes room for newer runs in the end.",
                   "_Name", on_named);
  adw_message_dialog_set_response_appearance(dialog, "agree", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "agree");
  GtkWidget *field = g_object_new(GTK_TYPE_ENTRY, "text", entry->name ? entry->name : "", "activates-default", TRUE,
                                  "max-length", MAX_NAME_LENGTH, NULL);
  widget_set_accessible_name(field, "Name");
  adw_message_dialog_set_extra_child(dialog, field);
  ask_about(dialog, entry);
  gtk_widget_grab_focus(field);
}

static void on_delete_agreed(AdwMessageDialog *dialog, const char *response, RunStore *store) {
  run_store_delete(store, g_object_get_data(G_OBJECT(dialog), ID_KEY));
}

void run_ask_to_delete(GtkWindow *window, RunStore *store, const RunEntry *entry) {
  g_autofree char *heading = run_entry_dup_heading(entry);
  g_autofree char *body = g_strdup_printf("“%s”%s will be deleted for good, with its settings and its trace.", heading,
                                          entry == run_store_get_baseline(store) ? ", the baseline," : "");
  ask_about(question_new(window, store, "Delete the Run?", body, "_Delete", on_delete_agreed), entry);
}

static void on_clear_agreed(AdwMessageDialog *dialog, const char *response, RunStore *store) {
  run_store_delete_unprotected(store);
}

void runs_ask_to_clear(GtkWindow *window, RunStore *store) {
  gtk_window_present(GTK_WINDOW(question_new(
      window, store, "Delete Unnamed Runs?",
      "Every run and recording will be deleted for good, except the baseline and those that you have named.", "_Delete",
      on_clear_agreed)));
}
