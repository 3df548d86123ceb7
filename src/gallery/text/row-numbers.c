#include "gallery/text/row-numbers.h"

#include "gallery/binary/integer-list.h"
#include "gallery/text/cell.h"
#include "gallery/text/lines.h"

#include <string.h>

struct RowNumbers {
  Reading reading;
  RowList list;
  guint64 count; /* read so far */
  Lines *lines;  /* NULL for an array */
  gboolean is_past_header, are_flags;
  Layout array;
};

RowNumbers *row_numbers_open(const char *path, RowList list, GCancellable *cancellable, GError **error) {
  static const ReadOptions defaults = {0};
  Reading reading = {.options = &defaults, .cancellable = cancellable};
  if (!reading_open(&reading, path, ROLE_LIST, error))
    return NULL;
  g_autoptr(RowNumbers) numbers = g_new(RowNumbers, 1);
  *numbers = (RowNumbers){.reading = reading, .list = list};
  char start[START_BYTES + 1];
  if (reading_fetch_start(&numbers->reading, start, error) < 0)
    return NULL;
  gboolean is_array = reading_is_array(&reading, start);
  if (!is_array)
    numbers->lines = lines_new(&numbers->reading);
  else if (!array_find_integers(&numbers->reading, &numbers->array, error))
    return NULL;
  numbers->are_flags = is_array && numbers->array.stored.kind == 'b';
  if (numbers->are_flags && !list.takes_flags) {
    source_blame(reading.source, error, "is not a list of row numbers; save np.flatnonzero of its bools");
    return NULL;
  }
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

gboolean row_numbers_are_flags(const RowNumbers *numbers) {
  return numbers->are_flags;
}

/* A double holds every row number exactly, since no gallery has 2^53 rows. */
static gboolean take_row(RowNumbers *numbers, double number, guint64 *row, GError **error) {
  numbers->count++;
  if (number < 0 || (number >= (double)numbers->list.rows && !numbers->are_flags))
    return refuse(numbers->reading.source, error, "%s %s names row %.0f, but the gallery has %s rows, numbered from 0",
                  numbers->list.noun, count_text(numbers->count).text, number, count_text(numbers->list.rows).text);
  *row = (guint64)number;
  return TRUE;
}

static gboolean parse_entry(const RowNumbers *numbers, const char *text, gboolean is_flag, guint64 line, double *number,
                            GError **error) {
  const Reading *reading = &numbers->reading;
  if (is_flag && !numbers->are_flags)
    return refuse_line(reading, line, error,
                       "'%s' is a flag, but a number stands above it; from pandas, save with header=False", text);
  if (is_flag) {
    *number = g_ascii_tolower(*text) == 't';
    return TRUE;
  }
  gboolean is_number = cell_parse_whole_number(text, number);
  if (!is_number && strpbrk(text, ",;\t "))
    return refuse_line(reading, line, error,
                       "'%s' is not a row number, but several cells; save one column, from pandas with index=False and "
                       "header=False, or from R with row.names=FALSE",
                       excerpt(text, -1).text);
  if (numbers->are_flags)
    return refuse_line(reading, line, error, "'%s' is not true or false, as the lines above it are",
                       excerpt(text, -1).text);
  if (!is_number)
    return refuse_line(reading, line, error, "'%s' is not a row number; write one whole number a line",
                       excerpt(text, -1).text);
  if (cell_is_rounded(text, *number))
    return refuse_line(reading, line, error, "'%s' has been rounded; write row numbers with all their digits",
                       excerpt(text, -1).text);
  return TRUE;
}

/* Without the empty cells that a spreadsheet pads a row with, and without CSV's quotes. */
static char *dup_entry(const Line *line) {
  char *text = g_strstrip(g_strndup(line->text, line->length));
  gsize length = strlen(text);
  while (length > 0 && strchr(",;", text[length - 1]))
    text[--length] = '\0';
  if (length > 2 && text[0] == '"' && text[length - 1] == '"')
    text[0] = text[length - 1] = ' ';
  return g_strstrip(text);
}

static gssize read_text(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  gsize count = 0;
  for (Line line; count < most && lines_next(numbers->lines, &line);) {
    g_autofree char *text = dup_entry(&line);
    if (text[0] == '\0' || text[0] == '#')
      continue;
    gboolean is_flag = numbers->list.takes_flags && cell_is_truth(text);
    gboolean is_word = numbers->list.is_counted ? !strchr(G_CSET_DIGITS "+-.", text[0]) : !strpbrk(text, G_CSET_DIGITS);
    gboolean is_header = !numbers->is_past_header && !is_flag && is_word && !cell_is_missing_mark(text);
    numbers->is_past_header = TRUE;
    if (is_header)
      continue;
    double number = 0;
    numbers->are_flags |= is_flag && numbers->count == 0;
    if (!parse_entry(numbers, text, is_flag, line.number, &number, error) ||
        !take_row(numbers, number, &into[count++], error))
      return -1;
  }
  if (!lines_check(numbers->lines, error))
    return -1;
  /* That line may well be an id, which was meant to name a record. */
  if (numbers->is_past_header && numbers->count == 0 && !numbers->list.is_counted) {
    source_blame(numbers->reading.source, error,
                 "has one line, which is not a row number; write one whole number a line, or for none an empty file");
    return -1;
  }
  return (gssize)count;
}

static gssize read_array(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  const Layout *array = &numbers->array;
  gsize count = MIN(most, array->records - numbers->count);
  gint64 *values = (gint64 *)into;
  if (!integer_list_read(&numbers->reading, array, numbers->count, count, values, error))
    return -1;
  for (gsize i = 0; i < count; i++)
    if (!take_row(numbers, array->stored.kind == 'i' ? (double)values[i] : (double)into[i], &into[i], error))
      return -1;
  return (gssize)count;
}

gssize row_numbers_read(RowNumbers *numbers, guint64 *into, gsize most, GError **error) {
  return numbers->lines ? read_text(numbers, into, most, error) : read_array(numbers, into, most, error);
}
