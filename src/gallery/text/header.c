/* Finds where a sheet's records start. A line that could be a record, even a damaged one, is never skipped. */
#include "gallery/text/cell.h"
#include "gallery/text/sheet.h"

#include <math.h>
#include <string.h>

typedef enum {
  LINE_RECORD,
  LINE_HEADER,
  LINE_TITLE,
  LINE_IN_DOUBT,
} LineKind;

static const Row *row_at(const Sheet *sheet, guint index) {
  return sheet->preview->pdata[index];
}

static guint count_filled(const Row *row) {
  guint count = 0;
  for (guint column = 0; column < row->count; column++)
    count += *row_cell(row, column) != '\0';
  return count;
}

static gboolean holds_values(const Column *column) {
  return column_holds_numbers(column) || column_holds_hex(column);
}

static gboolean cell_fits(const Column *column, const char *cell) {
  if (column_holds_hex(column))
    return cell_count_hex(cell) >= column->most_digits ||
           (cell_count_hex(cell) > 0 && cell_is_only_hex(cell) && cell_count_hex(cell) >= column->least_digits);
  return cell_parse_number(cell, NULL);
}

/* Whether a row has a well-formed value wherever the sample has them. */
static gboolean sheet_row_fits(const Sheet *sheet, const Row *row) {
  gboolean fits = row->count <= sheet->width;
  for (guint column = 0; column < MIN(row->count, sheet->width); column++)
    if (sheet->columns[column].hashes > 0 && cell_is_hash(row_cell(row, column)))
      return TRUE;
  for (guint column = 0; fits && column < sheet->width; column++)
    fits = !holds_values(&sheet->columns[column]) || cell_fits(&sheet->columns[column], row_cell(row, column));
  return fits;
}

/* A name that holds the separator moves a record's numbers to the right. */
static gboolean ends_as_record(const Sheet *sheet, const Row *row) {
  guint numbers = 0;
  for (; numbers < MIN(sheet->width, row->count) && column_holds_numbers(&sheet->columns[sheet->width - 1 - numbers]);
       numbers++)
    if (!cell_parse_number(row_cell(row, row->count - 1 - numbers), NULL))
      return FALSE;
  return numbers > 0 && numbers < sheet->width && row->count > sheet->width;
}

/* "a.jpg" above "b.jpg" is a record, whatever stands in place of its values. */
static gboolean names_file_as_records_do(const Sheet *sheet, const Row *row) {
  const char *extension = strrchr(row_cell(sheet->sample->pdata[sheet->sample->len - 1], 0), '.');
  return extension && g_ascii_isalpha(extension[1]) && g_str_has_suffix(row_cell(row, 0), extension);
}

static gboolean resembles_record(const Sheet *sheet, const Row *row) {
  if (ends_as_record(sheet, row) || names_file_as_records_do(sheet, row))
    return TRUE;
  guint values = 0, words = row->count > sheet->width ? row->count - sheet->width : 0;
  for (guint column = 0; column < MIN(row->count, sheet->width); column++) {
    const Column *counts = &sheet->columns[column];
    const char *cell = row_cell(row, column);
    if (column_holds_hex(counts) && cell_resembles_hash(cell, strlen(cell), counts->most_digits))
      return TRUE;
    if (holds_values(counts) && (cell_parse_number(cell, NULL) || cell_resembles_number(cell)))
      values++;
    else if (holds_values(counts) && *cell)
      words++;
  }
  return row_has_hash(row) || (values > 0 && (words < 2 || values > words));
}

gboolean sheet_row_is_comment(const Sheet *sheet, const Row *row) {
  const char *first = row_cell(row, 0);
  if (!row_is_comment(row) || sheet_row_fits(sheet, row))
    return FALSE;
  return !first[1] || first[1] == ' ' || holds_values(&sheet->columns[0]) || !resembles_record(sheet, row);
}

/* A line with a word and without a hash, which has an empty line below it, is a title. */
static gboolean is_set_apart(const Sheet *sheet, guint index) {
  const Row *row = row_at(sheet, index);
  gboolean has_word = FALSE;
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_resembles_hash(cell, strlen(cell), HASH_DIGITS))
      return FALSE;
    has_word |= g_ascii_isalpha(*cell) && !cell_is_missing_mark(cell);
  }
  return has_word && row->count != sheet->width && row_at(sheet, index + 1)->line > row->line + 1;
}

/* word2vec's first line gives the rows and the dimension. */
static gboolean is_size_line(const Sheet *sheet, const Row *row) {
  return sheet->separator == ' ' && row->count == 2 && sheet->width > 2 && cell_count_integer(row_cell(row, 0)) > 0 &&
         g_ascii_strtoull(row_cell(row, 1), NULL, 10) == sheet->width - 1 &&
         (column_holds_text(&sheet->columns[0]) || column_holds_measures(&sheet->columns[1]));
}

/* What the cells of a line look like, from column `first` on, where the rows below it have values. */
typedef struct {
  guint count;
  gboolean counts_from_zero;
  gboolean are_labels;     /* distinct whole numbers */
  gboolean is_unlike_rows; /* it could not have been written as the rows below were */
} Numerals;

static Numerals examine_numerals(const Sheet *sheet, const Row *row, guint first) {
  Numerals numerals = {.counts_from_zero = TRUE, .are_labels = TRUE};
  gboolean has_integers = FALSE, has_only_bits = sheet->reading->content == CONTENT_BITS, has_hex = FALSE;
  gboolean is_sampled = g_ptr_array_find(sheet->sample, row, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  double last = -1;
  for (guint column = first; column < sheet->width; column++) {
    const Column *counts = &sheet->columns[column];
    const char *cell = row_cell(row, column);
    /* A column of text may have a number for a name too, or a word. */
    if (!holds_values(counts) && cell_count_integer(cell) == 0)
      continue;
    double value = cell_count_integer(cell) > 0 ? g_ascii_strtod(cell, NULL) : -1;
    numerals.counts_from_zero &= value == numerals.count && (cell[0] != '0' || !cell[1]);
    numerals.are_labels &= value >= 0 && g_hash_table_add(seen, (char *)cell);
    numerals.count++;
    last = value;
    has_integers |= counts->integers > is_sampled && holds_values(counts);
    has_only_bits &= counts->bits + is_sampled >= counts->filled;
    has_hex |= column_holds_hex(counts) && counts->most_digits > strlen(cell);
  }
  numerals.is_unlike_rows = has_hex || !has_integers || (has_only_bits && last > 1);
  return numerals;
}

/* Whether the cells from `first` on go up or down in even steps, as years and wavelengths do. */
static gboolean steps_evenly(const Row *row, guint first) {
  double last = 0, step = 0;
  for (guint column = first; column < row->count; column++) {
    double value = 0;
    if (!cell_parse_number(row_cell(row, column), &value))
      return FALSE;
    if (column == first + 1)
      step = value - last;
    if (column > first && !(fabs(value - last - step) < fabs(step) / 50))
      return FALSE;
    last = value;
  }
  return row->count > first + 2 || (fabs(step) == 1 && last > 2);
}

/* Numbers can name columns too, as in ",0,1,2" from pandas, or "id,2019,2020". */
static LineKind judge_numbered_line(const Sheet *sheet, guint index) {
  const Row *row = row_at(sheet, index);
  if (row->count != sheet->width || index + 1 == sheet->preview->len || row_has_hash(row))
    return LINE_RECORD;
  const char *corner = row_cell(row, 0);
  /* "f0" may name a column of numbers, or be the only hash of its list that has a letter. */
  if (sheet->width == 1 && sheet->columns[0].only_hex == 1 && cell_is_only_hex(corner) &&
      strlen(corner) <= NAME_HEX_DIGITS && column_holds_hex(&sheet->columns[0]))
    return LINE_IN_DOUBT;
  gboolean has_corner = !cell_parse_number(corner, NULL) && !cell_resembles_number(corner) && sheet->width > 1;
  gboolean names_ids = has_corner && (!*corner || cell_rank_as_id_name(corner) != ID_NAME_NONE);
  gboolean is_no_record = has_corner && !sheet_row_fits(sheet, row);
  Numerals numerals = examine_numerals(sheet, row, has_corner ? 1 : 0);
  if (numerals.count == 0)
    return LINE_RECORD;
  /* A lone 0 beside a name is also what a spreadsheet makes of a hash of zeros. */
  if (numerals.counts_from_zero && numerals.count == 1 && has_corner && !names_ids)
    return LINE_IN_DOUBT;
  if (numerals.counts_from_zero)
    return numerals.is_unlike_rows || is_no_record || names_ids ? LINE_HEADER : LINE_IN_DOUBT;
  /* An empty first cell may also be a value that is lacking. */
  if (names_ids)
    return is_no_record && (*corner || (numerals.are_labels && numerals.is_unlike_rows)) ? LINE_HEADER : LINE_IN_DOUBT;
  if (numerals.are_labels && numerals.count > 1 &&
      (is_no_record || (numerals.is_unlike_rows && sheet->sample->len > 2)))
    return LINE_IN_DOUBT;
  /* A table of whole numbers alone is taken as it is. */
  gboolean may_be_scale = has_corner || column_holds_measures(&sheet->columns[sheet->width - 1]);
  if (may_be_scale && steps_evenly(row, has_corner) && !steps_evenly(row_at(sheet, index + 1), has_corner))
    return LINE_IN_DOUBT;
  return LINE_RECORD;
}

static gboolean holds_given_name(const Sheet *sheet, const Row *row) {
  const ReadOptions *options = sheet->reading->options;
  for (guint column = 0; column < row->count; column++)
    if (cell_is_named(row_cell(row, column), options->column) ||
        cell_is_named(row_cell(row, column), options->id_column))
      return TRUE;
  return FALSE;
}

static gboolean ends_as_earlier_header(const Sheet *sheet, const Row *row) {
  GStrv names = sheet->reading->earlier_names;
  return names && *names && g_ascii_strcasecmp(names[g_strv_length(names) - 1], row_cell(row, row->count - 1)) == 0;
}

/* Judges the first line that could be a record, where no header stands above it. */
static LineKind judge_first_line(const Sheet *sheet, guint index) {
  const ReadOptions *options = sheet->reading->options;
  const Row *row = row_at(sheet, index);
  if (options->header == HEADER_NO)
    return LINE_RECORD;
  if (holds_given_name(sheet, row))
    return LINE_HEADER;
  LineKind kind = judge_numbered_line(sheet, index);
  if (options->header != HEADER_YES)
    return kind;
  /* What was said of the first file must not cost a bare one its first record. */
  if (kind != LINE_RECORD || ends_as_earlier_header(sheet, row))
    return LINE_HEADER;
  if (sheet->reading->is_later_file)
    return LINE_RECORD;
  return options->header_is_inherited ? LINE_IN_DOUBT : LINE_HEADER;
}

/* The first row that fits the sample, or a damaged one that stands right above it. */
static guint find_first_record(const Sheet *sheet) {
  guint first = 0;
  while (row_at(sheet, first) != sheet->sample->pdata[sheet->sample->len - 1] &&
         (!sheet_row_fits(sheet, row_at(sheet, first)) || row_count_values(row_at(sheet, first)) == 0))
    first++;
  for (guint above = first; above-- > 0 && judge_numbered_line(sheet, first) != LINE_HEADER;) {
    const Row *row = row_at(sheet, above);
    if (row_is_comment(row))
      continue;
    gboolean is_told = sheet->reading->options->header == HEADER_NO && row->starts->len >= sheet->width;
    if (!is_told && (!resembles_record(sheet, row) || is_size_line(sheet, row) || is_set_apart(sheet, above)))
      break;
    first = above;
  }
  /* Between a header and the records, a line with only an id is a record without its values. */
  guint top = first;
  while (top > 0 && row_at(sheet, top - 1)->count < sheet->width &&
         row_at(sheet, top - 1)->starts->len == sheet->width &&
         row_at(sheet, top - 1)->line + 1 == row_at(sheet, top)->line)
    top--;
  gboolean has_header =
      top > 0 && row_at(sheet, top - 1)->count == sheet->width && !row_is_comment(row_at(sheet, top - 1));
  return has_header && row_at(sheet, top - 1)->line + 1 == row_at(sheet, top)->line ? top : first;
}

/* R gives its row names no cell in the header. A title or a decimal comma can leave a line one cell short too. */
static LineKind judge_short_header(const Sheet *sheet, const Row *header, const Row *record) {
  const char *given = sheet->reading->options->id_column;
  if (header->count + 1 != sheet->width || header->line + 1 != record->line || row_is_comment(header))
    return LINE_TITLE;
  if (record->first_letter == '"' && header->first_letter == '"')
    return LINE_HEADER;
  if (header->count == 1 || column_holds_measures(&sheet->columns[0]))
    return LINE_TITLE;
  if (!holds_values(&sheet->columns[0]) || sheet_counts_up(sheet, 0) || g_strcmp0(given, "1") == 0)
    return LINE_HEADER;
  if (given || !sheet_is_distinct(sheet, 0))
    return LINE_TITLE;
  return strchr(", ", sheet->separator) ? LINE_IN_DOUBT : LINE_HEADER;
}

/* Takes a line of text as the header, if it has a name for each column. Anything else is a title. */
static gboolean take_header(Sheet *sheet, const Row *row, const Row *record, GError **error) {
  gboolean by_blanks = strchr(" <>", sheet->separator) != NULL, is_adjacent = row->line + 1 == record->line;
  LineKind short_header = judge_short_header(sheet, row, record);
  const char *prefix = reading_get_prefix(sheet->reading);
  if (is_size_line(sheet, row)) {
    sheet->ids_first = TRUE;
  } else if (by_blanks && g_str_equal(row_cell(row, 0), "#")) {
    /* np.savetxt writes "# x y z". */
    sheet->header = row->count == sheet->width + 1 ? row : NULL;
    sheet->header_shift = sheet->header ? -1 : 0;
  } else if (row->count == sheet->width || (row->count > sheet->width && !by_blanks && !row_is_comment(row))) {
    sheet->header = row;
  } else if (short_header == LINE_IN_DOUBT) {
    return ask(sheet->reading->source, error,
               "line %" G_GUINT64_FORMAT
               " has one name fewer than the rows have cells; give %sid-column 1 if they start with row "
               "names, as R's do, or else %sid-column none",
               row->line, prefix, prefix);
  } else if (short_header == LINE_HEADER) {
    sheet->header = row;
    sheet->header_shift = 1;
    sheet->ids_first = TRUE;
  } else if (!by_blanks && is_adjacent && !row_is_comment(row) && count_filled(row) > 1) {
    return refuse_line(sheet->reading, row->line, error,
                       "the header has %u cells, but the rows have %u; a cell that holds the separator, such as a "
                       "decimal comma, needs quotes",
                       row->count, sheet->width);
  }
  return TRUE;
}

/* Looks at the text above row `first`, and sets `above` to the number of rows that are not its header. */
static gboolean find_header_above(Sheet *sheet, guint first, guint *above, GError **error) {
  guint plain = *above = first;
  while (plain > 0 && row_is_comment(row_at(sheet, plain - 1)))
    plain--;
  if (first == 0)
    return TRUE;
  guint index = (plain > 0 ? plain : first) - 1;
  const Row *row = row_at(sheet, index), *before = index > 0 ? row_at(sheet, index - 1) : NULL;
  if (before && sheet->width > 1 && before->line + 1 == row->line && !row_is_comment(before) &&
      before->count == sheet->width && count_filled(before) + (*row_cell(before, 0) == '\0') == sheet->width)
    return refuse_line(sheet->reading, row->line, error,
                       "is not a record, but the line above it looks like the header; keep one row of names");
  if (!take_header(sheet, row, row_at(sheet, first), error))
    return FALSE;
  if (sheet->header || sheet->ids_first)
    *above = index;
  return TRUE;
}

gboolean sheet_find_header(Sheet *sheet, GError **error) {
  guint first = find_first_record(sheet), above = first;
  const Row *row = row_at(sheet, first);
  sheet->first_line = row->line;
  /* Above a header of numbers stands only a title, unless that line names every column. */
  gboolean may_have_names = judge_numbered_line(sheet, first) != LINE_HEADER ||
                            (first > 0 && row_at(sheet, first - 1)->count == sheet->width);
  if (may_have_names && !find_header_above(sheet, first, &above, error))
    return FALSE;
  gboolean is_below_header =
      sheet->ids_first || (sheet->header && !row_is_comment(sheet->header) && sheet->header->line + 1 == row->line);
  LineKind kind = is_below_header ? LINE_RECORD : judge_first_line(sheet, first);
  /* The header that --header yes means may be further up, or have names that the separator cuts apart. */
  gboolean has_text_above =
      first > 0 && !row_is_comment(row_at(sheet, first - 1)) && row_at(sheet, first - 1)->line + 1 == row->line;
  if ((sheet->header || (has_text_above && judge_numbered_line(sheet, first) == LINE_RECORD)) &&
      sheet->reading->options->header == HEADER_YES)
    kind = LINE_RECORD;
  const char *prefix = reading_get_prefix(sheet->reading);
  if (kind == LINE_IN_DOUBT)
    return ask(sheet->reading->source, error,
               "line %" G_GUINT64_FORMAT " could be a header or a record; give %sheader yes or %sheader no", row->line,
               prefix, prefix);
  if (kind == LINE_HEADER) {
    sheet->header = row;
    sheet->header_shift = 0;
    sheet->first_line = row->line + 1;
    above = first;
  }
  /* Excel's "sep=;" is no news to anybody. */
  while (above > 0 &&
         (row_is_comment(row_at(sheet, above - 1)) || g_str_has_prefix(row_cell(row_at(sheet, above - 1), 0), "sep=")))
    above--;
  if (above > 0)
    reading_warn_of_title(sheet->reading, row_at(sheet, above - 1)->line);
  return TRUE;
}
