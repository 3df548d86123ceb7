#include "widgets/data-table.h"

#include "model/row-model.h"
#include "widgets/labels.h"

#include <string.h>

#define ROWS_WITH_WIDGETS 200
#define CELLS_A_FRAME 200
#define FAINT_OPACITY 0.5
/* Of a column that takes the rest. */
#define LEAST_CHARACTERS 20
#define LEAST_END_CHARACTERS 13
#define LEAST_DRAWN_WIDTH 120
/* More would stall the window. */
#define MAX_COPIED_ROWS 10000

typedef struct {
  DataTable *table;
  guint index;
  GtkColumnViewColumn *view;
} Column;

typedef struct {
  guint row;
  double amount;
  char *text; /* or NULL */
} SortedRow;

struct _DataTable {
  AdwBin parent;
  const DataTableKind *kind;
  gpointer owner;
  RowModel *model; /* the view's, as is `selection` */
  GtkSelectionModel *selection;
  GtkColumnView *view;
  Column *columns;
  GMenu *sort_menu;  /* NULL until a button asks for it */
  guint asked;       /* the column whose sorter was called last */
  GHashTable *cells; /* each bound GtkListItem -> its Column */
  guint count;
  GArray *order;     /* of SortedRow, where the table sorts */
  gboolean is_stale; /* the view has yet to take the latest rows */
  guint filler;      /* set until the model has all the rows */
  guint chosen;
  gboolean is_choosing;
};

G_DEFINE_FINAL_TYPE(DataTable, data_table, ADW_TYPE_BIN)

static guint row_at(DataTable *self, guint position) {
  return position < self->order->len ? g_array_index(self->order, SortedRow, position).row : position;
}

static guint position_of(DataTable *self, guint row) {
  for (guint position = 0; position < self->order->len; position++) {
    if (row_at(self, position) == row)
      return position;
  }
  return row;
}

static void draw_cell(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer item) {
  DataTable *self = RIFFLE_DATA_TABLE(gtk_widget_get_ancestor(GTK_WIDGET(area), data_table_get_type()));
  g_auto(Pen) pen = pen_for_widget(GTK_WIDGET(area), cairo);
  self->kind->draw(self->owner, row_at(self, gtk_list_item_get_position(item)), &pen, width, height);
}

/* An inscription's size ignores its text, so scrolling measures nothing. */
static void on_setup(const Column *column, GtkListItem *item) {
  const DataColumn *look = &column->table->kind->columns[column->index];
  GtkWidget *cell = NULL;
  if (look->is_filler)
    return;
  if (look->is_drawn) {
    cell = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", LEAST_DRAWN_WIDTH, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(cell), draw_cell, item, NULL);
  } else {
    GtkInscriptionOverflow overflow =
        look->keeps_end ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END;
    cell = g_object_new(GTK_TYPE_INSCRIPTION, "text-overflow", overflow, NULL);
    guint least = look->keeps_end ? LEAST_END_CHARACTERS : LEAST_CHARACTERS;
    gtk_inscription_set_min_chars(GTK_INSCRIPTION(cell), look->width ? 1 : least);
    gtk_inscription_set_xalign(GTK_INSCRIPTION(cell), look->is_number ? 1 : 0);
  }
  gtk_list_item_set_child(item, cell);
}

static void write_cell(gpointer item, gpointer data, gpointer unused) {
  const Column *column = data;
  DataTable *self = column->table;
  /* GTK may bind a row that the owner no longer has, while the table catches up. */
  if (gtk_list_item_get_position(item) >= self->count)
    return;
  GtkWidget *cell = gtk_list_item_get_child(item);
  if (self->kind->columns[column->index].is_drawn) {
    gtk_widget_queue_draw(cell);
    return;
  }
  guint row = row_at(self, gtk_list_item_get_position(item));
  g_autofree char *text = self->kind->dup_text(self->owner, row, column->index);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gtk_inscription_set_text(GTK_INSCRIPTION(cell), valid);
  if (self->kind->is_faint)
    gtk_widget_set_opacity(cell, self->kind->is_faint(self->owner, row) ? FAINT_OPACITY : 1);
}

static void on_bind(Column *column, GtkListItem *item) {
  if (!gtk_list_item_get_child(item))
    return;
  g_hash_table_insert(column->table->cells, item, column);
  write_cell(item, column, NULL);
}

static void on_unbind(const Column *column, GtkListItem *item) {
  g_hash_table_remove(column->table->cells, item);
}

/* GTK 4.8 does not say which column it sorts by, so each column's sorter reports itself when GTK calls it. */
static int report_column(gconstpointer one, gconstpointer other, gpointer data) {
  const Column *column = data;
  column->table->asked = column->index;
  return -1;
}

guint data_table_get_order(DataTable *self, gboolean *descending) {
  self->asked = 0;
  *descending = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self, self->view) == GTK_ORDERING_LARGER;
  return self->asked;
}

void data_table_sort(DataTable *self, guint column) {
  gboolean descends = FALSE;
  gboolean is_same = data_table_get_order(self, &descends) == column;
  gtk_column_view_sort_by_column(self->view, self->columns[column].view,
                                 is_same && !descends ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void on_sort(DataTable *self, GVariant *column) {
  data_table_sort(self, g_variant_get_uint32(column));
}

static void fill_sort_menu(DataTable *self) {
  if (!self->sort_menu)
    return;
  g_menu_remove_all(self->sort_menu);
  for (guint i = 0; i < self->kind->column_count; i++) {
    g_autofree char *action = g_strdup_printf("table.sort(uint32 %u)", i);
    if (!self->kind->columns[i].is_filler && gtk_column_view_column_get_visible(self->columns[i].view))
      g_menu_append(self->sort_menu, self->kind->columns[i].title, action);
  }
}

GtkWidget *data_table_new_sort_button(DataTable *self) {
  self->sort_menu = self->sort_menu ? self->sort_menu : g_menu_new();
  fill_sort_menu(self);
  GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "label", "Sort By", "menu-model", self->sort_menu, "has-frame",
                                   FALSE, "tooltip-text", "Choose the Same Column Again to Reverse", NULL);
  g_autoptr(GSimpleAction) sort = g_simple_action_new("sort", G_VARIANT_TYPE_UINT32);
  g_signal_connect_object(sort, "activate", G_CALLBACK(on_sort), self, G_CONNECT_SWAPPED);
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(sort));
  gtk_widget_insert_action_group(button, "table", G_ACTION_GROUP(actions));
  return button;
}

/* The arrow of the order goes before the title, so that the title ends where the numbers do. */
static void align_header_right(GtkWidget *header) {
  GtkWidget *box = gtk_widget_get_first_child(header);
  gtk_widget_set_halign(box, GTK_ALIGN_END);
  gtk_box_reorder_child_after(GTK_BOX(box), gtk_widget_get_last_child(box), NULL);
}

static void add_column(DataTable *self, guint index) {
  const DataColumn *look = &self->kind->columns[index];
  Column *column = &self->columns[index];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_object_connect(factory, "swapped-signal::setup", on_setup, column, "swapped-signal::bind", on_bind, column,
                   "swapped-signal::unbind", on_unbind, column, NULL);
  g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(look->title, factory);
  gboolean sorts = !self->kind->is_inert && !look->is_filler;
  g_autoptr(GtkCustomSorter) sorter = sorts ? gtk_custom_sorter_new(report_column, column, NULL) : NULL;
  *column = (Column){.table = self, .index = index, .view = added};
  g_object_set(added, "resizable", TRUE, "sorter", sorter, "expand", look->width == 0, "fixed-width",
               look->width ? look->width : -1, NULL);
  gtk_column_view_append_column(self->view, added);
  /* GTK has no property for a header's alignment. Its widget is the last of the view's first child. */
  GtkWidget *header = gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));
  gtk_widget_set_tooltip_text(header, look->meaning);
  if (look->is_number)
    align_header_right(header);
}

static int compare_rows(gconstpointer one, gconstpointer other, gpointer descends) {
  const SortedRow *a = descends ? other : one, *b = descends ? one : other;
  return a->text ? strverscmp(a->text, b->text) : (a->amount > b->amount) - (a->amount < b->amount);
}

/* The sort is stable, so equal rows stay in the owner's order. */
static void sort_rows(DataTable *self) {
  gboolean descends = FALSE;
  guint column = data_table_get_order(self, &descends);
  g_array_set_size(self->order, 0);
  for (guint row = 0; row < self->count; row++) {
    SortedRow sorted = {.row = row, .amount = self->kind->get_amount(self->owner, row, column)};
    if (self->kind->columns[column].sorts_by_text)
      sorted.text = self->kind->dup_text(self->owner, row, column);
    g_array_append_val(self->order, sorted);
  }
  g_array_sort_with_data(self->order, compare_rows, GINT_TO_POINTER(descends));
  for (guint i = 0; i < self->order->len; i++)
    g_clear_pointer(&g_array_index(self->order, SortedRow, i).text, g_free);
}

static void on_sorted(DataTable *self) {
  if (!gtk_widget_get_root(GTK_WIDGET(self)))
    return;
  guint chosen = self->chosen;
  if (self->kind->get_amount) {
    data_table_set_rows(self, self->count);
    data_table_choose(self, chosen);
  }
  g_signal_emit_by_name(self, "sorted");
}

static void on_row_selected(DataTable *self) {
  if (self->is_choosing)
    return;
  self->chosen = row_at(self, gtk_single_selection_get_selected(GTK_SINGLE_SELECTION(self->selection)));
  g_signal_emit_by_name(self, "chosen");
}

static void on_row_activated(DataTable *self, guint position) {
  gtk_selection_model_select_item(self->selection, position, TRUE);
  g_signal_emit_by_name(self, "activated");
}

/* Appends the cells of the columns that show, or their titles for NO_ROW. A tab or a line break within a cell becomes a
 * space, so that it cannot shift the cells after it. */
static void append_line(DataTable *self, GString *text, guint row) {
  const char *separator = "";
  for (guint i = 0; i < self->kind->column_count; i++) {
    const DataColumn *look = &self->kind->columns[i];
    GtkColumnViewColumn *view = self->columns[i].view;
    if (look->is_drawn || look->is_filler || !gtk_column_view_column_get_visible(view))
      continue;
    g_autofree char *cell =
        row == NO_ROW ? g_strdup(gtk_column_view_column_get_title(view)) : self->kind->dup_text(self->owner, row, i);
    g_string_append(g_string_append(text, separator), g_strdelimit(cell, "\t\r\n", ' '));
    separator = "\t";
  }
  g_string_append_c(text, '\n');
}

static void set_clipboard(DataTable *self, const GString *text) {
  g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), valid);
}

guint data_table_copy(DataTable *self) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = MIN(self->count, MAX_COPIED_ROWS);
  append_line(self, text, NO_ROW);
  for (guint position = 0; position < count; position++)
    append_line(self, text, row_at(self, position));
  set_clipboard(self, text);
  return count;
}

static gboolean on_copy_key(GtkWidget *widget, GVariant *unused, gpointer data) {
  DataTable *self = RIFFLE_DATA_TABLE(widget);
  if (self->chosen >= self->count)
    return FALSE;
  g_autoptr(GString) text = g_string_new(NULL);
  append_line(self, text, self->chosen);
  set_clipboard(self, text);
  return TRUE;
}

static void catch_up(DataTable *self);

static void data_table_init(DataTable *self) {
  g_signal_connect_after(self, "map", G_CALLBACK(catch_up), NULL);
  self->cells = g_hash_table_new(NULL, NULL);
  self->model = row_model_new();
  self->order = g_array_new(FALSE, FALSE, sizeof(SortedRow));
  self->chosen = NO_ROW;
}

static void finalize(GObject *object) {
  g_hash_table_unref(RIFFLE_DATA_TABLE(object)->cells);
  g_array_unref(RIFFLE_DATA_TABLE(object)->order);
  g_free(RIFFLE_DATA_TABLE(object)->columns);
  g_clear_object(&RIFFLE_DATA_TABLE(object)->sort_menu);
  G_OBJECT_CLASS(data_table_parent_class)->finalize(object);
}

static void data_table_class_init(DataTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(class), GDK_KEY_c, GDK_CONTROL_MASK, on_copy_key, NULL);
  static const char *const signals[] = {"sorted", "chosen", "activated"};
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], data_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

DataTable *data_table_new(const DataTableKind *kind, gpointer owner) {
  DataTable *self = g_object_new(data_table_get_type(), "hexpand", TRUE, "vexpand", TRUE, NULL);
  self->kind = kind;
  self->owner = owner;
  g_autoptr(RowModel) model = self->model;
  if (kind->is_inert)
    self->selection = g_object_new(GTK_TYPE_NO_SELECTION, "model", model, NULL);
  else
    self->selection =
        g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect", TRUE, "model", model, NULL);
  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(self->selection));
  gtk_widget_set_css_classes(GTK_WIDGET(self->view), (const char *[]){"view", "data-table", "numeric", NULL});
  widget_set_accessible_name(GTK_WIDGET(self->view), kind->name);
  self->columns = g_new(Column, kind->column_count);
  for (guint i = 0; i < kind->column_count; i++)
    add_column(self, i);
  if (!kind->is_inert)
    gtk_column_view_sort_by_column(self->view, self->columns[kind->first_order].view,
                                   kind->first_descends ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(on_sorted), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->selection, "selection-changed", G_CALLBACK(on_row_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_row_activated), self);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
  return self;
}

static guint count_shown(DataTable *self) {
  return g_list_model_get_n_items(G_LIST_MODEL(self->model));
}

static void scroll_to(DataTable *self, guint position) {
  if (position < count_shown(self))
    gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)), "list.scroll-to-item", "u", position);
}

/* Making widgets for all of GTK's rows at once would stall a frame, so an empty table fills in steps. */
static gboolean fill(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  DataTable *self = RIFFLE_DATA_TABLE(widget);
  guint shown = count_shown(self), step = CELLS_A_FRAME / self->kind->column_count;
  row_model_resize(self->model, shown < ROWS_WITH_WIDGETS ? MIN(shown + step, self->count) : self->count);
  if (count_shown(self) < self->count)
    return G_SOURCE_CONTINUE;
  self->filler = 0;
  data_table_choose(self, self->chosen);
  return G_SOURCE_REMOVE;
}

/* The rows keep their widgets, and only their text changes. Removing widgets is slow, so a hidden table waits. */
static void catch_up(DataTable *self) {
  if (!self->is_stale || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->is_stale = FALSE;
  /* Were the rows in view removed first, GTK would make all its widgets anew. */
  scroll_to(self, 0);
  row_model_resize(self->model, MIN(self->count, count_shown(self)));
  data_table_refresh(self);
  if (!self->filler)
    self->filler = gtk_widget_add_tick_callback(GTK_WIDGET(self), fill, NULL, NULL);
}

void data_table_set_rows(DataTable *self, guint count) {
  self->count = count;
  self->is_stale = TRUE;
  if (self->kind->get_amount)
    sort_rows(self);
  data_table_choose(self, NO_ROW);
  catch_up(self);
}

void data_table_refresh(DataTable *self) {
  g_hash_table_foreach(self->cells, write_cell, NULL);
}

GtkColumnViewColumn *data_table_get_column(DataTable *self, guint column) {
  return self->columns[column].view;
}

/* GTK would leave room for a hidden column that has a fixed width. */
void data_table_show_column(DataTable *self, guint column, gboolean is_shown) {
  int width = self->kind->columns[column].width;
  g_object_set(self->columns[column].view, "visible", is_shown, "fixed-width", is_shown && width ? width : -1, NULL);
  fill_sort_menu(self);
}

void data_table_set_title(DataTable *self, guint column, const char *title) {
  gtk_column_view_column_set_title(self->columns[column].view, title);
}

guint data_table_get_chosen(DataTable *self) {
  return self->chosen;
}

void data_table_choose(DataTable *self, guint row) {
  if (self->kind->is_inert)
    return;
  self->chosen = row;
  guint position = position_of(self, row);
  self->is_choosing = TRUE;
  gtk_single_selection_set_selected(GTK_SINGLE_SELECTION(self->selection),
                                    position < count_shown(self) ? position : NO_ROW);
  self->is_choosing = FALSE;
  scroll_to(self, position);
}

void data_table_choose_first(DataTable *self) {
  data_table_choose(self, self->count > 0 ? row_at(self, 0) : NO_ROW);
}

gboolean data_table_is_at_top(DataTable *self) {
  return gtk_adjustment_get_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view))) == 0;
}
