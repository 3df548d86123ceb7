/* Rows as a source stores them, and how they become records. One reader serves every format. */
#pragma once

#include "formats/shape.h"
#include "formats/source.h"

/* One stored value. */
typedef struct {
  char kind; /* as NumPy has it: 'b' for bool, 'u', 'i' or 'f' */
  guint8 bytes;
  gboolean big_endian;
} Stored;

typedef struct {
  Source *source;
  guint64 offset, records;
  Stored stored;
  guint64 values;        /* in a row */
  gboolean counted;      /* each row starts with `values` as an int32 */
  guint64 column_length; /* the rows in the file where it is stored column by column, else 0 */
  Shape shape;
  gboolean reverse_bits, reverse_words; /* in each byte, and the bytes of each value: to suit another file's order */
  gboolean reads_as_zeros;              /* to suit an empty file that has no width */
} Layout;

/* Bits are stored as bytes. */
Stored stored_of(ElementType type);

/* Records as they are, filling `source`, whose reference it takes. */
Layout layout_of_rows(Source *source, Shape shape);
guint64 layout_get_stride(const Layout *layout);
/* Sets `shape`. `as_bits` matters only for integers. Fails for an empty or too wide row. */
gboolean layout_choose_shape(Layout *layout, gboolean as_bits, GError **error);
gboolean layout_read(const Layout *layout, guint64 first, guint64 count, guint8 *into, GError **error);
/* Whether becoming float32 changes any value. Reads up to the first that it does. */
gboolean layout_find_rounding(const Layout *layout, gboolean *rounds, GCancellable *cancellable, GError **error);

/* `length` is at most 8. */
static inline guint64 little_endian_at(const guint8 *bytes, gsize length) {
  guint64 value = 0;
  for (gsize i = 0; i < length; i++)
    value |= (guint64)bytes[i] << 8 * i;
  return value;
}
