#include "diagnose/report/table.h"

#include "support/printable.h"

#include <string.h>

#define LINE_WIDTH 100
/* A longer cell pushes the rest of its own row along, and leaves the other rows as they are. */
#define WIDEST_COLUMN 44

struct TextTable {
  const char *alignment;
  guint columns;
  GPtrArray *cells; /* row after row */
};

TextTable *text_table_new(const char *alignment) {
  TextTable *table = g_new(TextTable, 1);
  *table = (TextTable){
      .alignment = alignment, .columns = (guint)strlen(alignment), .cells = g_ptr_array_new_with_free_func(g_free)};
  return table;
}

void text_table_free(TextTable *table) {
  g_ptr_array_unref(table->cells);
  g_free(table);
}

void text_table_add_row(TextTable *table, const char *const *cells) {
  for (guint column = 0; column < table->columns; column++)
    g_ptr_array_add(table->cells, printable_dup_line(cells[column] ? cells[column] : ""));
}

static int width_of(const char *text) {
  return (int)g_utf8_strlen(text, -1);
}

/* 0 where the column has only a heading. */
static int measure_column(const TextTable *table, guint column) {
  int width = 0;
  for (guint i = table->columns + column; i < table->cells->len; i += table->columns)
    width = MAX(width, width_of(table->cells->pdata[i]));
  return width > 0 ? CLAMP(width, width_of(table->cells->pdata[column]), WIDEST_COLUMN) : 0;
}

static void print_row(const TextTable *table, guint first_cell, const int *widths, FILE *stream) {
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint column = 0; column < table->columns; column++) {
    const char *cell = table->cells->pdata[first_cell + column];
    int padding = MAX(widths[column] - width_of(cell), 0);
    if (widths[column] == 0)
      continue;
    if (table->alignment[column] == 'r')
      g_string_append_printf(line, "%*s%s  ", padding, "", cell);
    else
      g_string_append_printf(line, "%s%*s  ", cell, padding, "");
  }
  fprintf(stream, "%s\n", g_strchomp(line->str));
}

void text_table_print(const TextTable *table, FILE *stream) {
  if (table->cells->len <= table->columns)
    return;
  g_autofree int *widths = g_new0(int, table->columns);
  for (guint column = 0; column < table->columns; column++)
    widths[column] = measure_column(table, column);
  fputc('\n', stream);
  for (guint first_cell = 0; first_cell < table->cells->len; first_cell += table->columns)
    print_row(table, first_cell, widths, stream);
}

static void print_wrapped(FILE *stream, const char *line, int indent) {
  g_auto(GStrv) words = g_strsplit(line, " ", -1);
  int column = indent;
  for (GStrv word = words; *word; word++) {
    if (column > indent && column + 1 + width_of(*word) > LINE_WIDTH) {
      fprintf(stream, "\n%*s", indent, "");
      column = indent;
    } else if (column > indent) {
      fputc(' ', stream);
      column++;
    }
    fputs(*word, stream);
    column += width_of(*word);
  }
}

void print_paragraph(FILE *stream, const char *lead, const char *text) {
  g_autofree char *printable = g_strchomp(printable_dup(text));
  g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);
  int indent = width_of(lead);
  fputs(lead, stream);
  for (GStrv line = lines; *line; line++) {
    if (line == lines)
      print_wrapped(stream, *line, indent);
    else
      fprintf(stream, "\n%*s%s", **line ? indent : 0, "", *line);
  }
  fputc('\n', stream);
}
