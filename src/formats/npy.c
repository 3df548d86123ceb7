/* NumPy arrays: a magic, a version, a header's length, the header as a Python dict, then the data. */
#include "formats/npy.h"

#include "formats/reader.h"
#include "support/units.h"

#include <string.h>

#define MAGIC "\x93NUMPY"
#define VERSION_AT 6
#define LENGTH_AT 8
#define MOST_HEADER_BYTES MIB
#define MOST_AXES 2

typedef struct {
  Stored stored;
  gboolean fortran_order;
  guint axes;
  guint64 lengths[MOST_AXES];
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
    if (header->axes < MOST_AXES)
      header->lengths[header->axes] = length;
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
  if (header->axes == 0 || header->axes > MOST_AXES)
    return refuse(source, error, "holds an array of %u dimensions; reshape it to two, with a row for each record",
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
  if (length > MOST_HEADER_BYTES)
    return refuse(reading->source, error, "its .npy header claims %s, above the limit of %s", size_text(length).text,
                  size_text(MOST_HEADER_BYTES).text);
  g_autofree char *dict = g_malloc0(length + 1);
  *data_offset = LENGTH_AT + length_bytes + length;
  return reading_fetch(reading, LENGTH_AT + length_bytes, length, dict, error) &&
         parse_header(reading->source, dict, header, error);
}

gboolean npy_find_integers(Reading *reading, Layout *list, GError **error) {
  Header header = {0};
  if (!read_header(reading, &header, &list->offset, error))
    return FALSE;
  list->stored = header.stored;
  list->records = header.lengths[0];
  gboolean is_list = header.axes == 1 || (header.axes == 2 && header.lengths[1] == 1);
  return (is_list && strchr("iu", header.stored.kind)) ||
         refuse(reading->source, error, "is not a list of row numbers; save a flat array of integers");
}

gboolean npy_read(Reading *reading, Part *part, GError **error) {
  Header header = {0};
  Layout *layout = &part->layout;
  if (!read_header(reading, &header, &layout->offset, error))
    return FALSE;
  Stored stored = layout->stored = header.stored;
  Content content = reading->options->content;
  gboolean integers = stored.kind == 'u' || stored.kind == 'i';
  gboolean as_bits = integers && (content == CONTENT_BITS || (content == CONTENT_UNKNOWN && stored.bytes > 1));

  if (header.axes == 2) {
    layout->records = header.lengths[0];
    layout->values = header.lengths[1];
    layout->column_length = header.fortran_order ? layout->records : 0;
  } else {
    /* A flat array of 64-bit integers is how lists of 64-bit hashes are saved. */
    part->may_be_one_record = as_bits && stored.bytes == 8;
    layout->records = part->may_be_one_record ? header.lengths[0] : header.lengths[0] > 0;
    layout->values = part->may_be_one_record ? 1 : header.lengths[0];
  }
  if (!reading_settle(reading, part, as_bits, error))
    return FALSE;
  if (reading_has_surplus(reading, part))
    reading_warn(reading, "more follows its array, perhaps from a second np.save; only the first array is read");
  if (integers && content == CONTENT_UNKNOWN)
    part->default_metric = NULL;
  part->order = stored.kind == 'b' ? ORDER_BOOLS : ORDER_BYTES;
  return TRUE;
}
