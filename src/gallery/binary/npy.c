/* NumPy arrays: a magic, a version, a header's length, the header as a Python dict, then the data. */
#include "gallery/binary/npy.h"

#include "gallery/reader.h"
#include "support/units.h"

#include <string.h>

#define MAGIC "\x93NUMPY"
#define VERSION_AT 6
#define LENGTH_AT 8
#define MAX_HEADER_BYTES MIB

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
  case 'M':
  case 'm':
    return "dates or times";
  default:
    return "values of a type that cannot be matched";
  }
}

static void take_strings(const char *code, gboolean big_endian, ArrayHeader *header) {
  guint64 characters = 0;
  if (!g_ascii_string_to_unsigned(code + 1, 10, 0, G_MAXINT32, &characters, NULL))
    return;
  gboolean is_unicode = *code == 'U';
  header->holds = is_unicode ? HOLDS_UNICODE_STRINGS : HOLDS_BYTE_STRINGS;
  header->value_bytes = characters * (is_unicode ? sizeof(gunichar) : 1);
  header->stored.big_endian = is_unicode && big_endian;
}

void npy_describe_type(const char *spelling, ArrayHeader *header) {
  static const char *const known[] = {"b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", NULL};
  char *type = header->type_name;
  g_strlcpy(type, spelling, MIN(strcspn(spelling, "'\"") + 1, sizeof header->type_name));
  g_strcanon(type, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "<>|=[]", '?');
  const char *code = type + strspn(type, "<>|=");
  header->other = name_kind(*code);
  if (g_strv_contains(known, code))
    array_set_numbers(header, (Stored){code[0], (guint8)(code[1] - '0'), *type == '>' && code[1] != '1'});
  else if (*code == 'S' || *code == 'U')
    take_strings(code, *type == '>', header);
}

static gboolean parse_type(const char *value, ArrayHeader *header) {
  if (*value == '[') {
    header->other = "structured values";
    return TRUE;
  }
  if (*value != '\'' && *value != '"')
    return FALSE;
  npy_describe_type(value + 1, header);
  return TRUE;
}

static gboolean parse_shape(const char *value, ArrayHeader *header) {
  if (*value != '(')
    return FALSE;
  for (value = skip_spaces(value + 1); g_ascii_isdigit(*value);) {
    char *end = NULL;
    if (!array_add_axis(header, g_ascii_strtoull(value, &end, 10)))
      return FALSE;
    value = end + strspn(end, "L, ");
  }
  return *value == ')';
}

static gboolean parse_header(const Source *source, const char *dict, ArrayHeader *header, GError **error) {
  const char *type = find_value(dict, "descr");
  if (!parse_type(type, header))
    return refuse(source, error, "its .npy header is damaged: it names no type");
  /* A structured array may have a field that is named as a key is. */
  if (*type == '[' && strchr(type, ']'))
    dict = strrchr(type, ']');
  const char *order = find_value(dict, "fortran_order");
  header->fortran_order = g_str_has_prefix(order, "True");
  if (!header->fortran_order && !g_str_has_prefix(order, "False"))
    return refuse(source, error, "its .npy header is damaged: it gives no order");
  if (!parse_shape(find_value(dict, "shape"), header))
    return refuse(source, error, "its .npy header is damaged: it gives no shape");
  return TRUE;
}

static gsize count_length_bytes(const guint8 *start) {
  return start[VERSION_AT] == 1 ? 2 : 4;
}

guint64 npy_measure_header(const guint8 start[NPY_START_BYTES]) {
  return NPY_START_BYTES + MIN(little_endian_at(start + LENGTH_AT, count_length_bytes(start)), MAX_HEADER_BYTES);
}

gboolean npy_read_header(Source *source, ArrayHeader *header, GCancellable *cancellable, GError **error) {
  guint8 start[NPY_START_BYTES] = {0};
  if (!source_reach(source, sizeof start, cancellable, error) || !source_read(source, 0, sizeof start, start, error))
    return FALSE;
  if (memcmp(start, MAGIC, VERSION_AT) != 0)
    return refuse(source, error, "is not a .npy file: it does not start as np.save starts one");
  guint version = start[VERSION_AT];
  if (version < 1 || version > 3)
    return refuse(source, error, "has .npy version %u; only 1 to 3 are known", version);
  gsize length_bytes = count_length_bytes(start);
  guint64 length = little_endian_at(start + LENGTH_AT, length_bytes);
  if (length > MAX_HEADER_BYTES)
    return refuse(source, error, "its .npy header claims %s, above the limit of %s", size_text(length).text,
                  size_text(MAX_HEADER_BYTES).text);
  g_autofree char *dict = g_malloc0(length + 1);
  *header = (ArrayHeader){.offset = LENGTH_AT + length_bytes + length};
  return source_reach(source, header->offset, cancellable, error) &&
         source_read(source, LENGTH_AT + length_bytes, length, dict, error) &&
         parse_header(source, dict, header, error);
}
