#include "gallery/text/rows.h"

#include "gallery/text/cell.h"
#include "gallery/text/list.h"

#include <csv.h>
#include <string.h>

/* Room for a record of single bits, with an id and other columns. */
#define MAX_CELLS (MAX_RECORD_BYTES * 8 + 1024)

typedef struct {
  Row *row;
  gboolean skips_empty, ended;
} Splitting;

typedef struct csv_parser CsvParser;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvParser, csv_free)

Row *row_new(void) {
  Row *row = g_new0(Row, 1);
  row->text = g_string_new(NULL);
  row->starts = g_array_new(FALSE, FALSE, sizeof(guint32));
  return row;
}

void row_free(Row *row) {
  g_string_free(row->text, TRUE);
  g_array_unref(row->starts);
  g_free(row);
}

void row_prepend_empty_cell(Row *row) {
  guint32 start = (guint32)row->text->len;
  g_array_prepend_val(row->starts, start);
  row->count++;
}

void row_replace_cell(Row *row, guint column, const char *text) {
  g_array_index(row->starts, guint32, column) = (guint32)row->text->len;
  g_string_append_len(row->text, text, (gssize)strlen(text) + 1);
}

/* The cell in which the brackets that open in cell `first` have all closed, or else `row->count`. */
static guint find_list_end(const Row *row, guint first) {
  gssize depth = 0;
  for (guint column = first; column < row->count; column++) {
    for (const char *at = row_cell(row, column); (at = strpbrk(at, "[{()}]")); at++)
      depth += strchr("[{(", *at) ? 1 : -1;
    if (depth <= 0)
      return column;
  }
  return row->count;
}

void row_join_lists(Row *row, char separator) {
  guint32 *starts = (guint32 *)(gpointer)row->starts->data;
  guint kept = 0, column = 0;
  row->has_list = FALSE;
  for (gboolean may_close = TRUE; column < row->count; column++) {
    guint last = may_close && list_opens(row_cell(row, column)) ? find_list_end(row, column) : G_MAXUINT;
    may_close = may_close && last != row->count;
    row->has_list |= last < row->count;
    starts[kept++] = starts[column];
    /* The cells lie one after another, each with its terminator. */
    while (last < row->count && column < last)
      row->text->str[starts[++column] - 1] = separator;
  }
  g_array_remove_range(row->starts, kept, row->count - kept);
  row->count = kept;
}

static void row_empty(Row *row) {
  row->count = 0;
  g_string_truncate(row->text, 0);
  g_array_set_size(row->starts, 0);
}

static void add_cell(void *cell, size_t length, void *data) {
  Splitting *splitting = data;
  Row *row = splitting->row;
  const char *text = cell;
  for (; length > 0 && g_ascii_isspace(*text); length--)
    text++;
  while (length > 0 && g_ascii_isspace(text[length - 1]))
    length--;
  if ((length == 0 && splitting->skips_empty) || row->starts->len > MAX_CELLS)
    return;
  guint32 start = (guint32)row->text->len;
  g_array_append_val(row->starts, start);
  if (length > 0) {
    g_string_append_len(row->text, text, (gssize)length);
    row->count = row->starts->len;
  }
  g_string_append_c(row->text, '\0');
}

static void end_row(int terminator, void *data) {
  ((Splitting *)data)->ended = TRUE;
}

static void split_in_two(Row *row, Line line, gboolean at_first) {
  g_autofree char *text = g_strstrip(g_strndup(line.text, line.length));
  gsize length = strlen(text), at = at_first ? strcspn(text, " \t") : length;
  while (!at_first && at > 0 && !g_ascii_isspace(text[at - 1]))
    at--;
  Splitting splitting = {row, TRUE};
  add_cell(text, at, &splitting);
  add_cell(text + at, length - at, &splitting);
}

/* A quote of '\0' means none. */
static void start_parser(CsvParser *parser, char separator, char quote) {
  csv_init(parser, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(parser, (guchar)separator);
  csv_set_quote(parser, (guchar)quote);
}

static gboolean feed(CsvParser *parser, Line line, Splitting *splitting) {
  /* libcsv grows its buffer by a fixed step, which would make a long cell quadratic. */
  csv_set_blk_size(parser, line.length + csv_get_buffer_size(parser) + 1);
  return csv_parse(parser, line.text, line.length, add_cell, end_row, splitting) == line.length &&
         csv_parse(parser, "\n", 1, add_cell, end_row, splitting) == 1;
}

/* Splits a line in which quotes are text. */
static gboolean split_literally(Row *row, Line line, char separator) {
  g_auto(CsvParser) parser = {0};
  start_parser(&parser, separator, '\0');
  row_empty(row);
  return feed(&parser, line, &(Splitting){row, separator == ' '});
}

/* The first column in which a line, taken alone, has a number or hex; or -1. */
static int find_first_value(Line line, char separator) {
  g_autoptr(Row) row = row_new();
  split_literally(row, line, separator);
  for (guint column = 0; row->count > 1 && column < row->count; column++)
    if (cell_parse_number(row_cell(row, column), NULL) || cell_is_only_hex(row_cell(row, column)) ||
        list_opens(row_cell(row, column)))
      return (int)column;
  return -1;
}

typedef enum {
  QUOTE_CLOSED,
  QUOTE_STRAY,
  QUOTE_OPEN,
} QuoteEnd;

/* Whether the line's last quote opens a list, which NumPy wraps over several lines. */
static gboolean ends_in_list(Line line) {
  g_autofree char *text = g_strndup(line.text, line.length);
  const char *quote = strrchr(text, '"');
  const char *bracket = quote && list_opens(quote + 1) ? strchr(quote, '[') : NULL;
  /* The letters are those of exponents, nan, inf, True and False. */
  return bracket && bracket[strspn(bracket, G_CSET_DIGITS "[ ,.+-"
                                                          "aefilnrsuFT")] == '\0';
}

/* A cell may hold line breaks. But where two of its lines have their values in the same place, they are records, and
 * the quote is part of a name. */
static QuoteEnd finish_quoted(CsvParser *parser, Splitting *splitting, Line line, Lines *lines) {
  char separator = (char)csv_get_delim(parser);
  int place = find_first_value(line, separator);
  gboolean is_in_list = ends_in_list(line);
  for (gsize bytes = 0; bytes <= MAX_LINE_BYTES && lines_next(lines, &line); bytes += line.length + 1) {
    int next_place = is_in_list ? -1 : find_first_value(line, separator);
    if (memchr(line.text, ']', line.length) || !is_in_list)
      is_in_list = ends_in_list(line);
    if (next_place >= 0 && next_place == place)
      return QUOTE_STRAY;
    place = next_place >= 0 ? next_place : place;
    if (!feed(parser, line, splitting))
      break;
    if (splitting->ended)
      return QUOTE_CLOSED;
  }
  return QUOTE_OPEN;
}

static gboolean split(Row *row, Line line, Reading *reading, Lines *lines, char separator, GError **error) {
  g_autofree char *copy = NULL;
  if (separator == ' ') {
    copy = g_strndup(line.text, line.length);
    line.text = g_strdelimit(copy, "\t", ' ');
  }
  Splitting splitting = {row, separator == ' '};
  g_auto(CsvParser) parser = {0};
  start_parser(&parser, separator, '"');
  gboolean well_quoted = feed(&parser, line, &splitting);
  if (well_quoted && splitting.ended)
    return TRUE;
  if (well_quoted && separator != ' ' && line.text[0] != '#') {
    /* Reading on may move the buffer that holds the line. */
    copy = g_strndup(line.text, line.length);
    line.text = copy;
    lines_hold(lines);
    QuoteEnd end = finish_quoted(&parser, &splitting, line, lines);
    lines_release(lines, end != QUOTE_CLOSED);
    if (end == QUOTE_CLOSED)
      return TRUE;
    if (end == QUOTE_OPEN)
      return lines_check(lines, error) &&
             refuse_line(reading, line.number, error, "a quote opens a cell but does not close it");
  }
  /* The line was written without quoting, and its quotes are text. */
  if (split_literally(row, line, separator))
    return TRUE;
  return refuse_line(reading, line.number, error, "out of memory");
}

gboolean row_read(Row *row, Reading *reading, Lines *lines, char separator, GError **error) {
  row->count = 0;
  for (Line line; row->count == 0 && lines_next(lines, &line);) {
    row_empty(row);
    row->line = line.number;
    if (line.length == 0)
      continue;
    row->first_letter = line.text[0];
    if (separator == FIRST_BLANK || separator == LAST_BLANK)
      split_in_two(row, line, separator == FIRST_BLANK);
    else if (!split(row, line, reading, lines, separator, error))
      return FALSE;
    if (row->starts->len > MAX_CELLS)
      return refuse_line(reading, row->line, error, "has more cells than the limit of %s", count_text(MAX_CELLS).text);
  }
  return lines_check(lines, error);
}
