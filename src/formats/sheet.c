#include "formats/sheet.h"

#include "formats/cell.h"

#include <string.h>

/* Too long for a float32 to hold, or for a measurement to be. */
#define LONG_INTEGER_DIGITS 10

void sheet_clear(Sheet *sheet) {
  g_clear_pointer(&sheet->lines, lines_free);
  g_clear_pointer(&sheet->typical, g_ptr_array_unref);
  g_clear_pointer(&sheet->preview, g_ptr_array_unref);
  g_free(sheet->columns);
}

/* The commonest of the counts above 0, the larger of two that tie, or 0. */
static guint find_commonest(const guint *counts, guint length) {
  g_autoptr(GHashTable) tally = g_hash_table_new(NULL, NULL);
  guint best = 0, best_times = 0;
  for (guint i = 0; i < length; i++) {
    gpointer key = GUINT_TO_POINTER(counts[i]);
    guint times = GPOINTER_TO_UINT(g_hash_table_lookup(tally, key)) + 1;
    g_hash_table_insert(tally, key, GUINT_TO_POINTER(times));
    if (counts[i] > 0 && (times > best_times || (times == best_times && counts[i] > best))) {
      best = counts[i];
      best_times = times;
    }
  }
  return best;
}

/* Where there are hashes, a row without one is no record, however many numbers it has. */
static guint weigh_row(const Row *row, gboolean by_hashes) {
  guint hashes = 0;
  for (guint column = 0; by_hashes && column < row->count; column++)
    hashes |= cell_is_hash(row_cell(row, column));
  return by_hashes ? hashes : row_count_values(row);
}

static void find_typical_rows(Sheet *sheet) {
  guint length = sheet->preview->len, commonest = 0;
  g_autofree guint *weights = g_new0(guint, length + 1);
  /* Rows that start with '#' count only if no other row has values. */
  for (int attempt = 0; attempt < 4 && commonest == 0; attempt++) {
    for (guint i = 0; i < length; i++) {
      const Row *row = sheet->preview->pdata[i];
      weights[i] = attempt < 2 && row_is_comment(row) ? 0 : weigh_row(row, attempt % 2 == 0);
    }
    commonest = find_commonest(weights, length);
  }
  guint count = 0;
  for (guint i = 0; commonest > 0 && i < length; i++) {
    Row *row = sheet->preview->pdata[i];
    if (weights[i] == commonest) {
      g_ptr_array_add(sheet->typical, row);
      weights[count++] = row->count > 1 ? row->count : 0;
    }
  }
  sheet->width = count > 0 ? MAX(find_commonest(weights, count), 1) : 0;
}

static void count_cell(Column *column, const char *cell) {
  gboolean is_number = cell_parse_number(cell, NULL);
  gsize integer_digits = cell_count_integer(cell), hex_digits = cell_count_hex(cell);
  column->filled += *cell != '\0';
  column->numbers += is_number;
  column->near_numbers += is_number || cell_resembles_number(cell);
  column->integers += integer_digits > 0;
  column->long_integers += integer_digits >= LONG_INTEGER_DIGITS;
  column->only_hex += cell_is_only_hex(cell);
  column->hashes += cell_is_hash(cell);
  if (hex_digits > 0 && column->hex++ == 0)
    column->hex_digits = (guint32)hex_digits;
  column->hex_varies |= hex_digits > 0 && hex_digits != column->hex_digits;
}

static void count_columns(Sheet *sheet, guint first) {
  sheet->columns = g_renew(Column, sheet->columns, sheet->width + 1);
  memset(sheet->columns + first, 0, (sheet->width - first) * sizeof(Column));
  for (guint i = 0; i < sheet->typical->len; i++) {
    const Row *row = sheet->typical->pdata[i];
    for (guint column = first; column < MIN(row->count, sheet->width); column++)
      count_cell(&sheet->columns[column], row_cell(row, column));
  }
}

/* What an export of no records leaves: comments, or a header. */
static gboolean check_empty(const Sheet *sheet, GError **error) {
  guint headers = 0;
  for (guint i = 0; i < sheet->preview->len; i++) {
    const Row *row = sheet->preview->pdata[i];
    g_autofree char *names = g_strdelimit(g_ascii_strdown(row_cell(row, 0), -1), ",;", '\0');
    gboolean is_header = cell_rank_as_id_name(names) > 0 || g_str_has_suffix(names, "hash");
    if (!row_is_comment(row) && (!is_header || ++headers > 1))
      return refuse_line(sheet->reading, row->line, error,
                         "'%s' is neither a hex hash nor numbers, and no record follows; for another kind of file, "
                         "give --format",
                         excerpt(row_cell(row, 0), -1).text);
  }
  return TRUE;
}

gboolean sheet_open(Sheet *sheet, Reading *reading, GError **error) {
  sheet->reading = reading;
  sheet->lines = lines_new(reading);
  sheet->preview = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
  sheet->typical = g_ptr_array_new();
  sheet->id_column = NO_COLUMN;
  if (!sheet_choose_separator(sheet, error))
    return FALSE;
  find_typical_rows(sheet);
  if (sheet->width == 0)
    return check_empty(sheet, error);
  count_columns(sheet, 0);
  if (!sheet_find_header(sheet, error))
    return FALSE;
  guint seen = sheet->width;
  sheet->width = MAX(seen, sheet->header ? sheet->header->count : 0);
  count_columns(sheet, seen);
  return TRUE;
}

static gboolean decode_row(Sheet *sheet, const Row *row, guint8 *record, RowFunc func, gpointer data, GError **error) {
  if (row->count > sheet->width)
    return refuse_line(sheet->reading, row->line, error,
                       "has %u cells, but the other rows have %u; a cell that holds the separator needs quotes",
                       row->count, sheet->width);
  return func(sheet, row, record, data, error);
}

gboolean sheet_decode(Sheet *sheet, gsize record_bytes, RowFunc func, gpointer data, Decoded *decoded, GError **error) {
  g_autoptr(Row) row = row_new();
  g_autofree guint8 *record = g_malloc(record_bytes);
  lines_rewind(sheet->lines, FALSE);
  while (decoded->records < sheet->reading->limit) {
    if (!row_read(row, sheet->reading, sheet->lines, sheet->separator, error))
      return FALSE;
    if (row->count == 0)
      break;
    if (row->line < sheet->first_line)
      continue;
    /* An id may start with '#' too, so only a row that is no record is a comment. */
    gboolean may_be_comment = row_is_comment(row) && !row_is_comment(sheet->typical->pdata[0]);
    if (!decode_row(sheet, row, record, func, data, may_be_comment ? NULL : error)) {
      if (may_be_comment)
        continue;
      return FALSE;
    }
    guint8 *room = decoded_add_row(decoded, record_bytes, error);
    const char *id = row_cell(row, sheet->id_column);
    if (!room || (sheet->id_column != NO_COLUMN && !decoded_add_id(decoded, id, strlen(id), row->line, error)))
      return FALSE;
    memcpy(room, record, record_bytes);
  }
  return TRUE;
}
