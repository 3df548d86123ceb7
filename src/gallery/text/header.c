/* Finds where a table's records start. A line that could be a record, even a damaged one, is never skipped. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"

#include <math.h>
#include <string.h>

typedef enum {
  LINE_RECORD,
  LINE_HEADER,
  LINE_TITLE,
  LINE_IN_DOUBT,
} LineKind;

static const Row *row_at(const DelimitedText *delimited, guint index) {
  return delimited->preview->pdata[index];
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
static gboolean delimited_row_fits(const DelimitedText *delimited, const Row *row) {
  gboolean fits = row->count <= delimited->width;
  for (guint column = 0; column < MIN(row->count, delimited->width); column++)
    if (delimited->columns[column].hashes > 0 && cell_is_hash(row_cell(row, column)))
      return TRUE;
  for (guint column = 0; fits && column < delimited->width; column++)
    fits = !holds_values(&delimited->columns[column]) || cell_fits(&delimited->columns[column], row_cell(row, column));
  return fits;
}

/* A name that holds the separator moves a record's numbers to the right. */
static gboolean ends_as_record(const DelimitedText *delimited, const Row *row) {
  guint numbers = 0;
  for (; numbers < MIN(delimited->width, row->count) &&
         column_holds_numbers(&delimited->columns[delimited->width - 1 - numbers]);
       numbers++)
    if (!cell_parse_number(row_cell(row, row->count - 1 - numbers), NULL))
      return FALSE;
  return numbers > 0 && numbers < delimited->width && row->count > delimited->width;
}

/* "a.jpg" above "b.jpg" is a record, whatever stands in place of its values. */
static gboolean names_file_as_records_do(const DelimitedText *delimited, const Row *row) {
  const char *extension = strrchr(row_cell(delimited->sample->pdata[delimited->sample->len - 1], 0), '.');
  return extension && g_ascii_isalpha(extension[1]) && g_str_has_suffix(row_cell(row, 0), extension);
}

static gboolean resembles_record(const DelimitedText *delimited, const Row *row) {
  if (row->has_list || ends_as_record(delimited, row) || names_file_as_records_do(delimited, row))
    return TRUE;
  guint values = 0, words = row->count > delimited->width ? row->count - delimited->width : 0;
  for (guint column = 0; column < MIN(row->count, delimited->width); column++) {
    const Column *counts = &delimited->columns[column];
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

gboolean delimited_row_is_comment(const DelimitedText *delimited, const Row *row) {
  const char *first = row_cell(row, 0);
  if (!row_is_comment(row) || delimited_row_fits(delimited, row) || (row->has_list && row->count == delimited->width))
    return FALSE;
  return !first[1] || first[1] == ' ' || holds_values(&delimited->columns[0]) || !resembles_record(delimited, row);
}

/* A line with a word and without a hash, which has an empty line below it, is a title. */
static gboolean is_set_apart(const DelimitedText *delimited, guint index) {
  const Row *row = row_at(delimited, index);
  gboolean has_word = FALSE;
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_resembles_hash(cell, strlen(cell), HASH_DIGITS))
      return FALSE;
    has_word |= g_ascii_isalpha(*cell) && !cell_is_missing_mark(cell);
  }
  return has_word && row->count != delimited->width && row_at(delimited, index + 1)->line > row->line + 1;
}

/* word2vec's first line gives the rows and the dimension. */
static gboolean is_size_line(const DelimitedText *delimited, const Row *row) {
  return delimited->separator == ' ' && row->count == 2 && delimited->width > 2 &&
         cell_count_integer(row_cell(row, 0)) > 0 &&
         g_ascii_strtoull(row_cell(row, 1), NULL, 10) == delimited->width - 1 &&
         (column_holds_text(&delimited->columns[0]) || column_holds_measures(&delimited->columns[1]));
}

/* What the cells of a line look like, from column `first` on, where the rows below it have values. */
typedef struct {
  guint count;
  gboolean counts_from_zero;
  gboolean are_labels;     /* distinct whole numbers */
  gboolean is_unlike_rows; /* it could not have been written as the rows below were */
} Numerals;

static Numerals examine_numerals(const DelimitedText *delimited, const Row *row, guint first) {
  Numerals numerals = {.counts_from_zero = TRUE, .are_labels = TRUE};
  gboolean has_integers = FALSE, has_only_bits = delimited->reading->content == CONTENT_BITS, has_hex = FALSE;
  gboolean is_sampled = g_ptr_array_find(delimited->sample, row, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  double last = -1;
  for (guint column = first; column < delimited->width; column++) {
    const Column *counts = &delimited->columns[column];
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
static LineKind judge_numbered_line(const DelimitedText *delimited, guint index) {
  const Row *row = row_at(delimited, index);
  if (row->count != delimited->width || index + 1 == delimited->preview->len || row_has_hash(row) || row->has_list)
    return LINE_RECORD;
  const char *corner = row_cell(row, 0);
  /* "f0" may name a column of numbers, or be the only hash of its list that has a letter. */
  if (delimited->width == 1 && delimited->columns[0].only_hex == 1 && cell_is_only_hex(corner) &&
      strlen(corner) <= NAME_HEX_DIGITS && column_holds_hex(&delimited->columns[0]))
    return LINE_IN_DOUBT;
  gboolean has_corner = !cell_parse_number(corner, NULL) && !cell_resembles_number(corner) && delimited->width > 1;
  gboolean names_ids = has_corner && (!*corner || cell_rank_as_id_name(corner) != ID_NAME_NONE);
  gboolean is_no_record = has_corner && !delimited_row_fits(delimited, row);
  Numerals numerals = examine_numerals(delimited, row, has_corner ? 1 : 0);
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
      (is_no_record || (numerals.is_unlike_rows && delimited->sample->len > 2)))
    return LINE_IN_DOUBT;
  /* A table of whole numbers alone is taken as it is. */
  gboolean may_be_scale = has_corner || column_holds_measures(&delimited->columns[delimited->width - 1]);
  if (may_be_scale && steps_evenly(row, has_corner) && !steps_evenly(row_at(delimited, index + 1), has_corner))
    return LINE_IN_DOUBT;
  return LINE_RECORD;
}

static gboolean holds_given_name(const DelimitedText *delimited, const Row *row) {
  const ReadOptions *options = delimited->reading->options;
  for (guint column = 0; column < row->count; column++)
    if (cell_is_named(row_cell(row, column), options->column) ||
        cell_is_named(row_cell(row, column), options->id_column))
      return TRUE;
  return FALSE;
}

static gboolean ends_as_earlier_header(const DelimitedText *delimited, const Row *row) {
  GStrv names = delimited->reading->earlier_names;
  return names && *names && g_ascii_strcasecmp(names[g_strv_length(names) - 1], row_cell(row, row->count - 1)) == 0;
}

/* Judges the first line that could be a record, where no header stands above it. */
static LineKind judge_first_line(const DelimitedText *delimited, guint index) {
  const ReadOptions *options = delimited->reading->options;
  const Row *row = row_at(delimited, index);
  if (options->header == HEADER_NO)
    return LINE_RECORD;
  if (holds_given_name(delimited, row))
    return LINE_HEADER;
  LineKind kind = judge_numbered_line(delimited, index);
  if (options->header != HEADER_YES)
    return kind;
  /* What was said of the first file must not cost a bare one its first record. */
  if (kind != LINE_RECORD || ends_as_earlier_header(delimited, row))
    return LINE_HEADER;
  if (delimited->reading->is_later_file)
    return LINE_RECORD;
  return options->header_is_inherited ? LINE_IN_DOUBT : LINE_HEADER;
}

/* The first row that fits the sample, or a damaged one that stands right above it. */
static guint find_first_record(const DelimitedText *delimited) {
  guint first = 0;
  while (row_at(delimited, first) != delimited->sample->pdata[delimited->sample->len - 1] &&
         (!delimited_row_fits(delimited, row_at(delimited, first)) || row_count_values(row_at(delimited, first)) == 0))
    first++;
  for (guint above = first; above-- > 0 && judge_numbered_line(delimited, first) != LINE_HEADER;) {
    const Row *row = row_at(delimited, above);
    if (row_is_comment(row))
      continue;
    gboolean is_told = delimited->reading->options->header == HEADER_NO && row->starts->len >= delimited->width;
    if (!is_told &&
        (!resembles_record(delimited, row) || is_size_line(delimited, row) || is_set_apart(delimited, above)))
      break;
    first = above;
  }
  /* Between a header and the records, a line with only an id is a record without its values. */
  guint top = first;
  while (top > 0 && row_at(delimited, top - 1)->count < delimited->width &&
         row_at(delimited, top - 1)->starts->len == delimited->width &&
         row_at(delimited, top - 1)->line + 1 == row_at(delimited, top)->line)
    top--;
  gboolean has_header =
      top > 0 && row_at(delimited, top - 1)->count == delimited->width && !row_is_comment(row_at(delimited, top - 1));
  return has_header && row_at(delimited, top - 1)->line + 1 == row_at(delimited, top)->line ? top : first;
}

/* R gives its row names no cell in the header. A title or a decimal comma can leave a line one cell short too. */
static LineKind judge_short_header(const DelimitedText *delimited, const Row *header, const Row *record) {
  const char *given = delimited->reading->options->id_column;
  if (header->count + 1 != delimited->width || header->line + 1 != record->line || row_is_comment(header))
    return LINE_TITLE;
  if (record->first_letter == '"' && header->first_letter == '"')
    return LINE_HEADER;
  if (header->count == 1 || column_holds_measures(&delimited->columns[0]))
    return LINE_TITLE;
  if (!holds_values(&delimited->columns[0]) || delimited_counts_up(delimited, 0) || g_strcmp0(given, "1") == 0)
    return LINE_HEADER;
  if (given || !delimited_is_distinct(delimited, 0))
    return LINE_TITLE;
  return strchr(", ", delimited->separator) ? LINE_IN_DOUBT : LINE_HEADER;
}

/* Takes a line of text as the header, if it has a name for each column. Anything else is a title. */
static gboolean take_header(DelimitedText *delimited, const Row *row, const Row *record, GError **error) {
  gboolean by_blanks = strchr(" <>", delimited->separator) != NULL, is_adjacent = row->line + 1 == record->line;
  LineKind short_header = judge_short_header(delimited, row, record);
  const char *prefix = reading_get_prefix(delimited->reading);
  if (is_size_line(delimited, row)) {
    delimited->ids_first = TRUE;
  } else if (by_blanks && g_str_equal(row_cell(row, 0), "#")) {
    /* np.savetxt writes "# x y z". */
    delimited->header = row->count == delimited->width + 1 ? row : NULL;
    delimited->header_shift = delimited->header ? -1 : 0;
  } else if (row->count == delimited->width || (row->count > delimited->width && !by_blanks && !row_is_comment(row))) {
    delimited->header = row;
  } else if (short_header == LINE_IN_DOUBT) {
    return ask(delimited->reading->source, error,
               "line %" G_GUINT64_FORMAT
               " has one name fewer than the rows have cells; give %sid-column 1 if they start with row "
               "names, as R's do, or else %sid-column none",
               row->line, prefix, prefix);
  } else if (short_header == LINE_HEADER) {
    delimited->header = row;
    delimited->header_shift = 1;
    delimited->ids_first = TRUE;
  } else if (!by_blanks && is_adjacent && !row_is_comment(row) && count_filled(row) > 1) {
    return refuse_line(delimited->reading, row->line, error,
                       "the header has %u cells, but the rows have %u; a cell that holds the separator, such as a "
                       "decimal comma, needs quotes",
                       row->count, delimited->width);
  }
  return TRUE;
}

/* Looks at the text above row `first`, and sets `above` to the number of rows that are not its header. */
static gboolean find_header_above(DelimitedText *delimited, guint first, guint *above, GError **error) {
  guint plain = *above = first;
  while (plain > 0 && row_is_comment(row_at(delimited, plain - 1)))
    plain--;
  if (first == 0)
    return TRUE;
  guint index = (plain > 0 ? plain : first) - 1;
  const Row *row = row_at(delimited, index), *before = index > 0 ? row_at(delimited, index - 1) : NULL;
  if (before && delimited->width > 1 && before->line + 1 == row->line && !row_is_comment(before) &&
      before->count == delimited->width && count_filled(before) + (*row_cell(before, 0) == '\0') == delimited->width)
    return refuse_line(delimited->reading, row->line, error,
                       "is not a record, but the line above it looks like the header; keep one row of names");
  if (!take_header(delimited, row, row_at(delimited, first), error))
    return FALSE;
  if (delimited->header || delimited->ids_first)
    *above = index;
  return TRUE;
}

gboolean delimited_find_header(DelimitedText *delimited, GError **error) {
  guint first = find_first_record(delimited), above = first;
  const Row *row = row_at(delimited, first);
  delimited->first_line = row->line;
  /* Above a header of numbers stands only a title, unless that line names every column. */
  gboolean may_have_names = judge_numbered_line(delimited, first) != LINE_HEADER ||
                            (first > 0 && row_at(delimited, first - 1)->count == delimited->width);
  if (may_have_names && !find_header_above(delimited, first, &above, error))
    return FALSE;
  gboolean is_below_header = delimited->ids_first || (delimited->header && !row_is_comment(delimited->header) &&
                                                      delimited->header->line + 1 == row->line);
  LineKind kind = is_below_header ? LINE_RECORD : judge_first_line(delimited, first);
  /* The header that --header yes means may be further up, or have names that the separator cuts apart. */
  gboolean has_text_above =
      first > 0 && !row_is_comment(row_at(delimited, first - 1)) && row_at(delimited, first - 1)->line + 1 == row->line;
  if ((delimited->header || (has_text_above && judge_numbered_line(delimited, first) == LINE_RECORD)) &&
      delimited->reading->options->header == HEADER_YES)
    kind = LINE_RECORD;
  const char *prefix = reading_get_prefix(delimited->reading);
  if (kind == LINE_IN_DOUBT)
    return ask(delimited->reading->source, error,
               "line %" G_GUINT64_FORMAT " could be a header or a record; give %sheader yes or %sheader no", row->line,
               prefix, prefix);
  if (kind == LINE_HEADER) {
    delimited->header = row;
    delimited->header_shift = 0;
    delimited->first_line = row->line + 1;
    above = first;
  }
  /* Excel's "sep=;" is no news to anybody. */
  while (above > 0 && (row_is_comment(row_at(delimited, above - 1)) ||
                       g_str_has_prefix(row_cell(row_at(delimited, above - 1), 0), "sep=")))
    above--;
  if (above > 0)
    reading_warn_of_title(delimited->reading, row_at(delimited, above - 1)->line);
  return TRUE;
}
