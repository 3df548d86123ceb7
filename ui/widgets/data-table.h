/* A table of any number of rows, which asks its owner for each cell as it comes into view.
 *
 * Signals: "sorted", when the user has changed the order; "chosen", when the user has selected a row; "activated", when
 * the user has pressed Enter on the chosen row, or clicked it twice. */
#pragma once

#include <adwaita.h>

#define NO_ROW GTK_INVALID_LIST_POSITION

G_DECLARE_FINAL_TYPE(DataTable, data_table, RIFFLE, DATA_TABLE, AdwBin)

typedef struct {
  const char *title;
  int width; /* 0 takes the rest */
} DataColumn;

typedef struct {
  const char *name; /* for a screen reader */
  const DataColumn *columns;
  guint column_count;
  gboolean is_inert; /* the user can neither sort it nor select a row */
  /* The text may be any bytes. */
  char *(*dup_text)(gpointer owner, guint row, guint column);
} DataTableKind;

DataTable *data_table_new(const DataTableKind *kind, gpointer owner);
/* Call whenever the owner's rows have changed. It scrolls to the top, and selects nothing. */
void data_table_set_rows(DataTable *self, guint count);
GtkColumnViewColumn *data_table_get_column(DataTable *self, guint column);

/* The column that the user sorts by, which is at first column 0. */
guint data_table_get_order(DataTable *self, gboolean *descending);
/* As a click on that header does. */
void data_table_sort(DataTable *self, guint column);
/* The headers cannot take the focus, so a menu sorts too. */
GtkWidget *data_table_new_sort_button(DataTable *self);

guint data_table_get_chosen(DataTable *self);
/* Selects the row, or NO_ROW, and scrolls to it, with no signal. */
void data_table_choose(DataTable *self, guint row);
gboolean data_table_is_at_top(DataTable *self);
