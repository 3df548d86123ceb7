/* Decoded bytes. Unlike GLib's arrays, a buffer can pass 4 GiB, and reports a lack of memory. Starts as zeros. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 *bytes;
  gsize length, room;
} ByteBuffer;

void byte_buffer_clear(ByteBuffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ByteBuffer, byte_buffer_clear)

/* Fails where one buffer may not hold this much. `name` is the file to blame. */
gboolean byte_buffer_check_size(guint64 length, const char *name, GError **error);
/* Returns the new bytes, which are not cleared. */
guint8 *byte_buffer_extend(ByteBuffer *buffer, gsize extra, const char *name, GError **error);
/* Leaves the buffer empty. */
GBytes *byte_buffer_steal(ByteBuffer *buffer);
