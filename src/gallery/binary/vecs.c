/* .fvecs, .bvecs and .ivecs: every row is an int32 dimension, then its values. */
#include "gallery/reader.h"

/* Both ends are read now; a row between them that has another dimension is refused when it is reached. */
static gboolean check_last_row(const Layout *layout, GError **error) {
  g_autofree guint8 *row = g_malloc(layout->shape.record_bytes);
  if (layout->records == 0)
    return TRUE;
  return layout_read(layout, layout->records - 1, 1, row, error);
}

gboolean vecs_read(Reading *reading, GalleryFile *file, GError **error) {
  Layout *layout = &file->layout;
  layout->stored = reading->format->stored;
  layout->counted = TRUE;
  if (source_get_size(reading->source) > 0) {
    gint32 dimension = 0;
    if (!reading_fetch(reading, 0, sizeof dimension, &dimension, error))
      return FALSE;
    if (dimension <= 0)
      return refuse(reading->source, error, "is not in %s format: its first row has dimension %d", file->format,
                    dimension);
    layout->values = (guint64)dimension;
    layout->records = RECORDS_TO_THE_END;
  }
  return reading_settle(reading, file, reading->content == CONTENT_BITS, error) && check_last_row(layout, error);
}
