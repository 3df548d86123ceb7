/* What an importer is. To add one, write its file, declare it here, and give it a row in import.c. */
#pragma once

#include "trace/import/import.h"
#include "trace/import/stored-event.h"

/* Where an importer puts what it reads. */
typedef struct {
  Trace *trace;
  TraceFacts *facts;
  /* These are set where the records are passed on as they come. */
  TraceReader *reader;
  TraceRecordFunc func;
  gpointer data;
  guint unread;
} ImportSink;

/* A call must come before its command, which needs only its id, status and times. The trace joins the two. */
void sink_append(ImportSink *sink, const TraceRecord *record);

typedef struct {
  /* These two go into the facts of the trace. */
  TraceLacks lacks;
  const char *timing_advice;
  /* Returns the state that the other functions are given. */
  gpointer (*start)(ImportSink *sink);
  /* Takes the file's next event, and returns whether the file is known by now to be this tool's. Every importer is
   * given the events until one of them says so. */
  gboolean (*take)(gpointer state, const StoredEvent *event);
  /* Called after the last event, if the file is this tool's. May be NULL. */
  void (*finish)(gpointer state);
  GDestroyNotify free;
} Importer;

extern const Importer riffle_importer, cliloader_importer;

/* What is known of a file that no importer has claimed. Starts as zeros. */
typedef struct {
  gboolean has_events;
  guint sign;              /* the best row of the table of other tools, plus 1 */
  const char *first_slice; /* its name */
} ForeignTrace;

void foreign_note_event(ForeignTrace *foreign, const StoredEvent *event);
/* Sets RIFFLE_ERROR_INPUT, saying what the file is. Returns FALSE. */
gboolean foreign_refuse(const ForeignTrace *foreign, const char *path, GError **error);
