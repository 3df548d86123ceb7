#include "gallery/text/row-numbers.h"

#include "gallery/text/lines.h"

#include <math.h>
#include <string.h>

struct RowNumbers {
  Reading reading;
  guint64 rows;  /* of the gallery */
  guint64 count; /* read so far */
  Lines *lines;  /* NULL for an array */
  gboolean is_past_header;
  Layout array;
};

RowNumbers *row_numbers_open(const char *path, guint64 rows, GCancellable *cancellable, GError **error) {
  static const ReadOptions defaults = {0};
  Reading reading = {.options = &defaults, .cancellable = cancellable};
  if (!reading_open(&reading, path, ROLE_LIST, error))
    return NULL;
  g_autoptr(RowNumbers) numbers = g_new(RowNumbers, 1);
  *numbers = (RowNumbers){.reading = reading, .rows = rows};
  char start[START_BYTES + 1];
  if (reading_fetch_start(&numbers->reading, start, error) < 0)
    return NULL;
  if (!reading_is_array(&reading, start))
    numbers->lines = lines_new(&numbers->reading);
  else if (!npy_find_integers(&numbers->reading, &numbers->array, error))
    return NULL;
  return g_steal_pointer(&numbers);
}

void row_numbers_free(RowNumbers *numbers) {
  g_clear_pointer(&numbers->lines, lines_free);
  source_unref(numbers->reading.source);
  g_free(numbers);
}

const char *row_numbers_get_name(const RowNumbers *numbers) {
  return source_get_name(numbers->reading.source);
}

/* A double holds every row number exactly, since no gallery has 2^53 rows. */
static gboolean take_row(RowNumbers *numbers, double number, guint64 *row, GError **error) {
  numbers->count++;
  if (number < 0 || number >= (double)numbers->rows)
    return refuse(numbers->reading.source, error,
                  "update %s names row %.0f, but the gallery has %s rows, numbered from 0",
                  count_text(numbers->count).text, number, count_text(numbers->rows).text);
  *row = (guint64)number;
  return TRUE;
}

/* np.savetxt writes 1 as 1.000000000000000000e+00, and R writes 100000 as 1e+05. */
static gboolean parse_whole_number(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  return text[strspn(text, "0123456789.eE+-")] == '\0' && *end == '\0' && *number == floor(*number);
}

static gssize read_text(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  gsize count = 0;
  for (Line line; count < most && lines_next(numbers->lines, &line);) {
    g_autofree char *text = g_strstrip(g_strndup(line.text, line.length));
    if (text[0] == '\0' || text[0] == '#')
      continue;
    /* A damaged number cannot pass for a header unnoticed, since the rows would be fewer than their records. */
    gboolean is_header = !numbers->is_past_header && !g_ascii_isdigit(text[0]) && !strchr("+-.", text[0]);
    numbers->is_past_header = TRUE;
    if (is_header)
      continue;
    double number = 0;
    if (!parse_whole_number(text, &number)) {
      source_blame(numbers->reading.source, error,
                   "line %" G_GUINT64_FORMAT ": '%s' is not a row number; write one whole number a line", line.number,
                   excerpt(text, -1).text);
      return -1;
    }
    if (!take_row(numbers, number, &into[count++], error))
      return -1;
  }
  return lines_check(numbers->lines, error) ? (gssize)count : -1;
}

static double integer_at(const guint8 *bytes, Stored stored) {
  gboolean is_negative = stored.kind == 'i' && bytes[stored.big_endian ? 0 : stored.bytes - 1] >= 0x80;
  guint64 value = is_negative ? G_MAXUINT64 : 0;
  for (guint i = 0; i < stored.bytes; i++)
    value = value << 8 | bytes[stored.big_endian ? i : stored.bytes - 1 - i];
  return is_negative ? (double)(gint64)value : (double)value;
}

static gssize read_array(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  const Layout *array = &numbers->array;
  gsize count = MIN(most, array->records - numbers->count), size = array->stored.bytes;
  g_autofree guint8 *bytes = g_malloc(most * size);
  if (!reading_fetch(&numbers->reading, array->offset + numbers->count * size, count * size, bytes, error))
    return -1;
  for (gsize i = 0; i < count; i++)
    if (!take_row(numbers, integer_at(bytes + i * size, array->stored), &into[i], error))
      return -1;
  return (gssize)count;
}

gssize row_numbers_read(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  return numbers->lines ? read_text(numbers, into, most, error) : read_array(numbers, into, most, error);
}
