/* Tables that hold each vector as a list in one cell, as pandas and PostgreSQL write them. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"
#include "gallery/text/list.h"

#include <string.h>

/* In the preview this takes the place of each list, so that the header and the ids are found as in a number table. */
#define STAND_IN "0.5"

static gboolean shows_list(const DelimitedText *delimited, const Row *row) {
  /* Blanks also find brackets within names, as in "[1] Smith,0.5", so they may only part one word from a last list. */
  if (delimited->separator == ' ' && !delimited->reading->options->separator)
    return row->count == 2 && !strpbrk(row_cell(row, 0), ",;|") && list_count_numbers(row_cell(row, 1)) > 1;
  for (guint column = 0; row->has_list && column < row->count; column++)
    if (list_count_numbers(row_cell(row, column)) > 0)
      return TRUE;
  return FALSE;
}

/* 0 where most records have no list, so that a few odd names do not make a file of lists. */
static guint count_rows_with_lists(const DelimitedText *delimited) {
  guint rows = 0, others = 0;
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    if (shows_list(delimited, row))
      rows++;
    else
      others += !row_is_comment(row) && (rows > 0 || row_count_values(row) > 0);
  }
  return rows >= others ? rows : 0;
}

static gboolean has_brackets(const DelimitedText *delimited) {
  for (guint i = 0; i < delimited->preview->len; i++) {
    const Row *row = delimited->preview->pdata[i];
    for (guint column = 0; column < row->count; column++)
      if (strpbrk(row_cell(row, column), "[{("))
        return TRUE;
  }
  return FALSE;
}

/* The first separator that brings out the most lists, or 0 where none brings out any. */
static char find_separator(DelimitedText *delimited, const char *separators) {
  char best = 0;
  guint most = 0;
  for (const char *separator = separators; *separator; separator++) {
    delimited_take_preview(delimited, *separator, NULL);
    if (!has_brackets(delimited))
      break;
    guint rows = count_rows_with_lists(delimited);
    if (rows > most)
      best = *separator;
    most = MAX(most, rows);
  }
  return best;
}

/* The lists that the preview has in one column. */
typedef struct {
  guint rows;
  guint64 first_line;
  char *first;
} Found;

static void found_clear(gpointer found) {
  g_free(((Found *)found)->first);
}

/* Returns a Found for each column, up to the last that has a list. */
static GArray *replace_lists(DelimitedText *delimited) {
  GArray *columns = g_array_new(FALSE, TRUE, sizeof(Found));
  g_array_set_clear_func(columns, found_clear);
  for (guint i = 0; i < delimited->preview->len; i++) {
    Row *row = delimited->preview->pdata[i];
    row->has_list = FALSE;
    for (guint column = 0; column < row->count; column++) {
      if (list_count_numbers(row_cell(row, column)) == 0)
        continue;
      g_array_set_size(columns, MAX(columns->len, column + 1));
      Found *found = &g_array_index(columns, Found, column);
      if (found->rows++ == 0)
        *found = (Found){.rows = 1, .first_line = row->line, .first = g_strdup(row_cell(row, column))};
      row_replace_cell(row, column, STAND_IN);
      row->has_list = TRUE;
    }
  }
  return columns;
}

static gboolean holds_lists(const DelimitedText *delimited, GArray *found, guint column) {
  guint rows = column < MIN(found->len, delimited->width) ? g_array_index(found, Found, column).rows : 0;
  return rows > 0 && rows * 2 >= delimited->columns[column].filled;
}

/* A hash or many numbers beside the list could be the record too. Clears `chosen` where the hash is surely meant. */
static gboolean check_rivals(const DelimitedText *delimited, GArray *found, guint *chosen, GError **error) {
  const Reading *reading = delimited->reading;
  const char *list = g_array_index(found, Found, *chosen).first, *prefix = reading_get_prefix(reading);
  guint length = list_count_numbers(list), numbers = 0, hash = NO_COLUMN;
  for (guint column = delimited->width; column-- > 0;) {
    const Column *counts = &delimited->columns[column];
    gboolean is_named_hash = counts->hex > 0 && cell_is_hash_name(delimited_get_name(delimited, column));
    if (delimited_is_label(delimited, column) || holds_lists(delimited, found, column))
      continue;
    if (is_named_hash || (column_holds_hex(counts) && counts->hashes > 0))
      hash = column;
    else
      numbers += column_holds_numbers(counts);
  }
  if (hash != NO_COLUMN && reading->content != CONTENT_VECTORS && reading->format->read != table_read) {
    gboolean has_fractions = strchr(list, '.') != NULL, is_long = length > MAX_NUMBERS_BESIDE_HASH;
    if (reading->content == CONTENT_BITS ? is_long && !has_fractions : is_long || has_fractions)
      return ask(reading->source, error, "has both hashes, in %s, and lists, in %s; choose one with %scolumn",
                 delimited_describe(delimited, hash).text, delimited_describe(delimited, *chosen).text, prefix);
    *chosen = NO_COLUMN;
  } else if (numbers > length) {
    return ask(reading->source, error,
               "has both lists, in %s, and %u columns of numbers; give %scolumn %u to match the lists, or else delete "
               "them",
               delimited_describe(delimited, *chosen).text, numbers, prefix, *chosen + 1);
  }
  return TRUE;
}

/* Sets `chosen` to NO_COLUMN where the records are not the lists. */
static gboolean choose_column(const DelimitedText *delimited, GArray *found, guint *chosen, GError **error) {
  const ReadOptions *options = delimited->reading->options;
  g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint column = 0; column < delimited->width; column++) {
    gboolean is_named_ids = cell_rank_as_id_name(delimited_get_name(delimited, column)) > ID_NAME_VAGUE;
    if (holds_lists(delimited, found, column) && !delimited_is_label(delimited, column) &&
        (!is_named_ids || delimited->width == 1))
      g_array_append_val(lists, column);
  }
  if (!delimited_find_column(delimited, "column", options->column, chosen, error))
    return FALSE;
  if (*chosen != NO_COLUMN || lists->len == 0) {
    *chosen = holds_lists(delimited, found, *chosen) ? *chosen : NO_COLUMN;
    return TRUE;
  }
  for (guint i = 0; i < lists->len && *chosen == NO_COLUMN; i++) {
    *chosen = g_array_index(lists, guint, i);
    if (!check_rivals(delimited, found, chosen, error))
      return FALSE;
  }
  if (*chosen != NO_COLUMN && lists->len > 1)
    return delimited_refuse_choice(delimited, lists, "the vector", "column", error);
  return TRUE;
}

typedef struct {
  Lists lists;
  guint column;
} ListColumn;

static gboolean decode_list(const DelimitedText *delimited, const Row *row, guint8 *record, gpointer data,
                            GError **error) {
  ListColumn *list = data;
  return lists_decode(&list->lists, row_cell(row, list->column), line_place(row->line).text, record, error);
}

static gboolean read_lists(DelimitedText *delimited, guint column, const Found *found, GalleryFile *file,
                           GError **error) {
  g_auto(Decoded) decoded = {delimited->reading};
  ListColumn list = {.column = column};
  if (!delimited_choose_ids(delimited, column, error) ||
      !lists_start(&list.lists, delimited->reading, found->first, line_place(found->first_line).text, error) ||
      !delimited_decode(delimited, lists_get_row_bytes(&list.lists), decode_list, &list, &decoded, error))
    return FALSE;
  file->format = "table";
  return lists_finish(&list.lists, &decoded, file, error);
}

gboolean delimited_try_lists(DelimitedText *delimited, GalleryFile *file, gboolean *has_lists, GError **error) {
  char given[2] = {0};
  *has_lists = FALSE;
  if (delimited->reading->options->separator && !delimited_parse_separator(delimited->reading, given, error))
    return FALSE;
  delimited->joins_lists = TRUE;
  char separator = find_separator(delimited, *given ? given : SEPARATORS);
  if (!separator)
    return TRUE;
  delimited_take_preview(delimited, separator, NULL);
  g_autoptr(GArray) found = replace_lists(delimited);
  guint column = NO_COLUMN;
  if (!delimited_examine(delimited, error) ||
      (delimited->width > 0 && !choose_column(delimited, found, &column, error)))
    return FALSE;
  *has_lists = column != NO_COLUMN;
  return !*has_lists || read_lists(delimited, column, &g_array_index(found, Found, column), file, error);
}
