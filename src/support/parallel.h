#pragma once

#include <glib.h>

typedef gboolean (*RangeFunc)(guint64 first, guint64 count, gpointer data, GError **error);

guint parallel_threads(void);

/* Covers [0, total) in pieces of `step` on every core, the caller's included, and returns when all are done. Pieces
 * start in order, and the first failure stops the rest. */
gboolean parallel_for(guint64 total, guint64 step, RangeFunc func, gpointer data, GError **error);
