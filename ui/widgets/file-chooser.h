/* Ways for the user to name files. Later versions of GTK replace the chooser, so it is used only here. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
  CHOOSE_ONE,
  CHOOSE_SEVERAL,
  CHOOSE_TO_SAVE,
  CHOOSE_FOLDER,
} ChooseMode;

/* `paths` is NULL-terminated, and never empty. */
typedef void (*PathsFunc)(GtkWidget *owner, const char *const *paths);

/* Calls `func` unless the user cancels. `suggested_name` may be NULL. */
void files_choose(GtkWidget *owner, const char *title, ChooseMode mode, const char *suggested_name, PathsFunc func);
void files_accept_drops(GtkWidget *owner, PathsFunc func);
