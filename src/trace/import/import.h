/* Reads a stored trace: Riffle's own, a captured one, or that of another tool which has a row in import.c. */
#pragma once

#include "support/progress.h"
#include "trace/reader.h"

#include <gio/gio.h>

/* Reads the file into a new trace, which keeps the last `capacity` records. The trace of a tool that has no importer is
 * refused by name. `progress` may be NULL. */
Trace *trace_load(const char *path, guint64 capacity, Progress *progress, GCancellable *cancellable, GError **error);

/* The same for a file of any length: it passes on the records as a TraceReader would, and keeps none. It fills
 * `facts` and `tables`. */
gboolean trace_import(const char *path, TraceRecordFunc func, gpointer data, TraceFacts *facts, SideTables *tables,
                      Progress *progress, GCancellable *cancellable, GError **error);
