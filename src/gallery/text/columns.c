/* What a table's columns hold, how users name them, and which holds the ids. */
#include "gallery/text/cell.h"
#include "gallery/text/delimited.h"

#include <string.h>

#define MAX_LISTED 12

gboolean column_holds_hex(const Column *column) {
  if (column->hashes > 0 && column->hashes * 2 >= column->hex)
    return column->hex * 2 >= column->filled;
  if (column->hex * 2 <= column->filled || column->width_changes * 2 >= column->hex)
    return FALSE;
  if (column->bit_strings == column->hex && column->most_digits >= HASH_DIGITS)
    return TRUE;
  /* Short hex is often all digits, so it needs letters in a good share of its cells. */
  return column->most_digits >= 2 * NAME_HEX_DIGITS ? column->only_hex > 0 : column->only_hex * 3 >= column->filled;
}

gboolean column_holds_numbers(const Column *column) {
  gboolean is_long_hex = column_holds_hex(column) && column->most_digits > NAME_HEX_DIGITS;
  /* Ids are seldom fractions, so a few among words such as "<LOD" make it a column of numbers with gaps. */
  gboolean has_fractions = (column->numbers - column->wholes - column->truths) * 4 > column->filled;
  return column->filled > 0 && (column->near_numbers * 2 >= column->filled || has_fractions) && !is_long_hex;
}

gboolean column_holds_text(const Column *column) {
  return column->filled > 0 && !column_holds_numbers(column);
}

gboolean column_holds_measures(const Column *column) {
  return column_holds_numbers(column) && column->wholes < column->numbers;
}

static const char *sampled_cell(const DelimitedText *delimited, guint index, guint column) {
  return row_cell(delimited->sample->pdata[index], column);
}

gboolean delimited_counts_up(const DelimitedText *delimited, guint column) {
  guint rows = delimited->sample->len;
  for (guint i = 1; i < rows; i++)
    if (g_ascii_strtod(sampled_cell(delimited, i, column), NULL) !=
        g_ascii_strtod(sampled_cell(delimited, i - 1, column), NULL) + 1)
      return FALSE;
  return rows > 1 && delimited->columns[column].wholes == rows;
}

gboolean delimited_is_distinct(const DelimitedText *delimited, guint column) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < delimited->sample->len; i++)
    if (!g_hash_table_add(seen, (char *)sampled_cell(delimited, i, column)))
      return FALSE;
  return TRUE;
}

const char *delimited_get_name(const DelimitedText *delimited, guint column) {
  if (!delimited->header || (int)column < delimited->header_shift)
    return "";
  const char *name = row_cell(delimited->header, (guint)((int)column - delimited->header_shift));
  return column == 0 && *name == '#' ? name + strspn(name, "# ") : name;
}

gboolean delimited_names_form_series(const DelimitedText *delimited, guint column) {
  const char *name = delimited_get_name(delimited, column), *next = delimited_get_name(delimited, column + 1);
  gsize stem = strcspn(name, G_CSET_DIGITS);
  return name[stem] && strncmp(name, next, stem) == 0 && g_ascii_isdigit(next[stem]);
}

Excerpt delimited_describe(const DelimitedText *delimited, guint column) {
  const char *name = delimited_get_name(delimited, column);
  Excerpt result;
  g_snprintf(result.text, sizeof result.text, *name ? "column %u (%s)" : "column %u", column + 1,
             excerpt(name, -1).text);
  return result;
}

static char *dup_list(const DelimitedText *delimited, GArray *columns) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(columns->len, MAX_LISTED); i++)
    g_string_append_printf(list, "%s%s", i > 0 ? ", " : "",
                           delimited_describe(delimited, g_array_index(columns, guint, i)).text);
  if (columns->len > MAX_LISTED)
    g_string_append_printf(list, " and %u more", columns->len - MAX_LISTED);
  return g_string_free(list, FALSE);
}

gboolean delimited_refuse_choice(const DelimitedText *delimited, GArray *candidates, const char *content,
                                 const char *option, GError **error) {
  g_autofree char *list = dup_list(delimited, candidates);
  return ask(delimited->reading->source, error, "several columns could hold %s: %s; choose one with %s%s", content,
             list, reading_get_prefix(delimited->reading), option);
}

static char *dup_folded(const char *name) {
  g_autofree char *valid = g_strstrip(g_utf8_make_valid(name, -1));
  g_autofree char *folded = g_utf8_casefold(valid, -1);
  return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT);
}

static gboolean is_same_name(const char *name, const char *other) {
  g_autofree char *folded = dup_folded(name), *other_folded = dup_folded(other);
  return g_str_equal(folded, other_folded);
}

static gboolean is_none(const char *given) {
  return given && g_ascii_strcasecmp(given, "none") == 0;
}

gboolean cell_is_named(const char *cell, const char *given) {
  return given && !is_none(given) && cell_count_integer(given) == 0 && is_same_name(cell, given);
}

gboolean delimited_find_column(const DelimitedText *delimited, const char *option, const char *given, guint *column,
                               GError **error) {
  *column = NO_COLUMN;
  guint64 number = 0;
  if (!given || delimited->width == 1)
    return TRUE;
  if (g_ascii_string_to_unsigned(given, 10, 1, delimited->width, &number, NULL)) {
    *column = (guint)number - 1;
    return TRUE;
  }
  if (!delimited->header && cell_count_integer(given) == 0)
    return TRUE;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(guint)), named = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < delimited->width; i++) {
    g_array_append_val(all, i);
    if (is_same_name(delimited_get_name(delimited, i), given))
      g_array_append_val(named, i);
  }
  if (named->len > 1)
    return delimited_refuse_choice(delimited, named, "that name", option, error);
  if (named->len == 1) {
    *column = g_array_index(named, guint, 0);
    return TRUE;
  }
  g_autofree char *list = dup_list(delimited, all);
  return ask(delimited->reading->source, error, "%s%s %s names none of its columns: %s",
             reading_get_prefix(delimited->reading), option, given, list);
}

/* Without a header, PDQ's tools name a cell within it: "filename=a.jpg". */
static IdName rank_name(const DelimitedText *delimited, guint column) {
  const char *name = delimited_get_name(delimited, column), *cell = sampled_cell(delimited, 0, column),
             *equals = strchr(cell, '=');
  /* The levels of an index from pandas come first, and have no names. */
  gboolean is_index = delimited->header && !*name && (column == 0 || !*delimited_get_name(delimited, column - 1));
  if (is_index || (column == 0 && delimited->ids_first))
    return ID_NAME_COUNTER;
  g_autofree char *key = !delimited->header && equals ? g_strndup(cell, (gsize)(equals - cell)) : NULL;
  return cell_rank_as_id_name(key ? key : name);
}

gboolean delimited_is_label(const DelimitedText *delimited, guint column) {
  const char *given = delimited->reading->options->id_column;
  if (delimited->width == 1 || column == NO_COLUMN)
    return FALSE;
  if (given &&
      (g_ascii_strtoull(given, NULL, 10) == column + 1 || cell_is_named(delimited_get_name(delimited, column), given)))
    return TRUE;
  if (column == 0 && delimited->ids_first)
    return TRUE;
  return !is_none(given) && rank_name(delimited, column) > ID_NAME_VAGUE &&
         !column_holds_measures(&delimited->columns[column]);
}

/* A telling name counts most, then text, then a column that never repeats. 0 rules the column out. */
static int rank_as_ids(const DelimitedText *delimited, guint column, gboolean in_table) {
  const Column *counts = &delimited->columns[column];
  IdName name = rank_name(delimited, column);
  gboolean is_text = column_holds_text(counts) && (in_table || counts->hashes == 0);
  gboolean is_named =
      delimited_is_label(delimited, column) || (name == ID_NAME_VAGUE && !in_table && !column_holds_measures(counts));
  if (counts->filled == 0 || (!is_named && !is_text))
    return 0;
  int by_name = name == ID_NAME_COUNTER ? 0 : (int)name;
  return by_name * 8 + is_text * 4 + delimited_is_distinct(delimited, column) * 2 + (name == ID_NAME_COUNTER);
}

gboolean delimited_choose_ids(DelimitedText *delimited, guint hash_column, GError **error) {
  const ReadOptions *options = delimited->reading->options;
  if (is_none(options->id_column))
    return TRUE;
  if (!delimited_find_column(delimited, "id-column", options->id_column, &delimited->id_column, error))
    return FALSE;
  if (delimited->id_column != NO_COLUMN || delimited->width == 1)
    return TRUE;
  g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(guint));
  int best_rank = 1;
  for (guint column = 0; column < delimited->width; column++) {
    int rank = column == hash_column ? 0 : rank_as_ids(delimited, column, hash_column == NO_COLUMN);
    if (rank > best_rank)
      g_array_set_size(best, 0);
    if (rank >= best_rank)
      g_array_append_val(best, column);
    best_rank = MAX(best_rank, rank);
  }
  if (best->len > 1 && !options->ids_path)
    return delimited_refuse_choice(delimited, best, "the ids", "id-column", error);
  if (best->len > 0)
    delimited->id_column = g_array_index(best, guint, 0);
  else if (hash_column != NO_COLUMN && delimited->width == 2 &&
           !column_holds_measures(&delimited->columns[1 - hash_column]))
    delimited->id_column = 1 - hash_column;
  return TRUE;
}
