/* Reads a stored trace: Riffle's own, a captured one, or that of Intel's cliloader. */
#pragma once

#include "support/progress.h"
#include "trace/reader.h"

#include <gio/gio.h>

/* In the `flags` of a map or an unmap. The values are OpenCL's. */
enum {
  TRACE_MAP_READ = 1,
  TRACE_MAP_WRITE = 2,
  TRACE_MAP_INVALIDATE = 4
};

/* What a file says of itself. */
typedef struct {
  const char *program; /* its name, interned; NULL where Riffle's engine made the trace */
  guint64 dropped_records;
  guint64 lost_records;    /* those of the dropped that left gaps; the others came before the first that it has */
  gint64 end;              /* when a captured program ended, in nanoseconds from the origin; 0 is unknown */
  gboolean from_cliloader; /* so it has no buffers, addresses, kinds of memory, wait lists or statuses */
  gboolean was_cut;        /* it ends inside an event, which is left out */
} TraceFacts;

/* Passes on the file's events as a TraceReader would, a call before its command, and keeps none. The records' own
 * times count from 0. Another tool's trace is refused by name. `progress` may be NULL. */
gboolean trace_import(const char *path, TraceEventFunc func, gpointer data, TraceFacts *facts, Progress *progress,
                      GCancellable *cancellable, GError **error);

/* The same into a new trace, which keeps the last `capacity` records. */
Trace *trace_load(const char *path, guint64 capacity, TraceFacts *facts, Progress *progress, GCancellable *cancellable,
                  GError **error);
