/* Reads a stored trace: Riffle's own, a captured one, or that of another tool which has a row in import.c. */
#pragma once

#include "support/progress.h"
#include "trace/reader.h"

#include <gio/gio.h>

/* What the tool that made a trace cannot know. */
typedef enum {
  TRACE_LACKS_IDS = 1 << 0, /* so the ids are Riffle's own numbering, which the file does not show */
  TRACE_LACKS_HOST_POINTERS = 1 << 1,
  TRACE_LACKS_BUFFERS = 1 << 2,
  TRACE_LACKS_MEMORY_KINDS = 1 << 3, /* which memory is pinned, and whether a GPU shares the host's */
  TRACE_LACKS_WAIT_LISTS = 1 << 4,
  TRACE_LACKS_STATUSES = 1 << 5,
} TraceLacks;

/* What a file says of itself. */
typedef struct {
  const char *program; /* its name, interned; NULL where Riffle's engine made the trace */
  guint64 dropped_records;
  guint64 lost_records; /* those of the dropped that left gaps; the others came before the first that it has */
  gint64 end;           /* when a captured program ended, in nanoseconds from the origin; 0 is unknown */
  TraceLacks lacks;
  gboolean from_cliloader;
  gboolean was_cut; /* it ends inside an event, which is left out */
} TraceFacts;

/* Reads the file into a new trace, which keeps the last `capacity` records. The trace of a tool that has no importer is
 * refused by name. `progress` may be NULL. */
Trace *trace_load(const char *path, guint64 capacity, TraceFacts *facts, Progress *progress, GCancellable *cancellable,
                  GError **error);

/* The same for a file of any length: it passes on the records as a TraceReader would, and keeps none. */
gboolean trace_import(const char *path, TraceRecordFunc func, gpointer data, TraceFacts *facts, Progress *progress,
                      GCancellable *cancellable, GError **error);
