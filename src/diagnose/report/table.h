/* Text for a terminal: tables and wrapped paragraphs. Control characters from a trace never reach the stream. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct TextTable TextTable;

/* `alignment` has a letter for each column: 'l' for left, 'r' for right. It must outlive the table. */
TextTable *text_table_new(const char *alignment);
void text_table_free(TextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

/* Takes a cell for each column; NULL is an empty one. The first row holds the headings. */
void text_table_add_row(TextTable *table, const char *const *cells);
/* Prints a blank line and the table, less the columns that have only a heading. Prints nothing if all have. */
void text_table_print(const TextTable *table, FILE *stream);

/* Wraps the first line of `text` after `lead`, and indents the rest as far. Further lines, such as those of a build
 * log, keep their own layout. */
void print_paragraph(FILE *stream, const char *lead, const char *text);
