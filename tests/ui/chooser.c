/* Answers the file chooser. */
#include "test-window.h"

#include "widgets/file-chooser.h"

#ifdef __SANITIZE_ADDRESS__

/* GTK's dialog leaks through g_malloc, and a suppression of that would hide Riffle's leaks too. So the linker puts this
 * in place of `files_choose`. */
static GtkWidget *asker;
static PathsFunc receive;

void ask_without_a_dialog(GtkWidget *owner, const char *title, ChooseMode mode, const char *suggested_name,
                          PathsFunc func) __asm__("__wrap_files_choose");

void ask_without_a_dialog(GtkWidget *owner, const char *title, ChooseMode mode, const char *suggested_name,
                          PathsFunc func) {
  asker = owner;
  receive = func;
}

void test_window_choose(const char *name) {
  wait_until(asker);
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  receive(g_steal_pointer(&asker), (const char *[]){path, NULL});
}

#else

static GtkWindow *find_chooser(void) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) other = g_list_model_get_item(windows, i);
    if (GTK_IS_FILE_CHOOSER(other) && gtk_widget_get_visible(GTK_WIDGET(other)))
      return other;
  }
  return NULL;
}

void test_window_choose(const char *name) {
  wait_until(find_chooser());
  GtkWindow *chooser = find_chooser();
  GtkWindow *window = gtk_window_get_transient_for(chooser);
  test_window_give_focus(chooser);
  if (gtk_file_chooser_get_action(GTK_FILE_CHOOSER(chooser)) == GTK_FILE_CHOOSER_ACTION_OPEN)
    test_window_press("ctrl+l");
  wait_until(GTK_IS_EDITABLE(gtk_window_get_focus(chooser)));
  /* Typing would race with the chooser's completion. */
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  gtk_editable_set_text(GTK_EDITABLE(gtk_window_get_focus(chooser)), path);
  wait_until(gtk_widget_is_sensitive(gtk_window_get_default_widget(chooser)));
  test_window_press("Return");
  wait_until(!find_chooser());
  test_window_give_focus(window);
}

#endif
