/* Finds a table's separator: the first, in order of preference, that brings out most of its numbers and hashes. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"

#include <string.h>

#define PREVIEW_ROWS 200
#define MIN_PREVIEW_ROWS 4
#define PREVIEW_BYTES (256 * KIB)
/* A hash outweighs any numbers that the name beside it may hold. */
#define HASH_WEIGHT 1000
/* Shorter hex is not taken for a hash beside a name that has spaces. */
#define MIN_NAMED_DIGITS 8

static const char separators[] = SEPARATORS;

guint row_count_values(const Row *row) {
  guint values = 0, short_hex = 0;
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_is_only_hex(cell) && !cell_is_hash(cell) && strlen(cell) <= NAME_HEX_DIGITS)
      short_hex++;
    else
      values += cell_is_only_hex(cell) || cell_parse_number(cell, NULL);
  }
  /* Several very short ones are names, such as "f0,f1,f2". */
  return values + (short_hex == 1);
}

gboolean row_has_hash(const Row *row) {
  for (guint column = 0; column < row->count; column++)
    if (cell_is_hash(row_cell(row, column)))
      return TRUE;
  return FALSE;
}

gboolean row_is_comment(const Row *row) {
  return row_cell(row, 0)[0] == '#' && !cell_is_missing_mark(row_cell(row, 0));
}

void delimited_take_preview(DelimitedText *delimited, char separator, GError **error) {
  g_ptr_array_set_size(delimited->preview, 0);
  delimited->separator = separator;
  lines_rewind(delimited->lines, TRUE);
  guint rows = 0;
  for (gsize bytes = 0; rows < MIN_PREVIEW_ROWS || (rows < PREVIEW_ROWS && bytes < PREVIEW_BYTES);) {
    g_autoptr(Row) row = row_new();
    if (!delimited_read_row(delimited, row, error) || row->count == 0 || delimited->preview->len == G_MAXUINT16)
      return;
    rows += !row_is_comment(row);
    bytes += row->text->len;
    g_ptr_array_add(delimited->preview, g_steal_pointer(&row));
  }
}

/* What follows a decimal comma, as in "1,0300836775116531", can pass for a hash. */
static gboolean has_sure_hash(const Row *row) {
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_is_hash(cell) && (cell_count_integer(cell) == 0 || strlen(cell) > MAX_DECIMAL_DIGITS))
      return TRUE;
  }
  return FALSE;
}

/* A separator that cuts through numbers, as a comma does in "1,5 2,5", leaves cells that only resemble one. */
static guint count_whole_values(const Row *row) {
  guint values = row_count_values(row);
  for (guint column = 0; column < row->count && values > 1; column++)
    values -= !cell_parse_number(row_cell(row, column), NULL) && cell_resembles_number(row_cell(row, column));
  return values;
}

/* Numbers count only in the later half of the rows, so that a title has no say. Comments count only if there is nothing
 * else. */
static guint64 score_separator(DelimitedText *delimited, char separator) {
  delimited_take_preview(delimited, separator, NULL);
  guint64 scores[2] = {0, 0};
  guint rows[2] = {0, 0}, seen[2] = {0, 0};
  for (guint i = 0; i < delimited->preview->len; i++)
    rows[row_is_comment(delimited->preview->pdata[i])]++;
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    gboolean is_comment = row_is_comment(row);
    gboolean is_late = ++seen[is_comment] > rows[is_comment] / 2;
    if (row->starts->len > 1 && has_sure_hash(row))
      scores[is_comment] += HASH_WEIGHT;
    else if (row->starts->len > 1 && is_late)
      scores[is_comment] += count_whole_values(row);
  }
  /* A single line that is no comment may be a header. */
  return scores[FALSE] > 0 || rows[FALSE] > 1 ? scores[FALSE] : scores[TRUE];
}

static char choose_by_score(DelimitedText *delimited) {
  guint64 scores[sizeof separators - 1], best = 0;
  const gsize blank = G_N_ELEMENTS(scores) - 1;
  for (gsize i = 0; i <= blank; i++)
    scores[i] = score_separator(delimited, separators[i]);
  for (gsize i = 0; i < blank; i++)
    best = MAX(best, scores[i]);
  for (gsize i = 0; i < blank; i++) {
    /* Blanks find numbers in names such as "Frame 7", so they outvote only what may be a decimal comma. */
    gboolean blanks_vote = separators[i] == ',' || best == 0 || scores[blank] > best * (HASH_WEIGHT / 10);
    guint64 rival = blanks_vote ? MAX(best, scores[blank]) : best;
    if (rival == 0 || scores[i] * 3 > rival * 2)
      return separators[i];
  }
  return separators[blank];
}

/* Whether, split at blanks, every record is hex at one end and words of a name elsewhere. */
static gboolean has_name_beside_hash(const DelimitedText *delimited, gboolean hash_first) {
  gboolean has_words = FALSE;
  for (guint i = delimited->preview->len / 2; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    if (!row_is_comment(row) && cell_count_hex(row_cell(row, hash_first ? 0 : row->count - 1)) < MIN_NAMED_DIGITS)
      return FALSE;
  }
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    guint hashes = 0;
    for (guint column = 0; column < row->count; column++)
      hashes += cell_is_hash(row_cell(row, column));
    if (hashes > 1)
      return FALSE;
    const char *end = row_cell(row, hash_first ? 0 : row->count - 1);
    has_words |= row->count > 2 && cell_is_only_hex(end) && strlen(end) >= MIN_NAMED_DIGITS &&
                 row_count_values(row) < row->count && !g_str_equal(row_cell(row, 0), "#");
  }
  return has_words;
}

/* "10,25" is two values or one. A header of one name says one; a title or a padded "26,07" leaves it open. */
static gboolean check_decimal_commas(DelimitedText *delimited, GError **error) {
  const Row *above = NULL;
  gboolean is_open = FALSE, has_pair = FALSE;
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    const char *whole = row_cell(row, 0), *fraction = row_cell(row, 1);
    if (row->count <= 2 && cell_count_integer(whole) > 0 && strspn(fraction, G_CSET_DIGITS) == strlen(fraction)) {
      /* A line with an empty one below it is a title. */
      if (above && above == delimited->preview->pdata[i - 1] && above->line + 1 != row->line)
        above = NULL;
      has_pair |= row->count == 2;
      is_open |= (fraction[0] == '0' && fraction[1]) || g_str_equal(whole, "-0");
    } else if (!row_is_comment(row)) {
      if (has_pair)
        return TRUE;
      above = row;
    }
  }
  if (!has_pair || (above && above->starts->len > 1) || delimited->reading->options->decimal_mark == '.')
    return TRUE;
  if (delimited->reading->options->decimal_mark == ',' || (above && !strchr(row_cell(above, 0), ' ')))
    delimited_take_preview(delimited, ';', NULL);
  else if (above || is_open)
    return ask(delimited->reading->source, error,
               "each line could be two whole numbers, or one with a decimal comma; give %sseparator comma or "
               "%sdecimal-mark comma",
               reading_get_prefix(delimited->reading), reading_get_prefix(delimited->reading));
  return TRUE;
}

gboolean delimited_parse_separator(const Reading *reading, char *separator, GError **error) {
  static const Answer names[] = {
      {{"tab"}, '\t'}, {{"\\t"}, '\t'}, {{"space"}, ' '}, {{"comma"}, ','}, {{"semicolon"}, ';'}};
  static const Choices choices = CHOICES("separator", names);
  const char *given = reading->options->separator;
  const Answer *named = choices_find(&choices, given, NULL);
  *separator = (char)(named ? named->value : given[0]);
  if (named || (!given[1] && !g_ascii_isalnum(*given) && !strchr("\"\r\n<>.-+#", *given)))
    return TRUE;
  return ask(reading->source, error, "%sseparator '%s' is not tab, space, comma, semicolon or one mark such as '|'",
             reading_get_prefix(reading), excerpt(given, -1).text);
}

gboolean delimited_choose_separator(DelimitedText *delimited, GError **error) {
  g_autoptr(GError) cause = NULL;
  const ReadOptions *options = delimited->reading->options;
  char separator = 0;
  if (options->separator && !delimited_parse_separator(delimited->reading, &separator, error))
    return FALSE;
  delimited_take_preview(delimited, (char)(separator ? separator : choose_by_score(delimited)), &cause);
  if (cause && delimited->preview->len < MIN(MIN_PREVIEW_ROWS, delimited->reading->limit)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  if (delimited->separator == ',' && !separator && !check_decimal_commas(delimited, error))
    return FALSE;
  if (delimited->separator == ' ' && !options->column && !options->id_column) {
    if (has_name_beside_hash(delimited, TRUE))
      delimited_take_preview(delimited, FIRST_BLANK, NULL);
    else if (has_name_beside_hash(delimited, FALSE))
      delimited_take_preview(delimited, LAST_BLANK, NULL);
  }
  return lines_check(delimited->lines, error);
}
