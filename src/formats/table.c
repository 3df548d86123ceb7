/* Number tables: a vector a line. */
#include "formats/cell.h"
#include "formats/sheet.h"

#include <math.h>
#include <string.h>

#define LEAST_ROWS_TO_JUDGE 3

/* How one decimal mark has been used so far. */
typedef struct {
  guint64 line;
  Excerpt example;
  gboolean is_decimal; /* in some number that could not be in thousands */
} Mark;

typedef struct {
  gboolean *is_value; /* by column */
  guint dimension;
  gboolean as_bytes;
  Mark point, comma;
  gboolean has_unmarked;
  guint64 rounded_line, total_line;
} Table;

/* "1,234", but not "0,234" or "1,23". */
static gboolean could_be_thousands(const char *cell, const char *mark) {
  const char *digits = cell + (*cell == '-');
  return mark > digits && mark - digits <= 3 && *digits != '0' && cell_count_integer(mark + 1) == 3;
}

static void note_mark(Table *table, const char *cell, guint64 line) {
  const char *found = strpbrk(cell, ".,");
  table->has_unmarked |= !found;
  if (!found)
    return;
  Mark *mark = *found == '.' ? &table->point : &table->comma;
  if (mark->line == 0)
    *mark = (Mark){line, excerpt(cell, -1)};
  mark->is_decimal = mark->is_decimal || !could_be_thousands(cell, found);
}

static gboolean refuse_value(const Sheet *sheet, const Row *row, guint column, GError **error) {
  const char *cell = row_cell(row, column);
  if (!*cell)
    return refuse_line(sheet->reading, row->line, error, "has no value in %s; every row needs all its numbers",
                       sheet_describe(sheet, column).text);
  return refuse_line(sheet->reading, row->line, error,
                     "'%s' in %s is not a plain number; write it like -1234.5, or give --id-column if it is an id",
                     excerpt(cell, -1).text, sheet_describe(sheet, column).text);
}

static gboolean store(const Sheet *sheet, const Row *row, guint column, Table *table, guint8 **into, GError **error) {
  const char *cell = row_cell(row, column);
  double value = 0;
  if (!cell_parse_number(cell, &value))
    return refuse_value(sheet, row, column, error);
  note_mark(table, cell, row->line);
  if (table->as_bytes) {
    if (!(value >= 0 && value <= G_MAXUINT8 && value == floor(value)))
      return refuse_line(sheet->reading, row->line, error,
                         "'%s' is neither a bit nor a byte, so the table holds vectors; use --metric l2, dot or cosine",
                         excerpt(cell, -1).text);
    *(*into)++ = (guint8)value;
    return TRUE;
  }
  float single = (float)value;
  /* Any decimal fraction is rounded, but a whole number is expected to stay. */
  if (single != value && value == floor(value) && table->rounded_line == 0)
    table->rounded_line = row->line;
  *into = mempcpy(*into, &single, sizeof single);
  return TRUE;
}

static gboolean decode_vector(const Sheet *sheet, const Row *row, guint8 *record, gpointer data, GError **error) {
  Table *table = data;
  for (guint column = 0; column < sheet->width; column++) {
    if (table->is_value[column] && !store(sheet, row, column, table, &record, error))
      return FALSE;
    if (sheet->columns[column].filled == 0 && column != sheet->id_column &&
        cell_parse_number(row_cell(row, column), NULL))
      return refuse_line(sheet->reading, row->line, error, "has a number in %s, which other rows leave empty",
                         sheet_describe(sheet, column).text);
  }
  const char *id = row_cell(row, sheet->id_column);
  table->total_line = g_ascii_strncasecmp(id, "total", 5) == 0 || g_ascii_strcasecmp(id, "sum") == 0 ? row->line : 0;
  return TRUE;
}

static gboolean check_marks(const Sheet *sheet, const Table *table, GError **error) {
  const Mark *point = &table->point, *comma = &table->comma, *only = comma->line ? comma : point;
  if (point->line && comma->line)
    return refuse_line(sheet->reading, comma->line, error,
                       "'%s' has a comma, but '%s' on line %" G_GUINT64_FORMAT
                       " has a point; use one decimal mark, and none between thousands",
                       comma->example.text, point->example.text, point->line);
  if (comma->line && !comma->is_decimal && sheet->separator != ';')
    return refuse_line(sheet->reading, comma->line, error,
                       "the comma in '%s' could mark decimals or thousands; write decimal points, and no mark between "
                       "thousands",
                       comma->example.text);
  gboolean is_doubtful =
      sheet->separator == '\t' || (sheet->separator == ';' && (table->has_unmarked || only == point));
  if (only->line && !only->is_decimal && is_doubtful)
    reading_warn(sheet->reading, "line %" G_GUINT64_FORMAT ": '%s' is read as a decimal fraction, not as thousands",
                 only->line, only->example.text);
  return TRUE;
}

/* Whole numbers that count up by one, or that rise beside fractions. */
static gboolean resembles_ids(const Sheet *sheet) {
  const Column *first = &sheet->columns[0], *second = &sheet->columns[1];
  guint rows = sheet->typical->len, rises = 0, steps = 0;
  if (rows < LEAST_ROWS_TO_JUDGE || first->integers < rows)
    return FALSE;
  for (guint i = 1; i < rows; i++) {
    double step = g_ascii_strtod(row_cell(sheet->typical->pdata[i], 0), NULL) -
                  g_ascii_strtod(row_cell(sheet->typical->pdata[i - 1], 0), NULL);
    rises += step > 0;
    steps += step == 1;
  }
  return steps == rows - 1 || second->integers == 0 || (rises == rows - 1 && second->integers * 2 < second->filled);
}

static gboolean choose_values(Sheet *sheet, Table *table, GError **error) {
  Reading *reading = sheet->reading;
  guint left_out = NO_COLUMN;
  for (guint column = 0; column < sheet->width; column++) {
    const Column *counts = &sheet->columns[column];
    gboolean is_named_id = sheet->header && !reading->options->id_column &&
                           (column == 0 || *sheet_get_name(sheet, column)) &&
                           cell_rank_as_id_name(sheet_get_name(sheet, column)) > 0;
    table->is_value[column] = column != sheet->id_column && column_holds_numbers(counts) && !is_named_id;
    table->dimension += table->is_value[column];
    gboolean is_missed = counts->filled > 0 || *sheet_get_name(sheet, column);
    if (!table->is_value[column] && column != sheet->id_column && is_missed && left_out == NO_COLUMN)
      left_out = column;
  }
  if (table->dimension == 0)
    return refuse_line(reading, sheet->first_line, error, "no column holds the numbers of a vector");
  if (left_out != NO_COLUMN)
    reading_warn(reading, "%s is left out of the vectors, which have %u values", sheet_describe(sheet, left_out).text,
                 table->dimension);
  if (reading->options->id_column)
    return TRUE;
  if (sheet->id_column != NO_COLUMN && sheet->id_column > 0 && !sheet->header)
    reading_warn(reading, "%s is text, and is read as the ids", sheet_describe(sheet, sheet->id_column).text);
  if (sheet->id_column == NO_COLUMN && table->dimension > 1 && !table->as_bytes && resembles_ids(sheet))
    reading_warn(reading, "%s could be ids, but is read as values; settle it with --id-column 1 or --id-column none",
                 sheet_describe(sheet, 0).text);
  return TRUE;
}

static GStrv dup_value_names(const Sheet *sheet, const Table *table) {
  GStrv names = g_new0(char *, table->dimension + 1), next = names;
  for (guint column = 0; column < sheet->width; column++)
    if (table->is_value[column])
      *next++ = g_ascii_strdown(sheet_get_name(sheet, column), -1);
  return names;
}

/* Zeros and ones alone are a bit a value; anything larger is packed bytes. */
static gboolean take_bits(Decoded *decoded, guint dimension, Part *part, GError **error) {
  guint8 all = 0;
  for (gsize i = 0; i < decoded->rows.length; i++)
    all |= decoded->rows.bytes[i];
  decoded_take_rows(decoded, shape_of(ELEMENT_BITS, 8 * dimension), part);
  part->layout.stored.kind = all > 1 ? 'u' : 'b';
  part->order = all > 1 ? ORDER_BYTES : ORDER_BOOLS;
  return layout_choose_shape(&part->layout, TRUE, error);
}

gboolean sheet_read_table(Sheet *sheet, Part *part, GError **error) {
  Reading *reading = sheet->reading;
  g_auto(Decoded) decoded = {reading};
  g_autofree gboolean *is_value = g_new0(gboolean, sheet->width + 1);
  Table table = {is_value, .as_bytes = reading->options->content == CONTENT_BITS};
  gsize value_bytes = table.as_bytes ? 1 : sizeof(float);
  if (sheet->width > 0 && !(sheet_choose_ids(sheet, NO_COLUMN, error) && choose_values(sheet, &table, error)))
    return FALSE;
  if (!table.as_bytes && table.dimension > MOST_RECORD_BYTES / value_bytes)
    return refuse_line(reading, sheet->first_line, error, "a row of %s values is above the limit of %s",
                       count_text(table.dimension).text, count_text(MOST_RECORD_BYTES / value_bytes).text);
  if (sheet->width > 0 &&
      !(sheet_decode(sheet, table.dimension * value_bytes, decode_vector, &table, &decoded, error) &&
        check_marks(sheet, &table, error)))
    return FALSE;
  if (table.rounded_line)
    reading_warn(reading, "line %" G_GUINT64_FORMAT ": a large number is rounded to float32", table.rounded_line);
  if (table.total_line)
    reading_warn(reading, "line %" G_GUINT64_FORMAT " looks like a row of totals, but is read as a record",
                 table.total_line);
  part->format = "table";
  part->value_names = sheet->header ? dup_value_names(sheet, &table) : NULL;
  if (table.as_bytes)
    return take_bits(&decoded, table.dimension, part, error);
  decoded_take_rows(&decoded, shape_of(ELEMENT_FLOAT32, table.dimension), part);
  return TRUE;
}

gboolean table_read(Reading *reading, Part *part, GError **error) {
  g_auto(Sheet) sheet = {0};
  return sheet_open(&sheet, reading, error) && sheet_read_table(&sheet, part, error);
}
