#include "trace-view/event-table.h"

#include "model/row-model.h"
#include "widgets/labels.h"

#define ROWS_WITH_WIDGETS 200
#define ROWS_A_FRAME 40

typedef struct {
  EventTable *table;
  Field field;
  GtkColumnViewColumn *view;
} Column;

struct _EventTable {
  AdwBin parent;
  EventQuery *query;
  RowModel *model; /* the view's, as is `selection` */
  GtkSingleSelection *selection;
  GtkColumnView *view;
  Column columns[FIELD_COUNT];
  Field asked;       /* the column whose sorter was called last */
  GHashTable *cells; /* each bound GtkListItem -> its Column */
  guint filler;
  EventNumber wanted; /* to be chosen once the table is filled */
  gboolean is_choosing;
};

G_DEFINE_FINAL_TYPE(EventTable, event_table, ADW_TYPE_BIN)

static const struct {
  const char *title;
  int width; /* 0 takes the rest */
} looks[FIELD_COUNT] = {
    [FIELD_START] = {.title = "Start", .width = 140},   [FIELD_DURATION] = {.title = "Duration", .width = 90},
    [FIELD_LANE] = {.title = "Lane", .width = 130},     [FIELD_NAME] = {.title = "Name", .width = 0},
    [FIELD_BYTES] = {.title = "Bytes", .width = 90},    [FIELD_RATE] = {.title = "Rate", .width = 100},
    [FIELD_MEMORY] = {.title = "Memory", .width = 120},
};

const char *event_table_get_title(Field field) {
  return looks[field].title;
}

static void on_setup(const Column *column, GtkListItem *item) {
  gtk_list_item_set_child(item, table_cell_new());
}

static void write_cell(gpointer item, gpointer data, gpointer unused) {
  const Column *column = data;
  g_autofree char *text = event_query_dup_text(column->table->query, gtk_list_item_get_position(item), column->field);
  gtk_inscription_set_text(GTK_INSCRIPTION(gtk_list_item_get_child(item)), text);
}

static void on_bind(Column *column, GtkListItem *item) {
  g_hash_table_insert(column->table->cells, item, column);
  write_cell(item, column, NULL);
}

static void on_unbind(const Column *column, GtkListItem *item) {
  g_hash_table_remove(column->table->cells, item);
}

/* GTK 4.8 does not say which column it sorts by, so each column's sorter reports itself when GTK calls it. */
static int own_up(gconstpointer one, gconstpointer other, gpointer data) {
  const Column *column = data;
  column->table->asked = column->field;
  return -1;
}

void event_table_get_order(EventTable *self, EventFilter *filter) {
  self->asked = FIELD_START;
  filter->descending =
      gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self, self->view) == GTK_ORDERING_LARGER;
  filter->order = self->asked;
}

void event_table_sort(EventTable *self, Field field) {
  EventFilter now = {0};
  event_table_get_order(self, &now);
  gtk_column_view_sort_by_column(self->view, self->columns[field].view,
                                 now.order == field && !now.descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

static void add_column(EventTable *self, Field field) {
  Column *column = &self->columns[field];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_object_connect(factory, "swapped-signal::setup", on_setup, column, "swapped-signal::bind", on_bind, column,
                   "swapped-signal::unbind", on_unbind, column, NULL);
  g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(looks[field].title, factory);
  g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(own_up, column, NULL);
  *column = (Column){self, field, added};
  int width = looks[field].width;
  g_object_set(added, "resizable", TRUE, "sorter", sorter, "expand", width == 0, "fixed-width", width ? width : -1,
               NULL);
  gtk_column_view_append_column(self->view, added);
}

static void on_sorted(EventTable *self) {
  if (gtk_widget_get_root(GTK_WIDGET(self)))
    g_signal_emit_by_name(self, "sorted");
}

static void on_row_selected(EventTable *self) {
  if (!self->is_choosing)
    g_signal_emit_by_name(self, "chosen");
}

static void event_table_init(EventTable *self) {
  self->cells = g_hash_table_new(NULL, NULL);
  self->model = row_model_new();
  self->selection = gtk_single_selection_new(G_LIST_MODEL(self->model));
  g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
  gtk_widget_set_css_classes(GTK_WIDGET(self->view), (const char *[]){"view", "data-table", "numeric", NULL});
  widget_set_accessible_name(GTK_WIDGET(self->view), "Events");
  for (Field field = 0; field < FIELD_COUNT; field++)
    add_column(self, field);
  gtk_column_view_sort_by_column(self->view, self->columns[FIELD_START].view, GTK_SORT_ASCENDING);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(on_sorted), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->selection, "selection-changed", G_CALLBACK(on_row_selected), self, G_CONNECT_SWAPPED);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_EVENT_TABLE(object)->query, event_query_free);
  g_hash_table_unref(RIFFLE_EVENT_TABLE(object)->cells);
  G_OBJECT_CLASS(event_table_parent_class)->finalize(object);
}

static void event_table_class_init(EventTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("sorted", event_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("chosen", event_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void select_row(EventTable *self, guint row) {
  self->is_choosing = TRUE;
  gtk_single_selection_set_selected(self->selection, row);
  self->is_choosing = FALSE;
}

static void scroll_to(EventTable *self, guint row) {
  gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)), "list.scroll-to-item", "u", row);
}

static guint count_rows(EventTable *self) {
  return self->query ? event_query_get_count(self->query) : 0;
}

/* Making widgets for all of GTK's rows at once would stall a frame, so an empty table fills in steps. */
static gboolean fill(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  EventTable *self = RIFFLE_EVENT_TABLE(widget);
  guint shown = g_list_model_get_n_items(G_LIST_MODEL(self->model));
  guint next = shown < ROWS_WITH_WIDGETS ? MIN(shown + ROWS_A_FRAME, count_rows(self)) : count_rows(self);
  row_model_resize(self->model, next);
  if (next < count_rows(self))
    return G_SOURCE_CONTINUE;
  self->filler = 0;
  event_table_choose(self, self->wanted);
  return G_SOURCE_REMOVE;
}

/* The rows keep their widgets, and only their text changes. */
void event_table_take_query(EventTable *self, EventQuery *query) {
  event_table_choose(self, 0);
  g_autoptr(EventQuery) old = self->query;
  self->query = query;
  row_model_resize(self->model, MIN(count_rows(self), g_list_model_get_n_items(G_LIST_MODEL(self->model))));
  if (g_list_model_get_n_items(G_LIST_MODEL(self->model)) > 0)
    scroll_to(self, 0);
  g_hash_table_foreach(self->cells, write_cell, NULL);
  if (!self->filler)
    self->filler = gtk_widget_add_tick_callback(GTK_WIDGET(self), fill, NULL, NULL);
}

EventNumber event_table_get_chosen(EventTable *self) {
  guint row = gtk_single_selection_get_selected(self->selection);
  return row == GTK_INVALID_LIST_POSITION ? 0 : event_query_get_event(self->query, row);
}

void event_table_choose(EventTable *self, EventNumber event) {
  self->wanted = event;
  guint row = self->query && !self->filler ? event_query_find_row(self->query, event) : GTK_INVALID_LIST_POSITION;
  select_row(self, row);
  if (row != GTK_INVALID_LIST_POSITION)
    scroll_to(self, row);
}

gboolean event_table_is_at_top(EventTable *self) {
  return gtk_adjustment_get_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view))) == 0;
}
