/* Finds where a sheet's records start. A damaged first record must not pass for a title or a header. */
#include "formats/cell.h"
#include "formats/sheet.h"

#include <string.h>

#define MOST_COUNTED_BY_CHANCE 7

static const Row *row_at(const Sheet *sheet, guint index) {
  return sheet->preview->pdata[index];
}

static guint count_filled(const Row *row) {
  guint count = 0;
  for (guint column = 0; column < row->count; column++)
    count += *row_cell(row, column) != '\0';
  return count;
}

static gboolean resembles_hash_in(const Sheet *sheet, const Row *row, guint column) {
  const Column *counts = &sheet->columns[column];
  const char *cell = row_cell(row, column);
  if (!column_holds_hashes(counts))
    return column_holds_hex(counts) && cell_count_hex(cell) == counts->hex_digits;
  if (row_is_comment(row))
    return cell_is_hash(cell);
  return cell_resembles_hash(cell, strlen(cell)) || cell_is_missing_mark(cell) || cell_parse_number(cell, NULL) ||
         cell_is_hash(cell) || (!*cell && column > 0 && row->count == sheet->width);
}

static gboolean resembles_record(const Sheet *sheet, const Row *row) {
  guint number_columns = 0, numbers = 0;
  gboolean has_hashes = FALSE, is_comment = row_is_comment(row);
  for (guint column = 0; column < MAX(sheet->width, row->count); column++) {
    const char *cell = row_cell(row, column);
    if (!is_comment && cell_is_hash(cell))
      return TRUE;
    if (column >= sheet->width)
      continue;
    if (resembles_hash_in(sheet, row, column))
      return TRUE;
    has_hashes |= column_holds_hashes(&sheet->columns[column]);
    if (column_holds_numbers(&sheet->columns[column])) {
      number_columns++;
      numbers += cell_parse_number(cell, NULL) || cell_resembles_number(cell);
    }
  }
  if (has_hashes || is_comment)
    return numbers > 0 && numbers == number_columns && row->count == sheet->width;
  return numbers > 0 && (numbers * 2 >= number_columns || numbers == count_filled(row));
}

/* Whether the cells from `first` on read 0, 1, 2 and so on, as pandas names columns. */
static gboolean counts_columns(const Row *row, guint first) {
  for (guint column = first; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_count_integer(cell) == 0 || g_ascii_strtoull(cell, NULL, 10) != column - first)
      return FALSE;
  }
  return row->count > first;
}

static gboolean has_integer(const Row *row) {
  for (guint column = 0; column < row->count; column++)
    if (cell_count_integer(row_cell(row, column)) > 0)
      return TRUE;
  return FALSE;
}

/* Numbers can name columns too: "id,2019,2020", ",0,1,2". */
static gboolean is_header_of_numbers(const Sheet *sheet, guint index) {
  const Row *row = row_at(sheet, index);
  const char *first = row_cell(row, 0);
  if (row->count != sheet->width || index + 1 == sheet->preview->len)
    return FALSE;
  if (cell_rank_as_id_name(first) > 0 && counts_columns(row, 1))
    return TRUE;
  if (g_ascii_strcasecmp(first, "id") == 0 || g_ascii_strcasecmp(first, "name") == 0)
    return cell_count_integer(row_cell(row, 1)) > 0 && !cell_is_hash(row_cell(row, 1));
  if (row->count < 2 || !counts_columns(row, 0))
    return FALSE;
  const Row *next = row_at(sheet, index + 1);
  gboolean counts_on = g_ascii_strtoull(row_cell(next, 0), NULL, 10) == row->count;
  gboolean is_header = !has_integer(next) || (row->count > MOST_COUNTED_BY_CHANCE && !counts_on);
  if (is_header || row->count > 3)
    reading_warn(sheet->reading,
                 "line %" G_GUINT64_FORMAT " counts from 0 as a header of pandas does, and is read as %s", row->line,
                 is_header ? "one" : "a record");
  return is_header;
}

/* word2vec's first line: the rows and the dimension. */
static gboolean is_size_line(const Sheet *sheet, const Row *row) {
  return row->count == 2 && sheet->width > 2 && column_holds_text(&sheet->columns[0]) &&
         cell_count_integer(row_cell(row, 0)) > 0 && g_ascii_strtoull(row_cell(row, 1), NULL, 10) == sheet->width - 1;
}

static gboolean names_every_column(const Sheet *sheet, const Row *row) {
  return row->count >= sheet->width && count_filled(row) + (*row_cell(row, 0) == '\0') == row->count;
}

/* Mostly words, with an empty line below, as in "Export of 12 March 2024". */
static gboolean is_title(const Sheet *sheet, guint index) {
  const Row *row = row_at(sheet, index);
  guint words = 0;
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_resembles_hash(cell, strlen(cell)))
      return FALSE;
    words += g_ascii_isalpha(*cell) && cell_count_hex(cell) == 0 && !cell_is_missing_mark(cell);
  }
  return index + 1 < sheet->preview->len && row_at(sheet, index + 1)->line > row->line + 1 &&
         (words > 1 || (words == 1 && row->count != sheet->width)) && words * 2 >= count_filled(row);
}

static guint find_first_record(const Sheet *sheet, gboolean *has_header) {
  guint first = is_size_line(sheet, row_at(sheet, 0)) ? 1 : 0;
  const Row *last_typical = sheet->typical->pdata[sheet->typical->len - 1];
  while (first < sheet->preview->len && row_at(sheet, first) != last_typical &&
         (is_title(sheet, first) || !resembles_record(sheet, row_at(sheet, first))))
    first++;
  first = MIN(first, sheet->preview->len - 1);
  const Row *above = first > 0 ? row_at(sheet, first - 1) : NULL;
  gboolean is_below_header = above && above->line + 1 == row_at(sheet, first)->line && !row_is_comment(above) &&
                             names_every_column(sheet, above);
  *has_header = !is_below_header && is_header_of_numbers(sheet, first);
  return *has_header ? first + 1 : first;
}

static gboolean take_header(Sheet *sheet, const Row *row, GError **error) {
  gboolean by_blanks = strchr(" <>", sheet->separator) != NULL;
  /* np.savetxt writes "# x y z", where the '#' is a cell of its own. */
  if (row_is_comment(row) || by_blanks ? row->count == sheet->width && count_filled(row) == row->count
                                       : row->count >= sheet->width) {
    sheet->header = row;
  } else if (row_is_comment(row) || count_filled(row) < 2 || is_size_line(sheet, row)) {
    return TRUE;
  } else if (row->count + 1 == sheet->width && row->line + 1 == sheet->first_line &&
             column_holds_text(&sheet->columns[0])) {
    sheet->header = row;
    sheet->header_shift = 1;
  } else if (!by_blanks && row->line + 1 == sheet->first_line) {
    return refuse_line(sheet->reading, row->line, error,
                       "the header has %u cells, but the rows have %u; a cell that holds the separator, such as a "
                       "decimal comma, needs quotes",
                       row->count, sheet->width);
  }
  return TRUE;
}

gboolean sheet_find_header(Sheet *sheet, GError **error) {
  gboolean has_header = FALSE;
  guint above = find_first_record(sheet, &has_header);
  sheet->first_line = row_at(sheet, above)->line;
  if (has_header)
    sheet->header = row_at(sheet, --above);
  else if (above > 0 && is_size_line(sheet, row_at(sheet, above - 1)))
    above--;

  /* Comments between the header and the records are passed over. */
  guint plain = above;
  while (plain > 0 && row_is_comment(row_at(sheet, plain - 1)))
    plain--;
  if (!has_header && above > 0) {
    guint index = (plain > 0 ? plain : above) - 1;
    const Row *row = row_at(sheet, index), *before = index > 0 ? row_at(sheet, index - 1) : NULL;
    if (before && sheet->width > 1 && before->line + 1 == row->line && !row_is_comment(before) &&
        names_every_column(sheet, before) && before->count == sheet->width)
      return refuse_line(sheet->reading, row->line, error,
                         "is not a record, but the line above it looks like the header; keep one row of names");
    if (!take_header(sheet, row, error))
      return FALSE;
    above = sheet->header ? index : above;
  }
  /* Excel's "sep=;" is no news to anybody. */
  while (above > 0 &&
         (row_is_comment(row_at(sheet, above - 1)) || g_str_has_prefix(row_cell(row_at(sheet, above - 1), 0), "sep=")))
    above--;
  if (above > 0)
    reading_warn_of_title(sheet->reading, row_at(sheet, above - 1)->line);
  return TRUE;
}
