/* Writes a page's files away from the main thread. Closing the window lets them finish. */
#pragma once

#include "pages/page.h"

#include <stdio.h>

/* One of `write` and `print` is set. `data` is freed once the file is written. */
typedef struct {
  gboolean (*write)(gpointer data, const char *path, GError **error);
  void (*print)(gpointer data, FILE *stream);
  gpointer data;
  GDestroyNotify free;
  const char *toast;   /* static: "Trace saved" */
  gboolean is_a_trace; /* and so a recent file */
} Saving;

/* A failure shows among the page's notices. */
void page_save(Page *page, const char *path, Saving saving);
void page_save_trace(Page *page, const char *path, Trace *trace);
