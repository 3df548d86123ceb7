#include "trace-view/event-table.h"

#include "model/row-model.h"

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
  Field asked; /* the column whose sorter was called last */
  gboolean is_choosing;
};

G_DEFINE_FINAL_TYPE(EventTable, event_table, ADW_TYPE_BIN)

static const struct {
  const char *title;
  int width; /* 0 takes the rest */
  gboolean is_number;
} looks[FIELD_COUNT] = {
    [FIELD_START] = {"Start", 150, TRUE}, [FIELD_DURATION] = {"Duration", 90, TRUE}, [FIELD_LANE] = {"Lane", 130},
    [FIELD_NAME] = {"Name", 0},           [FIELD_BYTES] = {"Bytes", 90, TRUE},       [FIELD_RATE] = {"Rate", 100, TRUE},
    [FIELD_MEMORY] = {"Memory", 120},
};

const char *event_table_get_title(Field field) {
  return looks[field].title;
}

static void on_setup(const Column *column, GtkListItem *item) {
  gtk_list_item_set_child(item,
                          g_object_new(GTK_TYPE_INSCRIPTION, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                                       "xalign", looks[column->field].is_number ? 1.0 : 0.0, NULL));
}

static void on_bind(const Column *column, GtkListItem *item) {
  g_autofree char *text = event_query_dup_text(column->table->query, gtk_list_item_get_position(item), column->field);
  gtk_inscription_set_text(GTK_INSCRIPTION(gtk_list_item_get_child(item)), text);
}

/* GTK 4.8 does not say which column it sorts by, so each column's sorter only owns up when it is asked. */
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
  g_object_connect(factory, "swapped-signal::setup", on_setup, column, "swapped-signal::bind", on_bind, column, NULL);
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
  self->model = row_model_new();
  self->selection = gtk_single_selection_new(G_LIST_MODEL(self->model));
  g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
  gtk_widget_set_css_classes(GTK_WIDGET(self->view), (const char *[]){"view", "data-table", "numeric", NULL});
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, "Events", -1);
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
  G_OBJECT_CLASS(event_table_parent_class)->finalize(object);
}

static void event_table_class_init(EventTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("sorted", event_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("chosen", event_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void event_table_take_query(EventTable *self, EventQuery *query) {
  /* GTK would look for a selected item among all the new ones. */
  event_table_choose(self, 0);
  row_model_reset(self->model, 0);
  g_clear_pointer(&self->query, event_query_free);
  self->query = query;
  row_model_reset(self->model, query ? event_query_get_count(query) : 0);
}

EventNumber event_table_get_chosen(EventTable *self) {
  guint row = gtk_single_selection_get_selected(self->selection);
  return row == GTK_INVALID_LIST_POSITION ? 0 : event_query_get_event(self->query, row);
}

void event_table_choose(EventTable *self, EventNumber event) {
  guint row = self->query ? event_query_find_row(self->query, event) : GTK_INVALID_LIST_POSITION;
  self->is_choosing = TRUE;
  gtk_single_selection_set_selected(self->selection, row);
  self->is_choosing = FALSE;
  if (row != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)), "list.scroll-to-item", "u", row);
}

gboolean event_table_is_at_top(EventTable *self) {
  return gtk_adjustment_get_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view))) == 0;
}
