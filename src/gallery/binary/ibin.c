/* .ibin: the probes and k as two uint32, k int32 records for each probe, and then perhaps as many float32 scores. */
#include "gallery/reader.h"
#include "support/units.h"

#define HEADER_BYTES 8

gboolean ibin_has_size(const char *start, guint64 size) {
  guint64 cells = little_endian_at((const guint8 *)start, 4) * little_endian_at((const guint8 *)start + 4, 4);
  if (size < HEADER_BYTES || cells > size)
    return FALSE;
  return size - HEADER_BYTES == cells * sizeof(gint32) || size - HEADER_BYTES == cells * 2 * sizeof(gint32);
}

gboolean ibin_read(Reading *reading, GalleryFile *file, GError **error) {
  guint8 header[HEADER_BYTES] = {0};
  Layout *layout = &file->layout;
  if (!reading_fetch(reading, 0, sizeof header, header, error))
    return FALSE;
  layout->offset = HEADER_BYTES;
  layout->stored = (Stored){'i', sizeof(gint32)};
  layout->records = little_endian_at(header, 4);
  layout->values = little_endian_at(header + 4, 4);
  guint64 cells = MIN(layout->records * layout->values, G_MAXINT64 / 8);
  if (!reading_reach_claim(reading, HEADER_BYTES + cells * 2 * sizeof(gint32) + 1, error))
    return FALSE;
  guint64 size = source_get_size(reading->source);
  if (!ibin_has_size((const char *)header, size))
    return refuse(reading->source, error,
                  "its header claims %s answers for each of %s probes, which does not fit its %s bytes; it is cut off, "
                  "or is no .ibin of nearest neighbours",
                  count_text(layout->values).text, count_text(layout->records).text, count_text(size).text);
  return reading_settle(reading, file, FALSE, error);
}
