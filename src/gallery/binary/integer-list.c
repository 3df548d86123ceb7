#include "gallery/binary/integer-list.h"

static gint64 integer_at(const guint8 *bytes, Stored stored) {
  gboolean is_negative = stored.kind == 'i' && bytes[stored.big_endian ? 0 : stored.bytes - 1] >= 0x80;
  guint64 value = is_negative ? G_MAXUINT64 : 0;
  for (guint i = 0; i < stored.bytes; i++)
    value = value << 8 | bytes[stored.big_endian ? i : stored.bytes - 1 - i];
  return (gint64)value;
}

gboolean integer_list_read(Reading *reading, const Layout *list, guint64 first, gsize count, gint64 *into,
                           GError **error) {
  gsize size = list->stored.bytes;
  g_autofree guint8 *bytes = g_malloc(count * size + 1);
  if (!reading_fetch(reading, list->offset + first * size, count * size, bytes, error))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    into[i] = integer_at(bytes + i * size, list->stored);
  return TRUE;
}
