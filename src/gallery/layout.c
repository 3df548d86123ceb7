#include "gallery/layout.h"

#include "gallery/bytes.h"
#include "support/units.h"

#include <string.h>

#define COUNT_BYTES 4
/* Rows that need work pass through a buffer of about this size: small enough for a core's cache, or, where each column
 * takes a read of its own, large enough for those to be long. */
#define BLOCK_BYTES (128 * KIB)
#define COLUMN_BLOCK_BYTES (4 * MIB)
#define TRANSPOSE_ROWS 64

Layout layout_of_rows(Source *source, Shape shape) {
  Stored stored = stored_of(shape.type);
  return (Layout){.source = source,
                  .records = source_get_size(source) / MAX(shape.record_bytes, 1),
                  .stored = stored,
                  .values = shape.record_bytes / stored.bytes,
                  .use = shape.type == ELEMENT_BITS ? USE_AS_PACKED : USE_AS_NUMBERS,
                  .shape = shape};
}

static gsize row_bytes(const Layout *layout) {
  return layout->values * layout->stored.bytes;
}

guint64 layout_get_stride(const Layout *layout) {
  return row_bytes(layout) + (layout->counted ? COUNT_BYTES : 0);
}

guint64 layout_get_width(const Layout *layout) {
  return layout->use == USE_DIGITS_AS_BITS ? layout->hex_digits : layout->values - layout->skipped;
}

gboolean layout_set_use(Layout *layout, ValueUse use, ElementType number_type, GError **error) {
  layout->use = use;
  ElementType type = use == USE_AS_NUMBERS ? number_type : ELEMENT_BITS;
  guint per_value = 1;
  if (use == USE_AS_PACKED || use == USE_AS_BYTES)
    per_value = use == USE_AS_PACKED ? 8U * layout->stored.bytes : 8;
  guint64 width = layout_get_width(layout), most = MAX_RECORD_BYTES * 8 / element_get(type)->bits / per_value;
  if (width > most)
    return refuse(layout->source, error, "a row of %s values is above the limit of %s, or %s a record",
                  count_text(width).text, count_text(most).text, size_text(MAX_RECORD_BYTES).text);
  if (width == 0 && layout->records > 0)
    return refuse(layout->source, error, "its rows hold no values");
  gboolean is_hex = use == USE_AS_PACKED && layout->hex_digits > 0;
  layout->shape = shape_of(type, is_hex ? 4 * layout->hex_digits : (guint32)width * per_value);
  return TRUE;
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

static gboolean read_rows(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  if (layout->counted)
    return read_counted(layout, first, count, into, error);
  if (layout->column_length)
    return read_columns(layout, first, count, into, error);
  gsize bytes = row_bytes(layout);
  return source_read(layout->source, layout->offset + first * bytes, count * bytes, into, error);
}

static gboolean read_picked(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  g_autofree guint8 *rows = g_malloc(count * row_bytes(layout));
  if (!read_rows(layout, first, count, rows, error))
    return FALSE;
  const guint32 *places = layout->places ? g_bytes_get_data(layout->places, NULL) : NULL;
  gsize size = layout->stored.bytes, width = layout_get_width(layout);
  for (gsize row = 0; row < count; row++) {
    const guint8 *values = rows + row * row_bytes(layout) + layout->skipped * size;
    if (!places)
      into = mempcpy(into, values, width * size);
    for (gsize i = 0; places && i < width; i++)
      into = mempcpy(into, values + places[i] * size, size);
  }
  return TRUE;
}

/* The values that make each record, back to back. Unless they are packed bits, they come in the host's byte order. */
static gboolean read_values(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  gboolean is_picked = layout->skipped || layout->places;
  if (!(is_picked ? read_picked : read_rows)(layout, first, count, into, error))
    return FALSE;
  gsize size = layout->stored.bytes;
  if (layout->use == USE_AS_PACKED ? layout->swaps_words : layout->stored.big_endian)
    bytes_swap_words(into, count * (layout->values - layout->skipped) * size, size);
  return TRUE;
}

static gboolean refuse_value(const Layout *layout, guint64 record, double value, const char *why, GError **error) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return refuse(layout->source, error, "record %s holds %s, which %s", count_text(record).text,
                g_ascii_formatd(text, sizeof text, "%.15g", value), why);
}

static gboolean convert_numbers(const Layout *layout, guint64 first, gsize count, const guint8 *values, guint8 *into,
                                GError **error) {
  gsize width = layout_get_width(layout), total = count * width;
  ElementType type = layout->use == USE_AS_BYTES ? ELEMENT_UINT8 : layout->shape.type;
  if (layout->stored.kind == STORED_BFLOAT && type == ELEMENT_FLOAT32) {
    bfloats_to_floats(values, total, into);
    return TRUE;
  }
  gboolean is_direct = type == ELEMENT_FLOAT64 && GPOINTER_TO_SIZE(into) % G_ALIGNOF(double) == 0;
  g_autofree double *buffer = is_direct ? NULL : g_new(double, total);
  double *numbers = is_direct ? (double *)(gpointer)into : buffer;
  gsize changed = stored_to_doubles(layout->stored, values, total, numbers);
  if (changed < total && !layout->may_round)
    return refuse_value(layout, first + changed / width, numbers[changed],
                        "is beyond 2^53, the limit for exact integers; --type float64 rounds such values, and "
                        "--metric hamming takes them as bits",
                        error);
  changed = is_direct ? total : doubles_to_elements(numbers, total, type, layout->may_round, into);
  if (changed == total)
    return TRUE;
  g_autofree char *why =
      g_strdup_printf("%s cannot hold%s", element_get(type)->choice.name, layout->may_round ? "" : " exactly");
  return refuse_value(layout, first + changed / width, numbers[changed], why, error);
}

static gboolean holds_only_zeros_and_ones(const guint8 *bytes, gsize length) {
  guint64 all = little_endian_at(bytes, length % 8);
  for (gsize at = length % 8; at < length; at += sizeof all) {
    guint64 eight = 0;
    memcpy(&eight, bytes + at, sizeof eight);
    all |= eight;
  }
  return (all & ~G_GUINT64_CONSTANT(0x0101010101010101)) == 0;
}

/* Overwrites `values`. */
static gboolean convert_bits(const Layout *layout, guint64 first, gsize count, guint8 *values, guint8 *into,
                             GError **error) {
  gsize width = layout_get_width(layout), total = count * width;
  gboolean are_bools = layout->stored.kind == 'b' || (layout->stored.bytes == 1 && layout->clear_value == 0 &&
                                                      holds_only_zeros_and_ones(values, total));
  if (!are_bools) {
    g_autofree double *numbers = g_new(double, total);
    stored_to_doubles(layout->stored, values, total, numbers);
    for (gsize i = 0; i < total; i++) {
      if (layout->use == USE_AS_BITS && numbers[i] != 1 && numbers[i] != layout->clear_value)
        return refuse_value(layout, first + i / width, numbers[i],
                            "is not a bit, as the first values were; give --type bits if they are packed bits, or "
                            "--type bool to set a bit for each value above zero",
                            error);
      values[i] = numbers[i] > 0;
    }
  }
  bytes_pack_bools(values, count, width, into);
  return TRUE;
}

static gboolean is_converted(const Layout *layout) {
  if (layout->use != USE_AS_NUMBERS)
    return layout->use != USE_AS_PACKED;
  Stored wanted = stored_of(layout->shape.type);
  return wanted.kind != layout->stored.kind || wanted.bytes != layout->stored.bytes;
}

static gboolean read_block(const Layout *layout, guint64 first, gsize count, guint8 *into, GError **error) {
  if (!is_converted(layout))
    return read_values(layout, first, count, into, error);
  g_autofree guint8 *values = g_malloc(count * row_bytes(layout));
  if (!read_values(layout, first, count, values, error))
    return FALSE;
  if (layout->use == USE_AS_NUMBERS || layout->use == USE_AS_BYTES)
    return convert_numbers(layout, first, count, values, into, error);
  if (layout->use != USE_DIGITS_AS_BITS)
    return convert_bits(layout, first, count, values, into, error);
  g_autofree guint8 *bools = g_malloc(count * layout->hex_digits);
  bytes_unpack_digits(values, count, layout->hex_digits, bools);
  bytes_pack_bools(bools, count, layout->hex_digits, into);
  return TRUE;
}

static void rearrange_bits(const Layout *layout, gsize count, guint8 *records) {
  gsize record_bytes = layout->shape.record_bytes;
  for (gsize i = 0; layout->adds_128 && i < count * record_bytes; i++)
    records[i] ^= 0x80;
  bytes_move_bits(records, count, record_bytes, layout->rotation, layout->reverses_bits);
}

guint64 layout_get_block_rows(const Layout *layout) {
  return divide_up(layout->column_length ? COLUMN_BLOCK_BYTES : BLOCK_BYTES, MAX(layout_get_stride(layout), 1));
}

gboolean layout_read(const Layout *layout, guint64 first, guint64 count, guint8 *into, GError **error) {
  gsize record_bytes = layout->shape.record_bytes;
  if (layout->reads_as_zeros) {
    memset(into, 0, count * record_bytes);
    return TRUE;
  }
  gboolean needs_buffer =
      layout->counted || layout->column_length || layout->skipped || layout->places || is_converted(layout);
  guint64 step = needs_buffer ? layout_get_block_rows(layout) : count;
  for (guint64 done = 0; done < count; done += step)
    if (!read_block(layout, first + done, MIN(step, count - done), into + done * record_bytes, error))
      return FALSE;
  rearrange_bits(layout, count, into);
  return TRUE;
}
