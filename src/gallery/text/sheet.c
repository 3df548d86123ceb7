#include "gallery/text/sheet.h"

#include "gallery/text/cell.h"

#include <math.h>
#include <string.h>

void sheet_clear(Sheet *sheet) {
  g_clear_pointer(&sheet->lines, lines_free);
  g_clear_pointer(&sheet->sample, g_ptr_array_unref);
  g_clear_pointer(&sheet->preview, g_ptr_array_unref);
  g_free(sheet->columns);
}

/* Takes the rows that have values, and their commonest length as the width. Of two lengths that tie, the later wins,
 * since titles come first, unless it is only a cell shorter, as a record is whose last cell is empty. */
static void sample_rows_with_values(Sheet *sheet, gboolean comments) {
  g_autoptr(GHashTable) times = g_hash_table_new(NULL, NULL);
  guint most_times = 0;
  for (guint i = 0; i < sheet->preview->len; i++) {
    Row *row = sheet->preview->pdata[i];
    if (row_is_comment(row) != comments || row_count_values(row) == 0)
      continue;
    g_ptr_array_add(sheet->sample, row);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(times, GUINT_TO_POINTER(row->count))) + 1;
    g_hash_table_insert(times, GUINT_TO_POINTER(row->count), GUINT_TO_POINTER(count));
    if (count > most_times || (count == most_times && row->count + 1 != sheet->width)) {
      sheet->width = row->count;
      most_times = count;
    }
  }
  for (guint i = sheet->sample->len; i-- > 0;)
    if (((const Row *)sheet->sample->pdata[i])->count != sheet->width)
      g_ptr_array_remove_index(sheet->sample, i);
}

/* Once the header is known, every row below it is a record. */
static void sample_records(Sheet *sheet) {
  g_ptr_array_set_size(sheet->sample, 0);
  for (guint i = 0; i < sheet->preview->len; i++) {
    Row *row = sheet->preview->pdata[i];
    if (row->line >= sheet->first_line && !sheet_row_is_comment(sheet, row))
      g_ptr_array_add(sheet->sample, row);
  }
}

static void count_cell(Column *column, const char *cell) {
  double value = 0;
  gboolean is_number = cell_parse_number(cell, &value), is_truth = cell_is_truth(cell);
  column->filled += *cell != '\0';
  column->numbers += is_number;
  column->near_numbers += is_number || cell_resembles_number(cell);
  column->wholes += is_number && !is_truth && isfinite(value) && value == floor(value);
  column->bits += is_number && (value == 0 || fabs(value) == 1);
  column->truths += is_truth;
  column->integers += cell_count_integer(cell) > 0;
  guint32 digits = (guint32)cell_count_hex(cell);
  if (digits == 0)
    return;
  column->width_changes += column->hex > 0 && digits != column->last_digits;
  column->last_digits = digits;
  column->least_digits = column->hex++ == 0 ? digits : MIN(column->least_digits, digits);
  column->most_digits = MAX(column->most_digits, digits);
  column->only_hex += cell_is_only_hex(cell);
  column->hashes += cell_is_hash(cell);
  column->bit_strings += digits > 1 && strspn(cell, "01") == digits;
}

static void count_columns(Sheet *sheet) {
  g_free(sheet->columns);
  sheet->columns = g_new0(Column, sheet->width);
  for (guint i = 0; i < sheet->sample->len; i++) {
    const Row *row = sheet->sample->pdata[i];
    for (guint column = 0; column < MIN(row->count, sheet->width); column++)
      count_cell(&sheet->columns[column], row_cell(row, column));
  }
}

/* What an export of no records leaves: comments, or a header. */
static gboolean check_empty(const Sheet *sheet, GError **error) {
  guint headers = 0;
  for (guint i = 0; i < sheet->preview->len; i++) {
    const Row *row = sheet->preview->pdata[i];
    g_autofree char *name = g_strdelimit(g_strdup(row_cell(row, 0)), ",;", '\0');
    gboolean is_header = sheet->reading->options->header == HEADER_YES || cell_is_hash_name(name) ||
                         cell_rank_as_id_name(name) != ID_NAME_NONE;
    if (!row_is_comment(row) && (!is_header || ++headers > 1))
      return refuse_line(sheet->reading, row->line, error,
                         "'%s' is neither a hex hash nor numbers, and no record follows; give %sseparator, or %sformat "
                         "for another kind of file",
                         excerpt(row_cell(row, 0), -1).text, reading_get_prefix(sheet->reading),
                         reading_get_prefix(sheet->reading));
  }
  return TRUE;
}

/* A vector written as a list, such as "[0.1, 0.2]", which the separator may have cut into several cells. */
static gboolean check_no_lists(const Sheet *sheet, GError **error) {
  const Row *row = sheet->preview->len > 0 ? sheet->preview->pdata[sheet->preview->len - 1] : NULL;
  if (!row || row_has_hash(row) || sheet->reading->options->id_column)
    return TRUE;
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint column = 0; column < row->count; column++)
    g_string_append_printf(line, ",%s", row_cell(row, column));
  if (!g_regex_match_simple("[,;\\t\"][[{] *(np\\.\\w+\\(|[-\\d.eE+]+[,\\s][-\\d.eE+,\\s]+[]}])", line->str,
                            G_REGEX_RAW, 0))
    return TRUE;
  return refuse_line(sheet->reading, row->line, error,
                     "holds a list in a cell, as pandas and pgvector write vectors, which Riffle does not read; give "
                     "each number a column, or save the vectors with np.save");
}

/* With spaces between cells, pandas starts its header with a space where the index has no name. */
static void restore_empty_corner(Sheet *sheet) {
  Row *first = sheet->preview->pdata[0];
  const Row *last = sheet->preview->pdata[sheet->preview->len - 1];
  if (sheet->separator == ' ' && first->first_letter == ' ' && last->first_letter != ' ' &&
      first->count + 1 == last->count)
    row_prepend_empty_cell(first);
}

gboolean sheet_open(Sheet *sheet, Reading *reading, GError **error) {
  sheet->reading = reading;
  sheet->lines = lines_new(reading);
  sheet->preview = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
  sheet->sample = g_ptr_array_new();
  sheet->id_column = NO_COLUMN;
  if (!sheet_choose_separator(sheet, error) || !check_no_lists(sheet, error))
    return FALSE;
  if (sheet->preview->len > 0)
    restore_empty_corner(sheet);
  sample_rows_with_values(sheet, FALSE);
  /* Every id may start with '#'. */
  if (sheet->width == 0)
    sample_rows_with_values(sheet, TRUE);
  if (sheet->width == 0)
    return check_empty(sheet, error);
  count_columns(sheet);
  if (!sheet_find_header(sheet, error))
    return FALSE;
  sample_records(sheet);
  if (sheet->header)
    sheet->width = MAX(sheet->width, sheet->header->count + (guint)sheet->header_shift);
  if (sheet->sample->len == 0)
    sheet->width = 0;
  count_columns(sheet);
  return TRUE;
}

/* Joined files repeat their header. Whole numbers that equal a header of whole numbers are still a record. */
static gboolean repeats_header(const Sheet *sheet, const Row *row) {
  return sheet->header && g_string_equal(row->text, sheet->header->text) &&
         (!cell_parse_number(row_cell(row, 0), NULL) || column_holds_measures(&sheet->columns[sheet->width - 1]));
}

static gboolean decode_row(Sheet *sheet, const Row *row, guint8 *record, RowFunc func, gpointer data, GError **error) {
  if (repeats_header(sheet, row))
    return refuse_line(sheet->reading, row->line, error, "repeats the header; delete it, or name the files one by one");
  if (row->count > sheet->width)
    return refuse_line(sheet->reading, row->line, error,
                       "has %u cells, but the other rows have %u; a cell that holds the separator needs quotes",
                       row->count, sheet->width);
  return func(sheet, row, record, data, error);
}

gboolean sheet_decode(Sheet *sheet, gsize record_bytes, RowFunc func, gpointer data, Decoded *decoded, GError **error) {
  g_autoptr(Row) row = row_new();
  gboolean has_comments = !row_is_comment(sheet->sample->pdata[0]);
  lines_rewind(sheet->lines, FALSE);
  while (decoded->records < sheet->reading->limit) {
    if (!row_read(row, sheet->reading, sheet->lines, sheet->separator, error))
      return FALSE;
    if (row->count == 0)
      break;
    if (row->line < sheet->first_line || (has_comments && sheet_row_is_comment(sheet, row)))
      continue;
    guint8 *record = decoded_add_row(decoded, record_bytes, error);
    if (!record || !decode_row(sheet, row, record, func, data, error))
      return FALSE;
    const char *id = row_cell(row, sheet->id_column);
    if (sheet->id_column != NO_COLUMN && !decoded_add_id(decoded, id, strlen(id), row->line, error))
      return FALSE;
  }
  return TRUE;
}
