#include "widgets/file-chooser.h"

typedef struct {
  GtkWidget *owner;
  PathsFunc func;
} Receiver;

static void connect_receiver(gpointer source, const char *signal, GCallback handler, GtkWidget *owner, PathsFunc func) {
  Receiver *receiver = g_memdup2(&(Receiver){owner, func}, sizeof *receiver);
  g_object_set_data_full(source, "receiver", receiver, g_free);
  g_signal_connect(source, signal, handler, receiver);
}

/* A file with no local path goes by its URI, so that the run can say what is wrong with it. */
static gboolean deliver(const Receiver *receiver, GListModel *files) {
  guint count = g_list_model_get_n_items(files);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(count, g_free, TRUE);
  for (guint i = 0; i < count; i++) {
    g_autoptr(GFile) file = g_list_model_get_item(files, i);
    g_ptr_array_add(paths, g_file_peek_path(file) ? g_file_get_path(file) : g_file_get_uri(file));
  }
  if (count > 0)
    receiver->func(receiver->owner, (const char *const *)paths->pdata);
  return count > 0;
}

static void on_response(GtkNativeDialog *chooser, int response, const Receiver *receiver) {
  if (response == GTK_RESPONSE_ACCEPT) {
    g_autoptr(GListModel) files = gtk_file_chooser_get_files(GTK_FILE_CHOOSER(chooser));
    deliver(receiver, files);
  }
  g_object_set_data(G_OBJECT(receiver->owner), "chooser", NULL);
}

void files_choose(GtkWidget *owner, const char *title, ChooseMode mode, const char *suggested_name, PathsFunc func) {
  GtkFileChooserAction action = mode == CHOOSE_TO_SAVE  ? GTK_FILE_CHOOSER_ACTION_SAVE
                                : mode == CHOOSE_FOLDER ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                        : GTK_FILE_CHOOSER_ACTION_OPEN;
  GtkFileChooserNative *chooser =
      gtk_file_chooser_native_new(title, GTK_WINDOW(gtk_widget_get_root(owner)), action, NULL, NULL);
  gtk_file_chooser_set_select_multiple(GTK_FILE_CHOOSER(chooser), mode == CHOOSE_SEVERAL);
  if (suggested_name)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), suggested_name);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  connect_receiver(chooser, "response", G_CALLBACK(on_response), owner, func);
  /* The chooser goes with its owner. */
  g_object_set_data_full(G_OBJECT(owner), "chooser", chooser, g_object_unref);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static gboolean on_drop(GtkDropTarget *target, const GValue *value, double x, double y, const Receiver *receiver) {
  g_autoptr(GListStore) files = g_list_store_new(G_TYPE_FILE);
  for (const GSList *link = g_value_get_boxed(value); link; link = link->next)
    g_list_store_append(files, link->data);
  return deliver(receiver, G_LIST_MODEL(files));
}

void files_accept_drops(GtkWidget *owner, PathsFunc func) {
  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  connect_receiver(target, "drop", G_CALLBACK(on_drop), owner, func);
  gtk_widget_add_controller(owner, GTK_EVENT_CONTROLLER(target));
}
