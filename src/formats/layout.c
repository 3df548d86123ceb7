#include "formats/layout.h"

#include "support/units.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define COUNT_BYTES 4
/* Rows that need work pass through a buffer of about this size: small enough for a core's cache, or, where each column
 * takes a read of its own, large enough for those to be long. */
#define BLOCK_BYTES (256 * KIB)
#define COLUMN_BLOCK_BYTES (4 * MIB)
#define TRANSPOSE_ROWS 64

Stored stored_of(ElementType type) {
  const Element *element = element_get(type);
  if (element->is_float)
    return (Stored){'f', (guint8)(element->bits / 8)};
  return (Stored){type == ELEMENT_INT8 ? 'i' : 'u', 1};
}

Layout layout_of_rows(Source *source, Shape shape) {
  Stored stored = stored_of(shape.type);
  return (Layout){.source = source,
                  .records = source_get_size(source) / MAX(shape.record_bytes, 1),
                  .stored = stored,
                  .values = shape.record_bytes / stored.bytes,
                  .shape = shape};
}

static gsize row_bytes(const Layout *layout) {
  return layout->values * layout->stored.bytes;
}

guint64 layout_get_stride(const Layout *layout) {
  return row_bytes(layout) + (layout->counted ? COUNT_BYTES : 0);
}

static ElementType number_type(Stored stored) {
  if (stored.bytes == 1)
    return stored.kind == 'u' ? ELEMENT_UINT8 : ELEMENT_INT8;
  return stored.kind == 'f' && stored.bytes == 2 ? ELEMENT_FLOAT16 : ELEMENT_FLOAT32;
}

gboolean layout_choose_shape(Layout *layout, gboolean as_bits, GError **error) {
  Stored stored = layout->stored;
  gboolean packed = as_bits && (stored.kind == 'u' || stored.kind == 'i');
  ElementType type = packed || stored.kind == 'b' ? ELEMENT_BITS : number_type(stored);
  guint per_value = packed ? stored.bytes * 8U : 1;
  guint64 most = MOST_RECORD_BYTES * 8 / element_get(type)->bits / per_value;
  if (layout->values > most)
    return refuse(layout->source, error, "a row of %s values is above the limit of %s, or %s a record",
                  count_text(layout->values).text, count_text(most).text, size_text(MOST_RECORD_BYTES).text);
  if (layout->values == 0 && layout->records > 0)
    return refuse(layout->source, error, "its rows hold no values");
  layout->shape = shape_of(type, (guint32)layout->values * per_value);
  return TRUE;
}

static gboolean is_converted(const Layout *layout) {
  Stored stored = layout->stored;
  return layout->shape.type == ELEMENT_FLOAT32 && (stored.kind != 'f' || stored.bytes != sizeof(float));
}

static void reverse_words(guint8 *bytes, gsize length, gsize word_bytes) {
  for (guint8 *word = bytes; word < bytes + length; word += word_bytes) {
    for (gsize low = 0, high = word_bytes - 1; low < high; low++, high--) {
      guint8 byte = word[low];
      word[low] = word[high];
      word[high] = byte;
    }
  }
}

static void reverse_bits(guint8 *bytes, gsize length) {
  for (gsize i = 0; i < length; i++) {
    guint byte = bytes[i];
    byte = (byte & 0x0f) << 4 | byte >> 4;
    byte = (byte & 0x33) << 2 | (byte >> 2 & 0x33);
    bytes[i] = (guint8)((byte & 0x55) << 1 | (byte >> 1 & 0x55));
  }
}

static gboolean read_counted(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  gsize stride = layout_get_stride(layout), bytes = row_bytes(layout);
  g_autofree guint8 *rows = g_malloc(count * stride);
  if (!source_read(layout->source, layout->offset + first * stride, count * stride, rows, error))
    return FALSE;
  for (gsize row = 0; row < count; row++) {
    gint32 values = 0;
    memcpy(&values, rows + row * stride, COUNT_BYTES);
    if ((guint64)values != layout->values)
      return refuse(layout->source, error,
                    "record %s has dimension %d, but the first has %s; the file is damaged, or needs another --format",
                    count_text(first + row).text, values, count_text(layout->values).text);
    memcpy(into + row * bytes, rows + row * stride + COUNT_BYTES, bytes);
  }
  return TRUE;
}

G_ALWAYS_INLINE static inline void transpose(const guint8 *columns, gsize count, gsize values, gsize size,
                                             guint8 *into) {
  for (gsize band = 0; band < count; band += TRANSPOSE_ROWS)
    for (gsize column = 0; column < values; column++)
      for (gsize row = band; row < MIN(band + TRANSPOSE_ROWS, count); row++)
        memcpy(into + (row * values + column) * size, columns + (column * count + row) * size, size);
}

static gboolean read_columns(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  gsize size = layout->stored.bytes, values = layout->values;
  g_autofree guint8 *columns = g_malloc(count * values * size);
  if (!source_gather(layout->source, layout->offset + first * size, layout->column_length * size, values, count * size,
                     columns, error))
    return FALSE;
  /* With a constant size, each copy is one move. */
  if (size == 1)
    transpose(columns, count, values, 1, into);
  else if (size == 2)
    transpose(columns, count, values, 2, into);
  else if (size == 4)
    transpose(columns, count, values, 4, into);
  else
    transpose(columns, count, values, 8, into);
  return TRUE;
}

/* The stored values, row after row. Numbers come in the host's byte order. */
static gboolean read_values(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  gsize bytes = row_bytes(layout);
  gboolean done = layout->counted ? read_counted(layout, first, count, into, error)
                  : layout->column_length
                      ? read_columns(layout, first, count, into, error)
                      : source_read(layout->source, layout->offset + first * bytes, count * bytes, into, error);
  if (done && (layout->shape.type == ELEMENT_BITS ? layout->reverse_words : layout->stored.big_endian))
    reverse_words(into, count * bytes, layout->stored.bytes);
  return done;
}

/* The first goes to the highest bit, as in np.packbits. Any byte but zero is true. */
static guint8 pack_eight(guint64 bools) {
  const guint64 low = G_GUINT64_CONSTANT(0x7f7f7f7f7f7f7f7f);
  guint64 ones = ((((bools & low) + low) | bools) & ~low) >> 7;
  return (guint8)(ones * G_GUINT64_CONSTANT(0x8040201008040201) >> 56);
}

static void pack_bools(const guint8 *bools, gsize count, gsize values, guint8 *into) {
  for (gsize row = 0; row < count; row++) {
    for (gsize i = 0; i < values / 8; i++, bools += 8) {
      guint64 eight = 0;
      memcpy(&eight, bools, sizeof eight);
      *into++ = pack_eight(eight);
    }
    if (values % 8)
      *into++ = pack_eight(little_endian_at(bools, values % 8));
    bools += values % 8;
  }
}

static double number_at(const guint8 *bytes, Stored stored) {
  if (stored.kind == 'f') {
    double value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
  }
  guint64 bits = little_endian_at(bytes, stored.bytes), sign = (guint64)1 << (8 * stored.bytes - 1);
  return stored.kind == 'u' ? (double)bits : (double)(gint64)((bits ^ sign) - sign);
}

static gboolean read_block(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  if (layout->stored.kind != 'b' && !is_converted(layout))
    return read_values(layout, first, count, into, error);
  g_autofree guint8 *values = g_malloc(count * row_bytes(layout));
  if (!read_values(layout, first, count, values, error))
    return FALSE;
  if (layout->stored.kind == 'b') {
    pack_bools(values, count, layout->values, into);
    return TRUE;
  }
  for (gsize i = 0; i < count * layout->values; i++) {
    float value = (float)number_at(values + i * layout->stored.bytes, layout->stored);
    memcpy(into + i * sizeof value, &value, sizeof value);
  }
  return TRUE;
}

static guint64 block_rows(const Layout *layout) {
  return divide_up(layout->column_length ? COLUMN_BLOCK_BYTES : BLOCK_BYTES, MAX(layout_get_stride(layout), 1));
}

gboolean layout_read(const Layout *layout, guint64 first, guint64 count, guint8 *into, GError **error) {
  gsize record_bytes = layout->shape.record_bytes;
  if (layout->reads_as_zeros) {
    memset(into, 0, count * record_bytes);
    return TRUE;
  }
  gboolean dense = !layout->counted && !layout->column_length && layout->stored.kind != 'b' && !is_converted(layout);
  guint64 step = dense ? count : block_rows(layout);
  for (guint64 done = 0; done < count; done += step)
    if (!read_block(layout, first + done, MIN(step, count - done), into + done * record_bytes, error))
      return FALSE;
  if (layout->reverse_bits)
    reverse_bits(into, count * record_bytes);
  return TRUE;
}

gboolean layout_find_rounding(const Layout *layout, gboolean *rounds, GCancellable *cancellable, GError **error) {
  *rounds = FALSE;
  if (!is_converted(layout) || layout->stored.bytes < sizeof(float))
    return TRUE;
  guint64 step = MIN(block_rows(layout), layout->records);
  g_autofree guint8 *values = g_malloc(step * row_bytes(layout));
  for (guint64 first = 0; first < layout->records && !*rounds; first += step) {
    gsize count = MIN(step, layout->records - first);
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !read_values(layout, first, count, values, error))
      return FALSE;
    for (gsize i = 0; i < count * layout->values; i++) {
      double value = number_at(values + i * layout->stored.bytes, layout->stored);
      *rounds |= (float)value != value && !isnan(value);
    }
  }
  return TRUE;
}
