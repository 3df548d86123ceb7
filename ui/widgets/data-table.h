/* A table of any number of rows, which asks its owner for each cell as it comes into view.
 *
 * Signals: "sorted", when the user has changed the order; "chosen", when the user has selected a row; "activated", when
 * the user has pressed Enter on the chosen row, or clicked it twice. */
#pragma once

#include "chart/pen.h"

#include <adwaita.h>

#define NO_ROW GTK_INVALID_LIST_POSITION

G_DECLARE_FINAL_TYPE(DataTable, data_table, RIFFLE, DATA_TABLE, AdwBin)

typedef struct {
  const char *title;
  const char *meaning; /* the header's tooltip, or NULL */
  int width;           /* 0 takes the rest */
  gboolean is_drawn;
  gboolean is_number;     /* so it aligns right */
  gboolean is_filler;     /* it is empty, and only takes the rest */
  gboolean keeps_end;     /* a long text loses its start, which suits a path */
  gboolean sorts_by_text; /* instead of by its amounts */
} DataColumn;

typedef struct {
  const char *name; /* for a screen reader */
  const DataColumn *columns;
  guint column_count;
  gboolean is_inert; /* the user can neither sort it nor select a row */
  guint first_order; /* the column that it is sorted by at first */
  gboolean first_descends;
  /* The text may be any bytes. */
  char *(*dup_text)(gpointer owner, guint row, guint column);
  /* With this function the table sorts the rows itself, and they keep the owner's numbers. Without it, the owner puts
   * them in order when it hears "sorted". */
  double (*get_amount)(gpointer owner, guint row, guint column);
  void (*draw)(gpointer owner, guint row, const Pen *pen, int width, int height);
  gboolean (*is_faint)(gpointer owner, guint row); /* or NULL */
} DataTableKind;

DataTable *data_table_new(const DataTableKind *kind, gpointer owner);
/* Call whenever the owner's rows have changed. It scrolls to the top, and selects nothing. */
void data_table_set_rows(DataTable *self, guint count);
/* Call when only the cells' contents have changed. */
void data_table_refresh(DataTable *self);
/* Puts the rows on the clipboard, under a header and with tabs between the cells, and returns how many. It stops at
 * 10,000. Ctrl+C copies the chosen row alone. */
guint data_table_copy(DataTable *self);
GtkColumnViewColumn *data_table_get_column(DataTable *self, guint column);
void data_table_show_column(DataTable *self, guint column, gboolean is_shown);
void data_table_set_title(DataTable *self, guint column, const char *title);

/* The column that the user sorts by. */
guint data_table_get_order(DataTable *self, gboolean *descending);
/* As a click on that header does. */
void data_table_sort(DataTable *self, guint column);
/* The headers cannot take the focus, so a menu sorts too. */
GtkWidget *data_table_new_sort_button(DataTable *self);

guint data_table_get_chosen(DataTable *self);
/* Selects the row, or NO_ROW, and scrolls to it, with no signal. */
void data_table_choose(DataTable *self, guint row);
void data_table_choose_first(DataTable *self);
gboolean data_table_is_at_top(DataTable *self);
