/* The events of a Chrome trace file, one at a time, so that a file of any length takes little memory. */
#pragma once

#include "support/progress.h"
#include "trace/import/stored-event.h"

typedef struct EventFile EventFile;

/* The file holds an array of events, or an object with one under "traceEvents", and may be gzipped. */
EventFile *event_file_open(const char *path, Progress *progress, GError **error);
void event_file_free(EventFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventFile, event_file_free)

/* Sets `event` to one that lasts until the next call, or to NULL at the end. */
gboolean event_file_next(EventFile *file, const StoredEvent **event, GError **error);
/* Whether the file ended inside an event, as when its writer was killed. */
gboolean event_file_was_cut(const EventFile *file);

/* Sets RIFFLE_ERROR_INPUT, with the file's name and the present line before the message. Returns FALSE. */
gboolean event_file_refuse(const EventFile *file, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
