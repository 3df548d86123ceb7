/* Lines split into cells. */
#pragma once

#include "gallery/text/lines.h"

/* Besides a letter and ' ', which stands for any run of blanks, a separator may be one of these. They split a line in
 * two, so that a name beside a hash keeps its spaces. */
#define FIRST_BLANK '<'
#define LAST_BLANK '>'

/* Cells have no space around them, and those that are empty at the end do not count. */
typedef struct {
  guint64 line;
  guint count;
  char first_letter; /* of the line, so perhaps a quote or a space */
  gboolean has_list; /* see `row_join_lists` */
  GString *text;     /* the cells, each with its terminator */
  GArray *starts;
} Row;

Row *row_new(void);
void row_free(Row *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Row, row_free)

/* "" beyond the last. */
static inline const char *row_cell(const Row *row, guint column) {
  return column < row->count ? row->text->str + g_array_index(row->starts, guint32, column) : "";
}

void row_prepend_empty_cell(Row *row);
void row_replace_cell(Row *row, guint column, const char *text);
/* Makes one cell of each list that the separator has cut up, and sets `has_list`. */
void row_join_lists(Row *row, char separator);

/* Reads the next row that is not empty. At the end, leaves `row` with no cells. */
gboolean row_read(Row *row, Reading *reading, Lines *lines, char separator, GError **error);
