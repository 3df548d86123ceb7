/* Compresses into a stream that stays its caller's, who checks it for errors. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct GzipStream GzipStream;

GzipStream *gzip_stream_new(FILE *stream);
/* Everything up to the end of these bytes can then be unpacked, even if the file is never finished. */
void gzip_stream_write(GzipStream *gzip, const char *bytes, guint length);
/* Ends the gzip data, and frees `gzip`. */
void gzip_stream_finish(GzipStream *gzip);
