#include "io/byte-buffer.h"

#include "support/error.h"
#include "support/units.h"

#include <unistd.h>

#define WAY_OUT "use --limit, or an unpacked binary file such as .npy, which streams from disk"

void byte_buffer_clear(ByteBuffer *buffer) {
  g_free(buffer->bytes);
  *buffer = (ByteBuffer){0};
}

static guint64 most_bytes(void) {
  return (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE) / 2;
}

gboolean byte_buffer_check_size(guint64 length, const char *name, GError **error) {
  if (length <= most_bytes())
    return TRUE;
  return fail(error, RIFFLE_ERROR_INPUT,
              "%s: unpacks to more than the limit of %s, half of the host's memory; " WAY_OUT, name,
              size_text(most_bytes()).text);
}

guint8 *byte_buffer_extend(ByteBuffer *buffer, gsize extra, const char *name, GError **error) {
  gsize length = buffer->length + extra;
  if (length > buffer->room || !buffer->bytes) {
    if (!byte_buffer_check_size(length, name, error))
      return NULL;
    gsize room = MIN(length + length / 2 + 256, most_bytes());
    guint8 *bytes = g_try_realloc(buffer->bytes, room);
    if (!bytes) {
      error_set(error, RIFFLE_ERROR_MEMORY, "%s: out of memory after decoding %s; " WAY_OUT, name,
                size_text(buffer->length).text);
      return NULL;
    }
    buffer->bytes = bytes;
    buffer->room = room;
  }
  buffer->length = length;
  return buffer->bytes + length - extra;
}

GBytes *byte_buffer_steal(ByteBuffer *buffer) {
  GBytes *bytes = g_bytes_new_take(g_realloc(buffer->bytes, buffer->length), buffer->length);
  *buffer = (ByteBuffer){0};
  return bytes;
}
