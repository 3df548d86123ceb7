#include "gallery/sets/label-column.h"

#include "gallery/text/cell.h"
#include "gallery/text/lines.h"

#include <string.h>

/* A spreadsheet pads each row with empty cells, up to the last column that was ever used. */
static gboolean strip_padding(GString *line) {
  gsize length = line->len;
  while (line->len > 0 && strchr(",;", line->str[line->len - 1]))
    g_string_truncate(line, line->len - 1);
  return line->len < length;
}

/* What follows the quotes of a first cell that has them; else NULL. */
static const char *skip_quoted(const char *line) {
  const char *quote = *line == '"' ? strchr(line + 1, '"') : NULL;
  while (quote && quote[1] == '"')
    quote = strchr(quote + 2, '"');
  return quote ? quote + 1 : NULL;
}

static gboolean is_quoted(const char *line) {
  const char *rest = skip_quoted(line);
  return rest && !*rest;
}

/* A name such as "Smith, J" has a space after its comma, and a table's row has none. But after an index, which is a
 * number or is in R's quotes, a space separates too. */
static gboolean has_several_cells(const char *line) {
  const char *after_index = skip_quoted(line);
  if (!after_index && g_ascii_isdigit(*line))
    after_index = line + strspn(line, G_CSET_DIGITS ".e+");
  if (after_index && *after_index && strchr(" |,;", *after_index))
    return TRUE;
  const char *separator = strpbrk(line, ",;\t");
  return separator && separator[1] != ' ';
}

/* No program writes an exponent without its sign, so "1e5" is a name. */
static gboolean parse_number(const char *text, double *number) {
  const char *exponent = strpbrk(text, "eE");
  return (!exponent || exponent[1] == '+') && cell_parse_whole_number(text, number);
}

static void note_line(LabelColumn *column, GString *line) {
  double number = 0;
  column->rows++;
  column->padded += strip_padding(line);
  if (is_quoted(line->str))
    column->quoted++;
  else if (parse_number(line->str, &number))
    column->numbers++;
  else if (cell_is_missing_mark(line->str))
    column->missing++;
  else
    column->with_several_cells += has_several_cells(line->str);
}

static gboolean is_usual_header(const char *line) {
  static const char *const names[] = {"subject", "person", "identity", "group", "class", "category", "cluster",
                                      "labels",  "photo",  "image",    "video", "path",  NULL};
  g_autofree char *lower = g_ascii_strdown(line, -1);
  return g_strv_contains(names, lower);
}

gboolean label_column_survey(LabelColumn *column, const Ids *lines, const RiffleGallery *gallery, GError **error) {
  g_autoptr(GString) line = g_string_new(NULL);
  gboolean starts_with_word = FALSE, starts_with_header = FALSE;
  for (guint64 row = 0; row < riffle_gallery_get_records(gallery); row++) {
    g_string_truncate(line, 0);
    if (g_cancellable_set_error_if_cancelled(column->reading->cancellable, error) || !ids_read(lines, row, line, error))
      return FALSE;
    note_line(column, line);
    if (row == 0) {
      starts_with_word = column->numbers + column->quoted == 0;
      starts_with_header = is_usual_header(line->str);
    }
  }
  starts_with_header |= starts_with_word && column->numbers > 0 && column->numbers == column->rows - 1;
  /* Where the gallery's length is known, the count of lines has shown that there is no header. */
  if (starts_with_header && gallery_count_unlimited(gallery) == RECORDS_UNKNOWN)
    return refuse_line(column->reading, (guint64)1, error,
                       "looks like a header, and under --limit nothing shows whether it is a label; delete it, or if "
                       "it is a label, put it in quotes");
  return TRUE;
}

/* Digits alone stay as they are, since "007" and "7" may be two subjects. */
static gboolean respell_number(const LabelColumn *column, GString *label, guint64 row, GError **error) {
  double number = 0;
  if (cell_count_integer(label->str) > 0 || !parse_number(label->str, &number))
    return TRUE;
  if (cell_is_rounded(label->str, number))
    return refuse(column->reading->source, error,
                  "the label of row %s, '%s', has been rounded, which may have joined groups; write labels with all "
                  "their digits",
                  count_text(row).text, excerpt(label->str, -1).text);
  g_string_printf(label, "%" G_GINT64_FORMAT, (gint64)number);
  return TRUE;
}

gboolean label_column_clean(const LabelColumn *column, GString *label, guint64 row, GError **error) {
  if (column->padded == column->rows)
    strip_padding(label);
  if (is_quoted(label->str)) {
    g_string_truncate(label, label->len - 1);
    g_string_erase(label, 0, 1);
    g_string_replace(label, "\"\"", "\"", 0);
    return TRUE;
  }
  gboolean has_bare_words = column->numbers + column->quoted + column->missing < column->rows;
  if (!has_bare_words && column->missing < column->rows && cell_is_missing_mark(label->str))
    return refuse(column->reading->source, error,
                  "row %s has no label, but only '%s', so it is in no group; label every row, or put that in quotes",
                  count_text(row).text, excerpt(label->str, -1).text);
  return column->numbers < column->rows || respell_number(column, label, row, error);
}
