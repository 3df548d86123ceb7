/* What the readers of the two dialects of trace JSON share. */
#pragma once

#include "support/json.h"
#include "trace/import.h"

/* The members that every event has. Whatever is absent is 0, NULL or "". */
typedef struct {
  const char *name, *category;
  guint32 process;
  json_object *track, *arguments;
  gint64 begin, end; /* of a slice, in nanoseconds */
} StoredEvent;

typedef struct {
  TraceEventFunc func;
  gpointer data;
  TraceFacts *facts;
} EventSink;

const char *member_text(json_object *object, const char *key);
guint64 member_count(json_object *object, const char *key);
/* From microseconds. FALSE where the member is no number, or is out of any clock's range. */
gboolean member_time(json_object *object, const char *key, gint64 *nanoseconds);
/* Valid UTF-8, interned. */
const char *intern_text(const char *text);

void sink_record(const EventSink *sink, const TraceRecord *record);
/* `command` has its call and its times. `stamps` may be zeros: the times then stand in for them. */
void sink_command(const EventSink *sink, TraceEvent command, gint32 status, const guint64 stamps[STAMP_COUNT]);

typedef struct RiffleImport RiffleImport;

RiffleImport *riffle_import_new(const EventSink *sink);
void riffle_import_free(RiffleImport *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RiffleImport, riffle_import_free)
/* These two return FALSE for an event that Riffle did not write. */
gboolean riffle_import_metadata(RiffleImport *import, const StoredEvent *event);
gboolean riffle_import_slice(RiffleImport *import, const StoredEvent *event);

typedef struct CliloaderImport CliloaderImport;

CliloaderImport *cliloader_import_new(const EventSink *sink);
void cliloader_import_free(CliloaderImport *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliloaderImport, cliloader_import_free)
void cliloader_import_metadata(CliloaderImport *import, const StoredEvent *event);
void cliloader_import_slice(CliloaderImport *import, const StoredEvent *event);
/* Its events come in any order, so they are passed on only now. */
void cliloader_import_finish(CliloaderImport *import);
