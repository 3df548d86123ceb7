/* A file's contents, ready to be written from another thread. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* One of `write` and `print` is set. `data` is freed on the main thread, once the file is written. */
typedef struct {
  gboolean (*write)(gpointer data, const char *path, GError **error);
  void (*print)(gpointer data, FILE *stream);
  gpointer data;
  GDestroyNotify free;
  const char *toast;               /* static: "Trace saved" */
  gboolean is_a_trace;             /* and so a recent file */
  void (*on_saved)(gpointer data); /* on the main thread, if the file is whole and the window still open; or NULL */
} Saving;
