#include "gallery/text/delimited.h"

#include "gallery/text/cell.h"

#include <math.h>
#include <string.h>

void delimited_clear(DelimitedText *delimited) {
  g_clear_pointer(&delimited->lines, lines_free);
  g_clear_pointer(&delimited->sample, g_ptr_array_unref);
  g_clear_pointer(&delimited->preview, g_ptr_array_unref);
  g_free(delimited->columns);
}

/* Takes the rows that have values, and their commonest length as the width. Of two lengths that tie, the later wins,
 * since titles come first, unless it is only a cell shorter, as a record is whose last cell is empty. */
static void sample_rows_with_values(DelimitedText *delimited, gboolean comments) {
  g_autoptr(GHashTable) times = g_hash_table_new(NULL, NULL);
  guint most_times = 0;
  for (guint i = 0; i < delimited->preview->len; i++) {
    Row *row = delimited->preview->pdata[i];
    if (row_is_comment(row) != comments || row_count_values(row) == 0)
      continue;
    g_ptr_array_add(delimited->sample, row);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(times, GUINT_TO_POINTER(row->count))) + 1;
    g_hash_table_insert(times, GUINT_TO_POINTER(row->count), GUINT_TO_POINTER(count));
    if (count > most_times || (count == most_times && row->count + 1 != delimited->width)) {
      delimited->width = row->count;
      most_times = count;
    }
  }
  for (guint i = delimited->sample->len; i-- > 0;)
    if (((const Row *)delimited->sample->pdata[i])->count != delimited->width)
      g_ptr_array_remove_index(delimited->sample, i);
}

/* Once the header is known, every row below it is a record. */
static void sample_records(DelimitedText *delimited) {
  GPtrArray *records = g_ptr_array_new();
  for (guint i = 0; i < delimited->preview->len; i++) {
    Row *row = delimited->preview->pdata[i];
    if (row->line >= delimited->first_line && !delimited_row_is_comment(delimited, row))
      g_ptr_array_add(records, row);
  }
  g_ptr_array_unref(delimited->sample);
  delimited->sample = records;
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

static void count_columns(DelimitedText *delimited) {
  g_free(delimited->columns);
  delimited->columns = g_new0(Column, delimited->width);
  for (guint i = 0; i < delimited->sample->len; i++) {
    const Row *row = delimited->sample->pdata[i];
    for (guint column = 0; column < MIN(row->count, delimited->width); column++)
      count_cell(&delimited->columns[column], row_cell(row, column));
  }
}

/* What an export of no records leaves: comments, or a header. */
static gboolean check_empty(const DelimitedText *delimited, GError **error) {
  guint headers = 0;
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    g_autofree char *name = g_strdelimit(g_strdup(row_cell(row, 0)), ",;", '\0');
    gboolean is_header = delimited->reading->options->header == HEADER_YES || cell_is_hash_name(name) ||
                         cell_rank_as_id_name(name) != ID_NAME_NONE;
    if (!row_is_comment(row) && (!is_header || ++headers > 1))
      return refuse_line(delimited->reading, row->line, error,
                         "'%s' is neither a hex hash nor numbers, and no record follows; give %sseparator, or %sformat "
                         "for another kind of file",
                         excerpt(row_cell(row, 0), -1).text, reading_get_prefix(delimited->reading),
                         reading_get_prefix(delimited->reading));
  }
  return TRUE;
}

/* With spaces between cells, pandas starts its header with a space where the index has no name. */
static void restore_empty_corner(DelimitedText *delimited) {
  Row *first = delimited->preview->pdata[0];
  const Row *last = delimited->preview->pdata[delimited->preview->len - 1];
  if (delimited->separator == ' ' && first->first_letter == ' ' && last->first_letter != ' ' &&
      first->count + 1 == last->count)
    row_prepend_empty_cell(first);
}

gboolean delimited_examine(DelimitedText *delimited, GError **error) {
  if (delimited->preview->len > 0)
    restore_empty_corner(delimited);
  sample_rows_with_values(delimited, FALSE);
  /* Every id may start with '#'. */
  if (delimited->width == 0)
    sample_rows_with_values(delimited, TRUE);
  if (delimited->width == 0)
    return check_empty(delimited, error);
  count_columns(delimited);
  if (!delimited_find_header(delimited, error))
    return FALSE;
  sample_records(delimited);
  if (delimited->header)
    delimited->width = MAX(delimited->width, delimited->header->count + (guint)delimited->header_shift);
  if (delimited->sample->len == 0)
    delimited->width = 0;
  count_columns(delimited);
  return TRUE;
}

/* Takes `lines`. */
static void start(DelimitedText *delimited, Reading *reading, Lines *lines) {
  *delimited = (DelimitedText){.reading = reading,
                               .lines = lines,
                               .preview = g_ptr_array_new_with_free_func((GDestroyNotify)row_free),
                               .sample = g_ptr_array_new(),
                               .id_column = NO_COLUMN};
}

gboolean delimited_open(DelimitedText *delimited, Reading *reading, GError **error) {
  start(delimited, reading, lines_new(reading));
  return delimited_choose_separator(delimited, error) && delimited_examine(delimited, error);
}

gboolean delimited_open_or_read_lists(DelimitedText *delimited, Reading *reading, GalleryFile *file,
                                      gboolean *has_lists, GError **error) {
  guint warnings = reading->warnings->len;
  g_auto(DelimitedText) tried = {0};
  start(&tried, reading, lines_new(reading));
  if (!delimited_try_lists(&tried, file, has_lists, error))
    return FALSE;
  if (*has_lists)
    return TRUE;
  g_ptr_array_remove_range(reading->warnings, warnings, reading->warnings->len - warnings);
  start(delimited, reading, g_steal_pointer(&tried.lines));
  return delimited_choose_separator(delimited, error) && delimited_examine(delimited, error);
}

gboolean delimited_read_row(DelimitedText *delimited, Row *row, GError **error) {
  if (!row_read(row, delimited->reading, delimited->lines, delimited->separator, error))
    return FALSE;
  if (delimited->joins_lists)
    row_join_lists(row, delimited->separator);
  return TRUE;
}

/* Joined files repeat their header. Whole numbers that equal a header of whole numbers are still a record. */
static gboolean repeats_header(const DelimitedText *delimited, const Row *row) {
  return delimited->header && g_string_equal(row->text, delimited->header->text) &&
         (!cell_parse_number(row_cell(row, 0), NULL) ||
          column_holds_measures(&delimited->columns[delimited->width - 1]));
}

static gboolean decode_row(DelimitedText *delimited, const Row *row, guint8 *record, RowFunc func, gpointer data,
                           GError **error) {
  if (repeats_header(delimited, row))
    return refuse_line(delimited->reading, row->line, error,
                       "repeats the header; delete it, or name the files one by one");
  if (row->count > delimited->width)
    return refuse_line(delimited->reading, row->line, error,
                       "has %u cells, but the other rows have %u; a cell that holds the separator needs quotes",
                       row->count, delimited->width);
  return func(delimited, row, record, data, error);
}

gboolean delimited_decode(DelimitedText *delimited, gsize record_bytes, RowFunc func, gpointer data, Decoded *decoded,
                          GError **error) {
  g_autoptr(Row) row = row_new();
  gboolean has_comments = !row_is_comment(delimited->sample->pdata[0]);
  lines_rewind(delimited->lines, FALSE);
  while (decoded->records < delimited->reading->limit) {
    if (!delimited_read_row(delimited, row, error))
      return FALSE;
    if (row->count == 0)
      break;
    if (row->line < delimited->first_line || (has_comments && delimited_row_is_comment(delimited, row)))
      continue;
    guint8 *record = decoded_add_row(decoded, record_bytes, error);
    if (!record || !decode_row(delimited, row, record, func, data, error))
      return FALSE;
    const char *id = row_cell(row, delimited->id_column);
    if (delimited->id_column != NO_COLUMN && !decoded_add_id(decoded, id, strlen(id), row->line, error))
      return FALSE;
  }
  return TRUE;
}
