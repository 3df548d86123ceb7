#include "io/gzip-stream.h"

#include "support/units.h"

#define ZLIB_CONST
#include <zlib.h>

/* Added to the bits of the window, this asks zlib for gzip's header and checksum. */
#define GZIP_WRAPPER 16
#define MEMORY_LEVEL 8

struct GzipStream {
  FILE *stream;
  z_stream zlib;
  guint8 packed[256 * KIB];
};

GzipStream *gzip_stream_new(FILE *stream) {
  GzipStream *gzip = g_new0(GzipStream, 1);
  gzip->stream = stream;
  /* A traced program makes text faster than the other levels pack it. */
  if (deflateInit2(&gzip->zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    g_error("there is no memory for compressing");
  return gzip;
}

static void pack(GzipStream *gzip, const char *bytes, guint length, int flush) {
  gzip->zlib.next_in = (const Bytef *)bytes;
  gzip->zlib.avail_in = length;
  do {
    gzip->zlib.next_out = gzip->packed;
    gzip->zlib.avail_out = sizeof gzip->packed;
    deflate(&gzip->zlib, flush);
    fwrite(gzip->packed, 1, sizeof gzip->packed - gzip->zlib.avail_out, gzip->stream);
  } while (gzip->zlib.avail_out == 0);
}

void gzip_stream_write(GzipStream *gzip, const char *bytes, guint length) {
  pack(gzip, bytes, length, Z_SYNC_FLUSH);
}

void gzip_stream_finish(GzipStream *gzip) {
  pack(gzip, NULL, 0, Z_FINISH);
  deflateEnd(&gzip->zlib);
  g_free(gzip);
}
