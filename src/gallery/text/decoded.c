#include "gallery/text/decoded.h"

#include <string.h>

void decoded_clear(Decoded *decoded) {
  byte_buffer_clear(&decoded->rows);
  byte_buffer_clear(&decoded->id_text);
  byte_buffer_clear(&decoded->id_ends);
}

guint8 *decoded_add_row(Decoded *decoded, gsize bytes, GError **error) {
  decoded->records++;
  return byte_buffer_extend(&decoded->rows, bytes, source_get_name(decoded->reading->source), error);
}

gboolean decoded_add_id(Decoded *decoded, const char *id, gsize length, guint64 line, GError **error) {
  const char *name = source_get_name(decoded->reading->source);
  guint8 *text = byte_buffer_extend(&decoded->id_text, length, name, error);
  guint64 end = decoded->id_text.length;
  guint8 *slot = text ? byte_buffer_extend(&decoded->id_ends, sizeof end, name, error) : NULL;
  if (!slot)
    return FALSE;
  memcpy(text, id, length);
  memcpy(slot, &end, sizeof end);
  if (!decoded->has_warned && !g_utf8_validate_len(id, length, NULL)) {
    decoded->has_warned = TRUE;
    reading_warn(decoded->reading,
                 "line %" G_GUINT64_FORMAT ": the id is not UTF-8, so its accents may show wrongly; save the file as "
                 "UTF-8",
                 line);
  }
  return TRUE;
}

Source *decoded_steal_source(Decoded *decoded, ByteBuffer *buffer, GalleryFile *file) {
  file->decoded_bytes += buffer->length;
  g_autoptr(GBytes) bytes = byte_buffer_steal(buffer);
  return source_new_memory(bytes, source_get_name(decoded->reading->source));
}

void decoded_take_ids(Decoded *decoded, GalleryFile *file) {
  if (decoded->id_text.length == 0)
    return;
  file->decoded_bytes += decoded->id_ends.length;
  file->ids.source = decoded_steal_source(decoded, &decoded->id_text, file);
  file->ids.ends = byte_buffer_steal(&decoded->id_ends);
}

void decoded_take_rows(Decoded *decoded, Shape shape, GalleryFile *file) {
  if (decoded->records == 0 && decoded->reading->limit > 0)
    reading_warn(decoded->reading, "holds no records");
  file->layout = layout_of_rows(decoded_steal_source(decoded, &decoded->rows, file), shape);
  file->left_out = decoded->records == decoded->reading->limit ? RECORDS_UNKNOWN : 0;
  decoded_take_ids(decoded, file);
}
