/* NumPy arrays: a magic, a version, a header's length, the header as a Python dict, then the data. */
#include "gallery/binary/npy.h"

#include "gallery/reader.h"
#include "support/units.h"

#include <string.h>

#define MAGIC "\x93NUMPY"
#define VERSION_AT 6
#define LENGTH_AT 8
#define MAX_HEADER_BYTES MIB

typedef struct {
  Stored stored;
  gboolean fortran_order;
  guint axes;
  guint long_axes;       /* of those after the first, how many are longer than 1 */
  guint64 length, width; /* of the first axis, and of all the others together */
} Header;

void npy_fill_header(char header[NPY_HEADER_BYTES], const char *type, guint64 rows, guint64 columns) {
  const int start = LENGTH_AT + 2;
  int length = g_snprintf(header, NPY_HEADER_BYTES,
                          MAGIC "%c%c%c%c{'descr': '%s', 'fortran_order': False, 'shape': (%" G_GUINT64_FORMAT
                                ", %" G_GUINT64_FORMAT "), }",
                          1, 0, NPY_HEADER_BYTES - start, 0, type, rows, columns);
  memset(header + length, ' ', NPY_HEADER_BYTES - length);
  header[NPY_HEADER_BYTES - 1] = '\n';
}

gboolean npy_has_magic(const char *start) {
  return g_str_has_prefix(start, MAGIC);
}

static const char *skip_spaces(const char *text) {
  return text + strspn(text, " \t\r\n");
}

/* Where the value of `key` starts, or "" where the key is absent. */
static const char *find_value(const char *dict, const char *key) {
  const char *found = strstr(dict, key);
  if (!found)
    return "";
  const char *colon = skip_spaces(found + strlen(key) + strspn(found + strlen(key), "'\""));
  return *colon == ':' ? skip_spaces(colon + 1) : "";
}

static const char *name_kind(char kind) {
  switch (kind) {
  case 'O':
    return "Python objects";
  case 'c':
    return "complex numbers";
  case 'S':
  case 'U':
    return "strings";
  case 'M':
  case 'm':
    return "dates or times";
  default:
    return "values of a type that cannot be matched";
  }
}

static gboolean parse_type(const Source *source, const char *value, Stored *stored, GError **error) {
  if (*value == '[')
    return refuse(source, error, "holds a structured array; save the one field to match as a plain 2-D array");
  if (*value != '\'' && *value != '"')
    return refuse(source, error, "its .npy header is damaged: it names no type");
  g_autofree char *type = g_strndup(value + 1, MIN(strcspn(value + 1, "'\""), 16));
  const char *code = type + strspn(type, "<>|=");
  static const char *const known[] = {"b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", NULL};
  if (!g_strv_contains(known, code))
    return refuse(source, error, "holds %s (type '%s'); save a 2-D array of bool, integers or floats", name_kind(*code),
                  type);
  *stored = (Stored){code[0], (guint8)(code[1] - '0'), *type == '>' && code[1] != '1'};
  return TRUE;
}

static gboolean parse_shape(const char *value, Header *header) {
  if (*value != '(')
    return FALSE;
  for (value = skip_spaces(value + 1); g_ascii_isdigit(*value); header->axes++) {
    char *end = NULL;
    guint64 length = g_ascii_strtoull(value, &end, 10);
    if (length > G_MAXINT64)
      return FALSE;
    if (header->axes == 0)
      header->length = length;
    else if (!g_uint64_checked_mul(&header->width, header->width, length))
      return FALSE;
    header->long_axes += header->axes > 0 && length > 1;
    value = end + strspn(end, "L, ");
  }
  return *value == ')';
}

static gboolean parse_header(const Source *source, const char *dict, Header *header, GError **error) {
  if (!parse_type(source, find_value(dict, "descr"), &header->stored, error))
    return FALSE;
  const char *order = find_value(dict, "fortran_order");
  header->fortran_order = g_str_has_prefix(order, "True");
  if (!header->fortran_order && !g_str_has_prefix(order, "False"))
    return refuse(source, error, "its .npy header is damaged: it gives no order");
  if (!parse_shape(find_value(dict, "shape"), header))
    return refuse(source, error, "its .npy header is damaged: it gives no shape");
  if (header->axes == 0)
    return refuse(source, error, "holds an array of 0 dimensions; reshape it to two, with a row for each record");
  if (header->fortran_order && header->long_axes > 1)
    return refuse(source, error, "holds an array of %u dimensions in Fortran order; save np.ascontiguousarray of it",
                  header->axes);
  return TRUE;
}

static gboolean read_header(Reading *reading, Header *header, guint64 *data_offset, GError **error) {
  guint8 start[LENGTH_AT + 4] = {0};
  if (!reading_fetch(reading, 0, sizeof start, start, error))
    return FALSE;
  if (memcmp(start, MAGIC, VERSION_AT) != 0)
    return refuse(reading->source, error, "is not a .npy file: it does not start as np.save starts one");
  guint version = start[VERSION_AT];
  if (version < 1 || version > 3)
    return refuse(reading->source, error, "has .npy version %u; only 1 to 3 are known", version);
  gsize length_bytes = version == 1 ? 2 : 4;
  guint64 length = little_endian_at(start + LENGTH_AT, length_bytes);
  if (length > MAX_HEADER_BYTES)
    return refuse(reading->source, error, "its .npy header claims %s, above the limit of %s", size_text(length).text,
                  size_text(MAX_HEADER_BYTES).text);
  g_autofree char *dict = g_malloc0(length + 1);
  *data_offset = LENGTH_AT + length_bytes + length;
  return reading_fetch(reading, LENGTH_AT + length_bytes, length, dict, error) &&
         parse_header(reading->source, dict, header, error);
}

gboolean npy_find_integers(Reading *reading, Layout *list, GError **error) {
  Header header = {.width = 1};
  if (!read_header(reading, &header, &list->offset, error))
    return FALSE;
  list->stored = header.stored;
  list->records = header.length;
  gboolean is_list = header.width == 1;
  if (is_list && strchr("iu", header.stored.kind))
    return TRUE;
  return refuse(reading->source, error, "is not a list of row numbers; save a flat array of integers");
}

gboolean npy_read_integer_rows(Reading *reading, GalleryFile *file, GError **error) {
  Header header = {.width = 1};
  Layout *layout = &file->layout;
  if (!read_header(reading, &header, &layout->offset, error))
    return FALSE;
  if (!stored_is_integer(header.stored))
    return refuse(reading->source, error, "does not hold integers; save the records' numbers, and not their scores");
  layout->stored = header.stored;
  layout->records = header.length;
  layout->values = header.width;
  layout->column_length = header.fortran_order ? layout->records : 0;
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

gboolean npy_read(Reading *reading, GalleryFile *file, GError **error) {
  Header header = {.width = 1};
  Layout *layout = &file->layout;
  if (!read_header(reading, &header, &layout->offset, error))
    return FALSE;
  layout->stored = header.stored;
  gboolean is_undecided = stored_is_integer(header.stored) && reading->content == CONTENT_UNKNOWN;
  gboolean is_wide = stored_is_integer(header.stored) && header.stored.bytes > 1;
  file->has_matrices = header.long_axes > 1;
  gboolean as_bits = reading->content == CONTENT_BITS || (is_undecided && (is_wide || file->has_matrices));

  if (header.axes == 1) {
    describe_flat_array(reading, header.length, as_bits && is_wide, file);
  } else {
    layout->records = header.length;
    layout->values = header.width;
    layout->column_length = header.fortran_order ? layout->records : 0;
  }
  if (!reading_settle(reading, file, as_bits, error))
    return FALSE;
  if (reading_has_surplus(reading, file))
    return ask(reading->source, error,
               "more follows its array, perhaps from a second np.save; save one array to a file, or read a gallery's "
               "first with --limit %" G_GUINT64_FORMAT,
               layout->records);
  if (is_undecided)
    file->default_metric = NULL;
  return TRUE;
}
