/* Finds a sheet's separator: the one that brings out its numbers and hashes. */
#include "formats/cell.h"
#include "formats/sheet.h"

#include <string.h>

#define PREVIEW_ROWS 200
#define LEAST_PREVIEW_ROWS 4
#define PREVIEW_BYTES (256 * KIB)

/* In order of preference: the later ones also turn up within numbers and names. */
static const char separators[] = "\t;,| ";

guint row_count_values(const Row *row) {
  guint count = 0;
  gboolean has_hex = FALSE;
  for (guint column = 0; column < row->count; column++) {
    const char *cell = row_cell(row, column);
    if (cell_is_hash(cell) || cell_parse_number(cell, NULL))
      count++;
    else
      has_hex |= cell_is_only_hex(cell);
  }
  /* Short hex counts once, since a header such as "f0,f1,f2" is made of it. */
  return count + (guint)has_hex;
}

gboolean row_is_comment(const Row *row) {
  return row_cell(row, 0)[0] == '#' && !cell_is_missing_mark(row_cell(row, 0));
}

/* A row that cannot be split ends the preview, and is reported if reading gets that far. */
static void take_preview(Sheet *sheet, char separator, GError **error) {
  g_ptr_array_set_size(sheet->preview, 0);
  sheet->separator = separator;
  lines_rewind(sheet->lines, TRUE);
  guint rows = 0;
  for (gsize bytes = 0; rows < LEAST_PREVIEW_ROWS || (rows < PREVIEW_ROWS && bytes < PREVIEW_BYTES);) {
    g_autoptr(Row) row = row_new();
    if (!row_read(row, sheet->reading, sheet->lines, separator, error) || row->count == 0 ||
        sheet->preview->len == G_MAXUINT16)
      return;
    rows += !row_is_comment(row);
    bytes += row->text->len;
    g_ptr_array_add(sheet->preview, g_steal_pointer(&row));
  }
}

static guint count_hashes(const Row *row) {
  guint count = 0;
  for (guint column = 0; column < row->count; column++)
    count += cell_is_hash(row_cell(row, column));
  return count;
}

typedef struct {
  guint64 hashes, rows, values; /* the first two count rows */
} Score;

/* Numbers count only in the later half of the rows, so that a title has no say. */
static Score score_rows(const Sheet *sheet, gboolean comments) {
  Score score = {0};
  guint count = 0;
  for (guint i = 0; i < sheet->preview->len; i++)
    count += row_is_comment(sheet->preview->pdata[i]) == comments;
  for (guint i = 0, seen = 0; i < sheet->preview->len; i++) {
    const Row *row = sheet->preview->pdata[i];
    /* A line that is not split says nothing, and "1,5" alone is two numbers. */
    seen += row_is_comment(row) == comments;
    if (row_is_comment(row) != comments || row->starts->len < 2)
      continue;
    guint values = seen > count / 2 ? row_count_values(row) : 0;
    score.hashes += count_hashes(row) > 0;
    score.rows += values > 0;
    score.values += values;
  }
  return score;
}

/* Whether, split at blanks, every record is a hash at one end and words of a name elsewhere. */
static gboolean has_name_beside_hash(const Sheet *sheet, gboolean hash_first) {
  gboolean has_words = FALSE;
  for (guint i = 0; i < sheet->preview->len; i++) {
    const Row *row = sheet->preview->pdata[i];
    guint hashes = row_is_comment(row) ? 0 : count_hashes(row);
    if (hashes > 1 || (hashes == 1 && !cell_is_hash(row_cell(row, hash_first ? 0 : row->count - 1))))
      return FALSE;
    has_words |= hashes == 1 && row->count > 2 && row_count_values(row) < row->count;
  }
  return has_words;
}

static gboolean is_good_enough(char separator, Score score, Score best, guint64 values_by_blanks) {
  if (best.hashes > 0)
    return score.hashes * 2 >= best.hashes;
  /* Blanks find numbers in names such as "Frame 7", so they outvote only what may be a decimal comma. */
  guint64 values = separator == ',' ? MAX(best.values, values_by_blanks) : best.values;
  return score.rows * 2 >= best.rows && score.values * 3 > values * 2;
}

static char choose_by_score(Sheet *sheet) {
  Score scores[sizeof separators - 1], best = {0};
  const gsize blank = G_N_ELEMENTS(scores) - 1;
  for (gsize i = 0; i <= blank; i++) {
    take_preview(sheet, separators[i], NULL);
    scores[i] = score_rows(sheet, FALSE);
    if (scores[i].values + scores[i].hashes == 0 && sheet->preview->len > 0 &&
        row_is_comment(sheet->preview->pdata[sheet->preview->len - 1]))
      scores[i] = score_rows(sheet, TRUE);
    best = (Score){MAX(best.hashes, scores[i].hashes), MAX(best.rows, scores[i].rows),
                   MAX(best.values, i < blank ? scores[i].values : 0)};
  }
  for (gsize i = 0; i < blank; i++)
    if (best.rows + best.hashes == 0 || is_good_enough(separators[i], scores[i], best, scores[blank].values))
      return separators[i];
  return separators[blank];
}

gboolean sheet_choose_separator(Sheet *sheet, GError **error) {
  g_autoptr(GError) cause = NULL;
  const ReadOptions *options = sheet->reading->options;
  take_preview(sheet, choose_by_score(sheet), &cause);
  if (sheet->separator == ' ' && !options->column && !options->id_column) {
    if (has_name_beside_hash(sheet, TRUE))
      take_preview(sheet, FIRST_BLANK, NULL);
    else if (has_name_beside_hash(sheet, FALSE))
      take_preview(sheet, LAST_BLANK, NULL);
  }
  if (cause && sheet->preview->len < MIN(LEAST_PREVIEW_ROWS, sheet->reading->limit)) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
  }
  return lines_check(sheet->lines, error);
}
