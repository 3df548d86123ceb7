/* Number tables: a vector a line. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"
#include "gallery/text/range.h"

#include <math.h>
#include <string.h>

/* How one decimal mark has been used so far. */
typedef struct {
  guint64 line;
  Excerpt example;
  gboolean is_decimal; /* in some number that could not be in thousands */
} Mark;

typedef struct {
  gboolean *is_value; /* by column */
  guint values;
  gboolean as_bytes;    /* a table of bits is kept in bytes, and any other in doubles */
  gboolean may_be_ids;  /* the first column, which is kept both as ids and as values */
  gboolean must_be_ids; /* it has held what no value can */
  Range first, rest;    /* of that column, and of the others */
  Mark point, comma;
  gboolean has_unmarked;
  double sum;         /* of the last value of each row */
  guint64 total_line; /* the last line, if it is the total of the others */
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

static gboolean check_marks(const DelimitedText *delimited, const Table *table, GError **error) {
  const Mark *point = &table->point, *comma = &table->comma, *only = comma->line ? comma : point;
  const char *prefix = reading_get_prefix(delimited->reading);
  char given = delimited->reading->options->decimal_mark;
  if (point->line && comma->line)
    return refuse_line(delimited->reading, comma->line, error,
                       "'%s' has a comma, but '%s' on line %" G_GUINT64_FORMAT
                       " has a point; use one decimal mark, and none between thousands",
                       comma->example.text, point->example.text, point->line);
  if (only->line == 0 || only->is_decimal || given == (only == comma ? ',' : '.'))
    return TRUE;
  /* Semicolons go with decimal commas, and other separators with points. Spreadsheets also write tabs. */
  gboolean is_usual = (only == comma) == (delimited->separator == ';');
  gboolean may_be_grouped = table->has_unmarked && (delimited->separator == ';' || delimited->separator == '\t');
  if (is_usual && !may_be_grouped && !given)
    return TRUE;
  return ask(delimited->reading->source, error,
             "line %" G_GUINT64_FORMAT ": the mark in '%s' could be for decimals or thousands; give %sdecimal-mark %s, "
             "or save the numbers with no mark between thousands",
             only->line, only->example.text, prefix, only == comma ? "comma" : "point");
}

static gboolean refuse_value(const DelimitedText *delimited, const Row *row, guint column, const char *why,
                             GError **error) {
  const char *cell = row_cell(row, column), *prefix = reading_get_prefix(delimited->reading);
  if (!*cell)
    return refuse_line(delimited->reading, row->line, error, "has no value in %s; every row needs all its numbers",
                       delimited_describe(delimited, column).text);
  gboolean may_be_header = !delimited->header && row->line == delimited->first_line;
  return refuse_line(delimited->reading, row->line, error, "'%s' in %s %s, or give %s%s", excerpt(cell, -1).text,
                     delimited_describe(delimited, column).text, why, prefix,
                     may_be_header && column > 0 ? "header yes if the line names the columns"
                                                 : "id-column if it is an id");
}

static gboolean store(const DelimitedText *delimited, const Row *row, guint column, Table *table, guint8 **into,
                      GError **error) {
  const char *cell = row_cell(row, column);
  double value = 0;
  if (!cell_parse_number(cell, &value))
    return refuse_value(delimited, row, column, "is not a plain number; write it like -1234.5", error);
  const char *fault = range_find_fault(&table->rest, table->as_bytes, cell, value);
  gboolean may_be_id = table->may_be_ids && column == 0;
  if (fault && (!may_be_id || value != floor(value)))
    return refuse_value(delimited, row, column, fault, error);
  if (fault) {
    table->must_be_ids = TRUE;
    value = 0;
  }
  if (!may_be_id || value != floor(value))
    note_mark(table, cell, row->line);
  range_note(may_be_id ? &table->first : &table->rest, cell, value);
  if (table->as_bytes)
    *(*into)++ = (guint8)(int)value;
  else
    *into = mempcpy(*into, &value, sizeof value);
  return TRUE;
}

static void note_total(const DelimitedText *delimited, const Row *row, double last_value, Table *table) {
  const char *id = row_cell(row, delimited->id_column);
  gboolean is_named = g_ascii_strncasecmp(id, "total", 5) == 0 || g_ascii_strcasecmp(id, "sum") == 0 ||
                      g_ascii_strcasecmp(id, "grand total") == 0;
  gboolean is_sum = row->line > delimited->first_line && fabs(last_value - table->sum) <= fabs(table->sum) / 100;
  table->total_line = is_named && is_sum ? row->line : 0;
  table->sum += last_value;
}

static gboolean decode_vector(const DelimitedText *delimited, const Row *row, guint8 *record, gpointer data,
                              GError **error) {
  Table *table = data;
  for (guint column = 0; column < delimited->width; column++) {
    if (table->is_value[column] && !store(delimited, row, column, table, &record, error))
      return FALSE;
    if (delimited->columns[column].filled == 0 && column != delimited->id_column &&
        cell_parse_number(row_cell(row, column), NULL))
      return refuse_line(delimited->reading, row->line, error, "has a number in %s, which other rows leave empty",
                         delimited_describe(delimited, column).text);
  }
  double last_value = record[-1];
  if (!table->as_bytes)
    memcpy(&last_value, record - sizeof last_value, sizeof last_value);
  note_total(delimited, row, last_value, table);
  return TRUE;
}

/* Whether a first column of whole numbers, in a table that has no other ids, could be ids. */
static gboolean could_be_ids(const DelimitedText *delimited, const Table *table) {
  const Column *first = &delimited->columns[0];
  if (table->values < 2 || !table->is_value[0] || first->wholes < delimited->sample->len ||
      !delimited_is_distinct(delimited, 0))
    return FALSE;
  gboolean has_measures = FALSE, has_only_bits = TRUE;
  for (guint column = 1; column < delimited->width; column++) {
    const Column *counts = &delimited->columns[column];
    has_measures |= table->is_value[column] && column_holds_measures(counts);
    has_only_bits &= !table->is_value[column] || counts->bits == counts->filled;
  }
  gboolean stands_out = delimited_names_form_series(delimited, 1);
  if (has_only_bits && first->bits == first->filled && !stands_out)
    return FALSE;
  if (delimited->header)
    return !delimited_names_form_series(delimited, 0);
  return has_measures || has_only_bits || delimited_counts_up(delimited, 0);
}

/* Whether a column is the only one of whole numbers, and follows the index that pandas adds to any frame. */
static gboolean could_be_ids_after_index(const DelimitedText *delimited, const Table *table, guint column) {
  if (column != 1 || delimited->id_column != 0 || !delimited->header || *delimited_get_name(delimited, 0) ||
      table->values < 2 || delimited->sample->len < 3 || delimited->columns[1].integers < delimited->sample->len ||
      !delimited_counts_up(delimited, 0))
    return FALSE;
  for (guint other = 2; other < delimited->width; other++)
    if (table->is_value[other] && !column_holds_measures(&delimited->columns[other]))
      return FALSE;
  return table->is_value[1] && delimited_is_distinct(delimited, 1) && !delimited_names_form_series(delimited, 1);
}

/* The doubts about a column that the partner's width cannot settle. */
static gboolean check_column(const DelimitedText *delimited, const Table *table, guint column, GError **error) {
  const char *prefix = reading_get_prefix(delimited->reading);
  if (delimited->reading->options->id_column || delimited->width == 1)
    return TRUE;
  if (column == delimited->id_column && !delimited->header && column > 0 && column + 1 < delimited->width)
    return ask(delimited->reading->source, error, "%s is text among numbers; give %sid-column %u if it holds the ids",
               delimited_describe(delimited, column).text, prefix, column + 1);
  if (could_be_ids_after_index(delimited, table, column))
    return ask(
        delimited->reading->source, error,
        "%s holds whole numbers that could be ids or values; give %sid-column 2, or %sid-column 1 if they are values",
        delimited_describe(delimited, column).text, prefix, prefix);
  const Column *counts = &delimited->columns[column];
  gboolean has_vague_name = cell_rank_as_id_name(delimited_get_name(delimited, column)) == ID_NAME_VAGUE;
  gboolean is_left_open = column == 0 && table->may_be_ids;
  if (table->is_value[column] && delimited->id_column == NO_COLUMN && has_vague_name && !is_left_open &&
      counts->wholes == delimited->sample->len && counts->bits < counts->wholes)
    return ask(delimited->reading->source, error,
               "%s holds whole numbers that could be ids or values; give %sid-column %u or %sid-column none",
               delimited_describe(delimited, column).text, prefix, column + 1, prefix);
  return TRUE;
}

static gboolean choose_values(DelimitedText *delimited, Table *table, GError **error) {
  Reading *reading = delimited->reading;
  guint left_out = NO_COLUMN;
  for (guint column = 0; column < delimited->width; column++) {
    const Column *counts = &delimited->columns[column];
    table->is_value[column] =
        column != delimited->id_column && column_holds_numbers(counts) && !delimited_is_label(delimited, column);
    table->values += table->is_value[column];
    gboolean is_missed = counts->filled > 0 || *delimited_get_name(delimited, column);
    if (!table->is_value[column] && column != delimited->id_column && is_missed && left_out == NO_COLUMN)
      left_out = column;
  }
  if (table->values == 0)
    return refuse_line(reading, delimited->first_line, error, "no column holds the numbers of a vector");
  /* A name that was meant for another file's header says nothing of this one. */
  const char *given = reading->options->id_column;
  gboolean is_told = given && (delimited->id_column != NO_COLUMN || g_ascii_strcasecmp(given, "none") == 0);
  table->may_be_ids =
      !is_told && !delimited_is_label(delimited, delimited->id_column) && could_be_ids(delimited, table);
  for (guint column = 0; column < delimited->width; column++)
    if (!check_column(delimited, table, column, error))
      return FALSE;
  if (left_out != NO_COLUMN)
    reading_warn(reading, "%s is left out of the vectors", delimited_describe(delimited, left_out).text);
  if (table->may_be_ids && delimited->id_column == NO_COLUMN)
    delimited->id_column = 0;
  return TRUE;
}

static GStrv dup_value_names(const DelimitedText *delimited, const Table *table) {
  GStrv names = g_new0(char *, table->values + 1), next = names;
  for (guint column = 0; column < delimited->width; column++)
    if (table->is_value[column])
      *next++ = g_ascii_strdown(delimited_get_name(delimited, column), -1);
  return names;
}

static void describe_rows(const DelimitedText *delimited, const Table *table, GalleryFile *file) {
  Range first = table->first, rest = table->rest;
  Range all = {.least = MIN(first.least, rest.least),
               .most = MAX(first.most, rest.most),
               .has_fractions = first.has_fractions || rest.has_fractions,
               .needs_double = first.needs_double || rest.needs_double};
  file->layout.values = table->values;
  file->layout.stored = stored_of(ELEMENT_FLOAT64);
  if (table->as_bytes)
    file->layout.stored = stored_of(rest.least < 0 ? ELEMENT_INT8 : ELEMENT_UINT8);
  file->traits[0].fits_single = !table->as_bytes && range_fits_single(all, table->values);
  file->traits[1].fits_single = !table->as_bytes && range_fits_single(rest, table->values - 1);
  file->value_names = delimited->header && delimited->width > 0 ? dup_value_names(delimited, table) : NULL;
  file->layout.skipped = table->must_be_ids;
  file->ids_are_first = table->may_be_ids && delimited->id_column == 0;
  if (table->may_be_ids && !table->must_be_ids && !first.has_fractions) {
    file->variants = VARIANT_IDS;
    file->first_column = g_strdup(delimited_describe(delimited, 0).text);
  }
}

static gboolean decode_table(DelimitedText *delimited, Table *table, Decoded *decoded, GError **error) {
  Reading *reading = delimited->reading;
  if (!delimited_choose_ids(delimited, NO_COLUMN, error) || !choose_values(delimited, table, error))
    return FALSE;
  if (!table->as_bytes && table->values > MAX_RECORD_BYTES / sizeof(float))
    return refuse_line(reading, delimited->first_line, error, "a row of %s values is above the limit of %s",
                       count_text(table->values).text, count_text(MAX_RECORD_BYTES / sizeof(float)).text);
  gsize row_bytes = table->values * (table->as_bytes ? 1 : sizeof(double));
  if (!delimited_decode(delimited, row_bytes, decode_vector, table, decoded, error) ||
      !check_marks(delimited, table, error))
    return FALSE;
  if (table->total_line)
    return refuse_line(reading, table->total_line, error,
                       "is the total of the lines above; delete it, or rename it if it is a record");
  if (table->must_be_ids && table->first.has_fractions)
    return refuse_line(reading, delimited->first_line, error,
                       "%s holds both fractions and huge whole numbers; give %sid-column 1",
                       delimited_describe(delimited, 0).text, reading_get_prefix(reading));
  return TRUE;
}

gboolean delimited_read_table(DelimitedText *delimited, GalleryFile *file, GError **error) {
  Reading *reading = delimited->reading;
  g_auto(Decoded) decoded = {reading};
  g_autofree gboolean *is_value = g_new0(gboolean, delimited->width + 1);
  gboolean as_bits = reading->content == CONTENT_BITS;
  Table table = {.is_value = is_value, .as_bytes = as_bits && !gallery_file_has_type(file, TYPE_BOOL)};
  if (delimited->width > 0 && !decode_table(delimited, &table, &decoded, error))
    return FALSE;
  file->format = "table";
  file->is_table = TRUE;
  decoded_take_rows(&decoded, shape_of(table.as_bytes ? ELEMENT_UINT8 : ELEMENT_FLOAT64, table.values), file);
  describe_rows(delimited, &table, file);
  return reading_interpret(reading, file, as_bits, error);
}

gboolean table_read(Reading *reading, GalleryFile *file, GError **error) {
  g_auto(DelimitedText) delimited = {0};
  gboolean has_lists = FALSE;
  if (!delimited_open_or_read_lists(&delimited, reading, file, &has_lists, error))
    return FALSE;
  return has_lists || delimited_read_table(&delimited, file, error);
}
