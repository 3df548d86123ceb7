#include "shell/help.h"

#include "support/error.h"

#define MANUAL_PAGE "docs/workbench.md"

/* The installed manual is sought from the program's own place, since a prefix may have been moved. */
static char *dup_manual_path(void) {
  static const char *const places[] = {MANUAL_FOLDER, ".."}; /* installed, and above the build tree */
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *prefix = g_canonicalize_filename("../..", program);
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder = g_canonicalize_filename(places[i], prefix);
    g_autofree char *path = g_build_filename(folder, MANUAL_PAGE, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
  return NULL;
}

static void on_shown(GObject *window, GAsyncResult *result, gpointer data) {
  g_autoptr(Notices) notices = data;
  g_autoptr(GError) cause = NULL;
  if (gtk_show_uri_full_finish(GTK_WINDOW(window), result, &cause))
    return;
  g_autofree char *path = dup_manual_path();
  g_autoptr(GError) error = NULL;
  error_set(&error, RIFFLE_ERROR_INPUT, "cannot open the manual, which is the text file %s: %s", path, cause->message);
  notices_add_error(notices, error);
}

void help_open(GtkWindow *window, Notices *notices) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = dup_manual_path();
  if (!path) {
    error_set(&error, RIFFLE_ERROR_INPUT, "the manual's " MANUAL_PAGE " is missing; reinstall Riffle");
    notices_add_error(notices, error);
    return;
  }
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  gtk_show_uri_full(window, uri, GDK_CURRENT_TIME, NULL, on_shown, g_object_ref(notices));
}
