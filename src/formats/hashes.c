/* Hash lists: a hash a line, in hex or as a 64-bit decimal number, alone or in a column. */
#include "formats/cell.h"
#include "formats/sheet.h"

#include <string.h>

typedef struct {
  guint column;
  gsize digits;
} Hashes;

typedef gboolean (*ColumnTest)(const Column *column);

static gboolean could_be_hex(const Column *column) {
  return column->hex * 2 > column->filled && !column->hex_varies && column->hex_digits > 1;
}

static gboolean could_be_long_hex(const Column *column) {
  return could_be_hex(column) && column_holds_long_integers(column);
}

static gboolean holds_integers(const Column *column) {
  return column->integers * 2 > column->filled;
}

/* The first of the `tests` that any column passes decides. */
static gboolean choose_column(Sheet *sheet, const ColumnTest *tests, guint *chosen, GError **error) {
  const ReadOptions *options = sheet->reading->options;
  if (!sheet_find_column(sheet, "--column", options->column, chosen, error))
    return FALSE;
  if (*chosen != NO_COLUMN)
    return sheet_choose_ids(sheet, *chosen, error);
  gboolean ids_named = options->id_column != NULL;
  if (ids_named && !sheet_choose_ids(sheet, NO_COLUMN, error))
    return FALSE;
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(guint));
  for (; *tests && candidates->len == 0; tests++)
    for (guint column = 0; column < sheet->width; column++)
      if (column != sheet->id_column && (*tests)(&sheet->columns[column]))
        g_array_append_val(candidates, column);
  if (candidates->len > 1)
    return sheet_refuse_choice(sheet, candidates, "the hash", "--column", error);
  if (candidates->len == 0 && sheet->width > 1)
    return refuse_line(sheet->reading, sheet->first_line, error, "no column holds hashes; name one with --column");
  *chosen = candidates->len > 0 ? g_array_index(candidates, guint, 0) : 0;
  return ids_named || sheet_choose_ids(sheet, *chosen, error);
}

static gboolean refuse_cell(const Sheet *sheet, const Row *row, guint column, const char *expected, GError **error) {
  const char *cell = row_cell(row, column);
  if (!*cell)
    return refuse_line(sheet->reading, row->line, error,
                       "has no hash in %s; keep one header row, and below it only records",
                       sheet_describe(sheet, column).text);
  gboolean is_rounded = strpbrk(cell, ".,+") && cell_parse_number(cell, NULL);
  return refuse_line(sheet->reading, row->line, error, "'%s' in %s is not %s%s", excerpt(cell, -1).text,
                     sheet_describe(sheet, column).text, expected,
                     is_rounded ? "; if a spreadsheet made a number of it, import the column as text" : "");
}

static gboolean decode_hex(const Sheet *sheet, const Row *row, guint8 *record, gpointer data, GError **error) {
  const Hashes *hashes = data;
  const char *cell = row_cell(row, hashes->column), *digits = cell_skip_hash_prefix(cell);
  gsize length = strlen(digits);
  if (length == hashes->digits && length > 0 && hex_decode(digits, length, record))
    return TRUE;
  if (cell_count_hex(cell) == 0)
    return refuse_cell(sheet, row, hashes->column, "a hex hash", error);
  return refuse_line(sheet->reading, row->line, error,
                     "the hash has %s hex digits, but the first has %s; all need one width, with their leading zeros",
                     count_text(length).text, count_text(hashes->digits).text);
}

/* The width is that of the first record that has hex there. */
static gsize find_digits(const Sheet *sheet, guint column) {
  gsize digits = 0;
  for (guint i = 0; i < sheet->preview->len && digits == 0; i++) {
    const Row *row = sheet->preview->pdata[i];
    digits = row->line < sheet->first_line ? 0 : cell_count_hex(row_cell(row, column));
  }
  return digits;
}

gboolean sheet_read_hashes(Sheet *sheet, Part *part, GError **error) {
  static const ColumnTest tests[] = {column_holds_hashes, column_holds_hex, could_be_long_hex, could_be_hex, NULL};
  g_auto(Decoded) decoded = {sheet->reading};
  Hashes hashes = {0};
  if (sheet->width > 0) {
    if (!choose_column(sheet, tests, &hashes.column, error))
      return FALSE;
    hashes.digits = find_digits(sheet, hashes.column);
    if (hashes.digits > 2 * MOST_RECORD_BYTES)
      return refuse_line(sheet->reading, sheet->first_line, error, "a hash of %s hex digits is above the limit of %s",
                         count_text(hashes.digits).text, count_text(2 * MOST_RECORD_BYTES).text);
    if (!sheet_decode(sheet, divide_up(hashes.digits, 2), decode_hex, &hashes, &decoded, error))
      return FALSE;
  }
  part->format = "hashes";
  decoded_take_rows(&decoded, shape_of(ELEMENT_BITS, (guint32)round_up(4 * hashes.digits, 8)), part);
  return TRUE;
}

gboolean hashes_read(Reading *reading, Part *part, GError **error) {
  g_auto(Sheet) sheet = {0};
  return sheet_open(&sheet, reading, error) && sheet_read_hashes(&sheet, part, error);
}

/* Databases keep such hashes as signed numbers. The bytes are stored as the same hash in hex would be. */
static gboolean decode_decimal(const Sheet *sheet, const Row *row, guint8 *record, gpointer data, GError **error) {
  guint column = *(const guint *)data;
  const char *cell = row_cell(row, column);
  guint64 value = 0;
  if (*cell == '-' ? !g_ascii_string_to_signed(cell, 10, G_MININT64, 0, (gint64 *)&value, NULL)
                   : !g_ascii_string_to_unsigned(cell, 10, 0, G_MAXUINT64, &value, NULL))
    return refuse_cell(sheet, row, column, "a whole decimal number of 64 bits", error);
  value = GUINT64_TO_BE(value);
  memcpy(record, &value, sizeof value);
  return TRUE;
}

gboolean hash64_read(Reading *reading, Part *part, GError **error) {
  static const ColumnTest tests[] = {column_holds_long_integers, holds_integers, NULL};
  g_auto(Sheet) sheet = {0};
  g_auto(Decoded) decoded = {reading};
  guint column = 0;
  if (!sheet_open(&sheet, reading, error))
    return FALSE;
  if (sheet.width > 0 && !(choose_column(&sheet, tests, &column, error) &&
                           sheet_decode(&sheet, sizeof(guint64), decode_decimal, &column, &decoded, error)))
    return FALSE;
  decoded_take_rows(&decoded, shape_of(ELEMENT_BITS, 64), part);
  part->layout.stored = (Stored){'u', sizeof(guint64), TRUE};
  part->layout.values = 1;
  return TRUE;
}
