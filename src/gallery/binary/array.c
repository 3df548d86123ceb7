/* Arrays as records, whichever format they come in. */
#include "gallery/binary/array.h"

#include "gallery/binary/npy.h"
#include "gallery/reader.h"
#include "support/units.h"

void array_set_numbers(ArrayHeader *header, Stored stored) {
  header->holds = HOLDS_NUMBERS;
  header->stored = stored;
  header->value_bytes = stored.bytes;
}

gboolean array_add_axis(ArrayHeader *header, guint64 length) {
  if (length > G_MAXINT64)
    return FALSE;
  if (header->axes++ == 0) {
    header->length = length;
    header->width = 1;
    return TRUE;
  }
  header->long_axes += length > 1;
  return g_uint64_checked_mul(&header->width, header->width, length);
}

guint64 array_count_bytes(const ArrayHeader *header, guint64 rows) {
  guint64 bytes = 0;
  if (!g_uint64_checked_mul(&bytes, rows, header->width) || !g_uint64_checked_mul(&bytes, bytes, header->value_bytes))
    return G_MAXUINT64;
  return bytes;
}

static const char *name_values(const ArrayHeader *header) {
  return header->holds == HOLDS_OTHER ? header->other : "strings";
}

static char *dup_number_type(Stored stored) {
  if (stored.kind == 'b')
    return g_strdup("bool");
  if (stored.kind == STORED_BFLOAT)
    return g_strdup("bfloat16");
  const char *kind = stored.kind == 'u' ? "uint" : "int";
  return g_strdup_printf("%s%d", stored.kind == 'f' ? "float" : kind, 8 * stored.bytes);
}

char *array_dup_text(const ArrayHeader *header) {
  g_autofree char *values =
      header->holds == HOLDS_NUMBERS ? dup_number_type(header->stored) : g_strdup(name_values(header));
  if (header->axes < 2)
    return g_strdup_printf("%s %s", count_text(header->axes == 0 ? 1 : header->length).text, values);
  return g_strdup_printf("%s x %s %s", count_text(header->length).text, count_text(header->width).text, values);
}

gboolean array_check_numbers(const ArrayHeader *header, const Source *source, GError **error) {
  if (header->holds != HOLDS_NUMBERS) {
    g_autofree char *type = *header->type_name ? g_strdup_printf(" (type '%s')", header->type_name) : g_strdup("");
    return refuse(source, error, "holds %s%s; save a plain 2-D array of bool, integers or floats", name_values(header),
                  type);
  }
  if (header->axes == 0)
    return refuse(source, error, "holds an array of 0 dimensions; reshape it to two, with a row for each record");
  if (header->fortran_order && header->long_axes > 1)
    return refuse(source, error, "holds an array of %u dimensions in Fortran order; save np.ascontiguousarray of it",
                  header->axes);
  return TRUE;
}

gboolean reading_is_array(const Reading *reading, const char *start) {
  return reading->container || npy_has_magic(start);
}

gboolean array_read_header(Reading *reading, ArrayHeader *header, GError **error) {
  if (!reading->container)
    return npy_read_header(reading->source, header, reading->cancellable, error);
  *header = reading->array;
  return TRUE;
}

static gboolean describe_rows(Reading *reading, ArrayHeader *header, Layout *layout, GError **error) {
  if (!array_read_header(reading, header, error) || !array_check_numbers(header, reading->source, error))
    return FALSE;
  layout->offset = header->offset;
  layout->stored = header->stored;
  layout->records = header->length;
  layout->values = header->width;
  layout->column_length = header->fortran_order && header->axes > 1 ? header->length : 0;
  return TRUE;
}

gboolean array_find_integers(Reading *reading, Layout *list, GError **error) {
  ArrayHeader header = {0};
  if (!describe_rows(reading, &header, list, error))
    return FALSE;
  if (header.width == 1 && (stored_is_integer(header.stored) || header.stored.kind == 'b'))
    return TRUE;
  return refuse(reading->source, error, "is not a list of row numbers; save a flat array of integers");
}

gboolean array_read_integer_rows(Reading *reading, GalleryFile *file, GError **error) {
  ArrayHeader header = {0};
  if (!describe_rows(reading, &header, &file->layout, error))
    return FALSE;
  if (!stored_is_integer(header.stored))
    return refuse(reading->source, error, "does not hold integers; save the records' numbers, and not their scores");
  return reading_settle(reading, file, FALSE, error);
}

/* A 1-D array is one record, or else a list of hashes. Unless the limit cuts it, the choice is left to its reading. */
static void describe_flat_array(Reading *reading, guint64 length, gboolean may_be_list, GalleryFile *file) {
  gboolean is_whole = length > 0 && reading->limit >= (may_be_list ? length : 1);
  file->layout.records = may_be_list || is_whole ? length : 0;
  file->layout.values = may_be_list || is_whole ? 1 : length;
  if (is_whole) {
    file->flat_length = length;
    file->variants = may_be_list ? VARIANT_FLAT : 0;
    reading->limit = MAX(reading->limit, length);
  }
}

gboolean array_read(Reading *reading, GalleryFile *file, GError **error) {
  ArrayHeader header = {0};
  Layout *layout = &file->layout;
  if (!describe_rows(reading, &header, layout, error))
    return FALSE;
  if (header.metric && reading->content == CONTENT_UNKNOWN)
    reading->content = header.metric_is_of_bits ? CONTENT_BITS : CONTENT_VECTORS;
  gboolean is_undecided = stored_is_integer(header.stored) && reading->content == CONTENT_UNKNOWN;
  gboolean is_wide = stored_is_integer(header.stored) && header.stored.bytes > 1;
  file->has_matrices = header.long_axes > 1;
  gboolean as_bits = reading->content == CONTENT_BITS || (is_undecided && (is_wide || file->has_matrices));

  if (header.axes == 1)
    describe_flat_array(reading, header.length, as_bits && is_wide, file);
  if (!reading_settle(reading, file, as_bits, error))
    return FALSE;
  if (reading_has_surplus(reading, file))
    return ask(reading->source, error,
               "more follows its array, perhaps from a second np.save; save one array to a file, or read a gallery's "
               "first with --limit %" G_GUINT64_FORMAT,
               layout->records);
  if (is_undecided)
    file->default_metric = NULL;
  if (header.metric && header.metric_is_of_bits == as_bits)
    file->default_metric = header.metric;
  return TRUE;
}
