/* What the readers of the two dialects of trace JSON share. */
#pragma once

#include "trace/import/import.h"
#include "trace/import/stored-event.h"

typedef struct {
  TraceEventFunc func;
  gpointer data;
  TraceFacts *facts;
} EventSink;

void sink_record(const EventSink *sink, const TraceRecord *record);
/* `command` has its call and its times. `stamps` may be zeros: the times then stand in for them. */
void sink_command(const EventSink *sink, TraceEvent command, gint32 status, const guint64 stamps[STAMP_COUNT]);

typedef struct RiffleImport RiffleImport;

RiffleImport *riffle_import_new(const EventSink *sink);
void riffle_import_free(RiffleImport *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleImport, riffle_import_free)
/* FALSE until Riffle's header has come. */
gboolean riffle_import_event(RiffleImport *import, const StoredEvent *event);

typedef struct CliloaderImport CliloaderImport;

CliloaderImport *cliloader_import_new(const EventSink *sink);
void cliloader_import_free(CliloaderImport *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliloaderImport, cliloader_import_free)
void cliloader_import_event(CliloaderImport *import, const StoredEvent *event);
/* Whether an event so far bears cliloader's mark. */
gboolean cliloader_import_is_sure(const CliloaderImport *import);
/* Its events come in any order, so they are passed on only now. */
void cliloader_import_finish(CliloaderImport *import);

/* What is known of a file in neither dialect. Starts as zeros. */
typedef struct {
  gboolean has_events;
  guint sign;              /* the best row of the table of other tools, plus 1 */
  const char *first_slice; /* its name */
} ForeignTrace;

void foreign_note_event(ForeignTrace *foreign, const StoredEvent *event);
/* Sets RIFFLE_ERROR_INPUT, saying what the file is. Returns FALSE. */
gboolean foreign_refuse(const ForeignTrace *foreign, const char *path, GError **error);
