/* What a sheet's columns hold, how users name them, and which holds the ids. */
#include "formats/cell.h"
#include "formats/sheet.h"
#include "support/error.h"

#include <string.h>

#define MOST_LISTED 12

gboolean column_holds_hashes(const Column *column) {
  return column->hashes > 0 && column->hex * 2 >= column->filled;
}

gboolean column_holds_numbers(const Column *column) {
  return column->filled > 0 && column->near_numbers * 2 >= column->filled && !column_holds_hashes(column);
}

gboolean column_holds_long_integers(const Column *column) {
  return column->long_integers * 2 > column->filled;
}

gboolean column_holds_hex(const Column *column) {
  return column_holds_hashes(column) || (column->only_hex > 0 && column->hex * 2 > column->filled &&
                                         !column->hex_varies && column->hex_digits % 2 == 0);
}

gboolean column_holds_text(const Column *column) {
  return column->filled > 0 && !column_holds_numbers(column) && !column_holds_hashes(column);
}

const char *sheet_get_name(const Sheet *sheet, guint column) {
  if (!sheet->header || column < sheet->header_shift)
    return "";
  const char *name = row_cell(sheet->header, column - sheet->header_shift);
  return column == 0 && *name == '#' ? name + strspn(name, "# ") : name;
}

Excerpt sheet_describe(const Sheet *sheet, guint column) {
  const char *name = sheet_get_name(sheet, column);
  Excerpt result;
  g_snprintf(result.text, sizeof result.text, *name ? "column %u (%s)" : "column %u", column + 1,
             excerpt(name, -1).text);
  return result;
}

static char *dup_list(const Sheet *sheet, GArray *columns) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < MIN(columns->len, MOST_LISTED); i++)
    g_string_append_printf(list, "%s%s", i > 0 ? ", " : "",
                           sheet_describe(sheet, g_array_index(columns, guint, i)).text);
  if (columns->len > MOST_LISTED)
    g_string_append_printf(list, " and %u more", columns->len - MOST_LISTED);
  return g_string_free(list, FALSE);
}

gboolean sheet_refuse_choice(const Sheet *sheet, GArray *candidates, const char *content, const char *option,
                             GError **error) {
  g_autofree char *list = dup_list(sheet, candidates);
  return fail(error, RIFFLE_ERROR_USAGE, "%s: several columns could hold %s: %s; choose one with %s",
              source_get_name(sheet->reading->source), content, list, option);
}

static char *dup_folded(const char *name) {
  g_autofree char *valid = g_strstrip(g_utf8_make_valid(name, -1));
  g_autofree char *folded = g_utf8_casefold(valid, -1);
  return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT);
}

gboolean sheet_find_column(const Sheet *sheet, const char *option, const char *given, guint *column, GError **error) {
  *column = NO_COLUMN;
  guint64 number = 0;
  if (!given || sheet->width == 1)
    return TRUE;
  if (g_ascii_string_to_unsigned(given, 10, 1, sheet->width, &number, NULL)) {
    *column = (guint)number - 1;
    return TRUE;
  }
  if (!sheet->header && cell_count_integer(given) == 0) {
    reading_warn(sheet->reading, "has no header, so %s %s does not apply to it", option, given);
    return TRUE;
  }
  g_autofree char *wanted = dup_folded(given);
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(guint)), named = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < sheet->width; i++) {
    g_autofree char *name = dup_folded(sheet_get_name(sheet, i));
    g_array_append_val(all, i);
    if (g_str_equal(name, wanted))
      g_array_append_val(named, i);
  }
  if (named->len > 1)
    return sheet_refuse_choice(sheet, named, "that name", "its number", error);
  if (named->len == 1) {
    *column = g_array_index(named, guint, 0);
    return TRUE;
  }
  g_autofree char *list = dup_list(sheet, all);
  return fail(error, RIFFLE_ERROR_USAGE, "%s: %s %s names none of its columns: %s",
              source_get_name(sheet->reading->source), option, given, list);
}

static gboolean is_distinct(const Sheet *sheet, guint column) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < sheet->typical->len; i++)
    if (!g_hash_table_add(seen, (char *)row_cell(sheet->typical->pdata[i], column)))
      return FALSE;
  return TRUE;
}

/* Without a header, PDQ's tools name a cell within it: "filename=a.jpg". */
static int rank_name(const Sheet *sheet, guint column) {
  if (sheet->header)
    return *sheet_get_name(sheet, column) || column == 0 ? cell_rank_as_id_name(sheet_get_name(sheet, column)) : 0;
  const char *cell = row_cell(sheet->typical->pdata[0], column), *equals = strchr(cell, '=');
  g_autofree char *key = equals && equals > cell ? g_strndup(cell, (gsize)(equals - cell)) : NULL;
  return key ? cell_rank_as_id_name(key) : 0;
}

/* A telling name counts most, then text, then a column that never repeats. 0 rules the column out. */
static int rank_as_ids(const Sheet *sheet, guint column, gboolean in_table) {
  const Column *counts = &sheet->columns[column];
  int name = rank_name(sheet, column);
  gboolean is_text = column_holds_text(counts) || (in_table && column_holds_hashes(counts));
  if (counts->filled == 0 || (name == 0 && !is_text))
    return 0;
  return (name > 1 ? name * 8 : 0) + is_text * 4 + is_distinct(sheet, column) * 2 + (name == 1);
}

gboolean sheet_choose_ids(Sheet *sheet, guint hash_column, GError **error) {
  const ReadOptions *options = sheet->reading->options;
  if (options->id_column && g_ascii_strcasecmp(options->id_column, "none") == 0)
    return TRUE;
  if (!sheet_find_column(sheet, "--id-column", options->id_column, &sheet->id_column, error))
    return FALSE;
  if (sheet->id_column != NO_COLUMN || sheet->width == 1)
    return TRUE;
  g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(guint));
  int best_rank = 1;
  for (guint column = 0; column < sheet->width; column++) {
    int rank = column == hash_column ? 0 : rank_as_ids(sheet, column, hash_column == NO_COLUMN);
    if (rank > best_rank)
      g_array_set_size(best, 0);
    if (rank >= best_rank)
      g_array_append_val(best, column);
    best_rank = MAX(best_rank, rank);
  }
  if (best->len > 1 && !options->ids_path)
    return sheet_refuse_choice(sheet, best, "the ids", "--id-column", error);
  if (best->len > 0)
    sheet->id_column = g_array_index(best, guint, 0);
  else if (hash_column != NO_COLUMN && sheet->width == 2)
    sheet->id_column = 1 - hash_column;
  return TRUE;
}
