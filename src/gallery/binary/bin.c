/* .fbin, .u8bin, .i8bin and .f16bin: the rows and the dimension, as two uint32 or two uint64, then the data. */
#include "gallery/reader.h"
#include "support/units.h"

#define NARROW_BYTES 4
#define WIDE_BYTES 8

static gboolean take_header(Reading *reading, gsize field_bytes, Layout *layout, GError **error) {
  guint8 header[2 * WIDE_BYTES] = {0};
  layout->offset = 2 * field_bytes;
  if (!reading_fetch(reading, 0, layout->offset, header, error))
    return FALSE;
  layout->records = MIN(little_endian_at(header, field_bytes), G_MAXINT64);
  layout->values = little_endian_at(header + field_bytes, field_bytes);
  return TRUE;
}

static gboolean fills_file(const Layout *layout, guint64 size) {
  guint64 bytes = 0;
  return g_uint64_checked_mul(&bytes, layout->records, layout->values) &&
         g_uint64_checked_mul(&bytes, bytes, layout->stored.bytes) && bytes == size - layout->offset;
}

gboolean bin_read(Reading *reading, GalleryFile *file, GError **error) {
  Layout *layout = &file->layout;
  layout->stored = reading->format->stored;
  Layout wide = *layout;
  if (!take_header(reading, NARROW_BYTES, layout, error))
    return FALSE;
  /* A cropped or packed file has no size to go by, but a wide count's upper half reads as a dimension of 0. */
  guint64 size = source_get_size(reading->source);
  if (!fills_file(layout, size) && take_header(reading, WIDE_BYTES, &wide, NULL) &&
      (layout->values == 0 || (wide.values > 0 && fills_file(&wide, size))))
    *layout = wide;
  if (!reading_settle(reading, file, reading->content == CONTENT_BITS, error))
    return FALSE;
  if (reading_has_surplus(reading, file))
    return refuse(reading->source, error,
                  "is longer than the %s rows of %s values that its header claims, so it may hold another type than "
                  "%s; name it with --format",
                  count_text(layout->records).text, count_text(layout->values).text, file->format);
  return TRUE;
}
