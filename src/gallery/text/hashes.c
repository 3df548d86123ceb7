/* Hash lists: a hash a line, in hex or as a 64-bit decimal number, alone or in a column. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"
#include "gallery/text/hex-rows.h"

#include <string.h>

/* Shorter hex could be a word or a code, which longer hex in another column outranks. */
#define MIN_RIVAL_DIGITS 8
/* Too long for a measurement. */
#define LONG_INTEGER_DIGITS 10

typedef struct {
  guint column;
  HexRows rows;
} Hashes;

/* How well a column would do, where 0 rules it out. */
typedef int (*RankFunc)(const Column *column);

static int rank_as_hex(const Column *column) {
  gboolean has_one_width = column->hex * 2 > column->filled && column->least_digits == column->most_digits;
  gboolean is_long = column->hashes > 0 || column->most_digits >= MIN_RIVAL_DIGITS;
  if (column_holds_hex(column))
    return is_long ? 4 : 2;
  if (has_one_width && column->most_digits > 1)
    return is_long ? 3 : 1;
  return 0;
}

static int rank_as_decimal(const Column *column) {
  if (column->integers * 2 <= column->filled)
    return 0;
  /* A column of negative numbers alone has no hex to measure. */
  return column->most_digits >= LONG_INTEGER_DIGITS || column->hex == 0 ? 2 : 1;
}

static gboolean choose_column(DelimitedText *delimited, RankFunc rank_column, guint *chosen, GError **error) {
  if (!delimited_find_column(delimited, "column", delimited->reading->options->column, chosen, error))
    return FALSE;
  g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(guint));
  int best_rank = 1;
  for (guint column = 0; *chosen == NO_COLUMN && column < delimited->width; column++) {
    const Column *counts = &delimited->columns[column];
    int rank = rank_column(counts);
    /* A column that is named as ids is the last resort, and one that is named as a hash is always a rival. */
    if (rank > 0 && delimited_is_label(delimited, column))
      rank = 1;
    else if (rank_column == rank_as_hex && counts->filled > 0 &&
             cell_is_hash_name(delimited_get_name(delimited, column)))
      rank = 5;
    else if (rank > 0)
      rank++;
    if (rank > best_rank)
      g_array_set_size(best, 0);
    if (rank >= best_rank)
      g_array_append_val(best, column);
    best_rank = MAX(best_rank, rank);
  }
  if (best->len > 1)
    return delimited_refuse_choice(delimited, best, "the hash", "column", error);
  if (*chosen == NO_COLUMN && best->len == 0 && delimited->width > 1)
    return refuse_line(delimited->reading, delimited->first_line, error,
                       "no column holds hashes; name one with %scolumn", reading_get_prefix(delimited->reading));
  if (*chosen == NO_COLUMN)
    *chosen = best->len > 0 ? g_array_index(best, guint, 0) : 0;
  return delimited_choose_ids(delimited, *chosen, error);
}

static gboolean refuse_cell(const DelimitedText *delimited, const Row *row, guint column, const char *expected,
                            GError **error) {
  const char *cell = row_cell(row, column);
  if (!*cell)
    return refuse_line(delimited->reading, row->line, error,
                       "has no hash in %s; keep one header row, and below it only records",
                       delimited_describe(delimited, column).text);
  gboolean is_rounded = strpbrk(cell, ".,+") && cell_parse_number(cell, NULL);
  return refuse_line(delimited->reading, row->line, error, "'%s' in %s is not %s%s", excerpt(cell, -1).text,
                     delimited_describe(delimited, column).text, expected,
                     is_rounded ? "; if a spreadsheet made a number of it, import the column as text" : "");
}

static gboolean decode_hex(const DelimitedText *delimited, const Row *row, guint8 *record, gpointer data,
                           GError **error) {
  Hashes *hashes = data;
  const char *cell = row_cell(row, hashes->column);
  if (hex_rows_decode(&hashes->rows, cell, record))
    return TRUE;
  if (cell_count_hex(cell) == 0)
    return refuse_cell(delimited, row, hashes->column, "a hex hash", error);
  return hex_rows_refuse_width(&hashes->rows, cell, line_place(row->line).text, error);
}

/* The width is that of the first record that has hex there. */
static gsize find_digits(const DelimitedText *delimited, guint column) {
  gsize digits = 0;
  for (guint i = 0; i < delimited->sample->len && digits == 0; i++)
    digits = cell_count_hex(row_cell(delimited->sample->pdata[i], column));
  return digits;
}

gboolean delimited_read_hashes(DelimitedText *delimited, GalleryFile *file, GError **error) {
  g_auto(Decoded) decoded = {delimited->reading};
  Hashes hashes = {0};
  if (delimited->width > 0) {
    if (!choose_column(delimited, rank_as_hex, &hashes.column, error))
      return FALSE;
    gsize digits = find_digits(delimited, hashes.column);
    if (!hex_rows_start(&hashes.rows, delimited->reading, digits, line_place(delimited->first_line).text, error) ||
        !delimited_decode(delimited, divide_up(digits, 2), decode_hex, &hashes, &decoded, error))
      return FALSE;
  }
  file->format = "hashes";
  return hex_rows_finish(&hashes.rows, &decoded, file, error);
}

gboolean hashes_read(Reading *reading, GalleryFile *file, GError **error) {
  g_auto(DelimitedText) delimited = {0};
  return delimited_open(&delimited, reading, error) && delimited_read_hashes(&delimited, file, error);
}

/* Databases keep such hashes as signed numbers. The bytes are stored as the same hash in hex would be. */
static gboolean decode_decimal(const DelimitedText *delimited, const Row *row, guint8 *record, gpointer data,
                               GError **error) {
  guint column = *(const guint *)data;
  const char *cell = row_cell(row, column);
  guint64 value = 0;
  if (*cell == '-' ? !g_ascii_string_to_signed(cell, 10, G_MININT64, 0, (gint64 *)&value, NULL)
                   : !g_ascii_string_to_unsigned(cell, 10, 0, G_MAXUINT64, &value, NULL))
    return refuse_cell(delimited, row, column, "a whole decimal number of 64 bits", error);
  value = GUINT64_TO_BE(value);
  memcpy(record, &value, sizeof value);
  return TRUE;
}

gboolean hash64_read(Reading *reading, GalleryFile *file, GError **error) {
  g_auto(DelimitedText) delimited = {0};
  g_auto(Decoded) decoded = {reading};
  guint column = 0;
  if (!delimited_open(&delimited, reading, error))
    return FALSE;
  if (delimited.width > 0 && !(choose_column(&delimited, rank_as_decimal, &column, error) &&
                               delimited_decode(&delimited, sizeof(guint64), decode_decimal, &column, &decoded, error)))
    return FALSE;
  decoded_take_rows(&decoded, shape_of(ELEMENT_BITS, 64), file);
  file->layout.stored = (Stored){'u', sizeof(guint64), TRUE};
  file->layout.values = 1;
  file->spelling = SPELLING_NUMBERS;
  return reading_interpret(reading, file, TRUE, error);
}
