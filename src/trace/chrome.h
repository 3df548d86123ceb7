#pragma once

#include "trace/store.h"

#include <stdio.h>

/* Writes the trace as Chrome trace JSON, in gzip if the path ends in ".gz". The file appears whole or not at all. */
gboolean trace_save(Trace *trace, const char *path, GError **error);
/* Writes plain JSON. The caller checks the stream for errors. */
void trace_write_chrome(Trace *trace, FILE *stream);

/* The same for a trace that is still growing. What has been written is a readable trace after every step. */
typedef struct ChromeWriter ChromeWriter;

/* `name` is that of the stream's file, or NULL. If it ends in ".gz", the text is compressed. */
ChromeWriter *chrome_writer_new(Trace *trace, FILE *stream, const char *name);
/* Writes the next batch of events. Returns FALSE once it has caught up with the trace, or the stream has failed. */
gboolean chrome_writer_step(ChromeWriter *writer);
/* Writes the rest, ends the file and frees the writer. */
void chrome_writer_finish(ChromeWriter *writer);
