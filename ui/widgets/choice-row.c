#include "widgets/choice-row.h"

#include "widgets/labels.h"

#define LIST_WIDTH_CHARS 56

struct _ChoiceRow {
  AdwComboRow parent;
  GtkStringList *titles; /* the row's */
  GArray *items;
  char *purpose;
};

G_DEFINE_FINAL_TYPE(ChoiceRow, choice_row, ADW_TYPE_COMBO_ROW)

static const ChoiceItem *item_at(ChoiceRow *self, guint index) {
  return index < self->items->len ? &g_array_index(self->items, ChoiceItem, index) : NULL;
}

static const ChoiceItem *selected_item(ChoiceRow *self) {
  return item_at(self, adw_combo_row_get_selected(ADW_COMBO_ROW(self)));
}

static const char *explanation_of(const ChoiceItem *item) {
  return item->why_lacking ? item->why_lacking : item->summary;
}

static void on_setup_value(GtkListItemFactory *factory, GtkListItem *row) {
  gtk_list_item_set_child(row, label_new("", ""));
}

static void on_bind_value(GtkListItemFactory *factory, GtkListItem *row) {
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(row)),
                     gtk_string_object_get_string(gtk_list_item_get_item(row)));
}

static GtkWidget *part_of(GtkListItem *row, int column, int line) {
  return gtk_grid_get_child_at(GTK_GRID(gtk_list_item_get_child(row)), column, line);
}

static void update_check(GtkListItem *row, GParamSpec *unused, AdwComboRow *self) {
  if (gtk_list_item_get_item(row))
    gtk_widget_set_opacity(part_of(row, 1, 0), gtk_list_item_get_item(row) == adw_combo_row_get_selected_item(self));
}

static void on_setup_choice(ChoiceRow *self, GtkListItem *row) {
  GtkWidget *explanation = label_new_wrapping("", "caption dim-label");
  g_object_set(explanation, "width-chars", LIST_WIDTH_CHARS, "max-width-chars", LIST_WIDTH_CHARS, NULL);
  GtkGrid *grid = GTK_GRID(gtk_grid_new());
  gtk_grid_attach(grid, label_new("", ""), 0, 0, 1, 1);
  gtk_grid_attach(grid, explanation, 0, 1, 1, 1);
  gtk_grid_attach(grid, gtk_image_new_from_icon_name("object-select-symbolic"), 1, 0, 1, 2);
  gtk_list_item_set_child(row, GTK_WIDGET(grid));
  g_signal_connect_object(self, "notify::selected-item", G_CALLBACK(update_check), row, G_CONNECT_SWAPPED);
}

static void on_bind_choice(ChoiceRow *self, GtkListItem *row) {
  const ChoiceItem *item = item_at(self, gtk_list_item_get_position(row));
  g_autofree char *title = g_strconcat(item->title, item->why_lacking ? " (unavailable)" : "", NULL);
  const char *classes[] = {item->why_lacking ? "dim-label" : "heading", NULL};
  g_object_set(part_of(row, 0, 0), "label", title, "css-classes", classes, NULL);
  gtk_label_set_text(GTK_LABEL(part_of(row, 0, 1)), explanation_of(item));
  gtk_list_item_set_activatable(row, !item->why_lacking);
  update_check(row, NULL, ADW_COMBO_ROW(self));
}

static void on_selected(ChoiceRow *self) {
  const ChoiceItem *item = selected_item(self);
  if (!item)
    return;
  g_autofree char *subtitle = g_strconcat(self->purpose, item->is_plain ? NULL : "\n", explanation_of(item), NULL);
  adw_action_row_set_subtitle(ADW_ACTION_ROW(self), subtitle);
  if (item->why_lacking)
    gtk_widget_add_css_class(GTK_WIDGET(self), "error");
  else
    gtk_widget_remove_css_class(GTK_WIDGET(self), "error");
}

static void choice_row_init(ChoiceRow *self) {
  self->items = g_array_new(FALSE, FALSE, sizeof(ChoiceItem));
  g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
  self->titles = titles;
  g_autoptr(GtkListItemFactory) value = gtk_signal_list_item_factory_new();
  g_signal_connect(value, "setup", G_CALLBACK(on_setup_value), NULL);
  g_signal_connect(value, "bind", G_CALLBACK(on_bind_value), NULL);
  g_autoptr(GtkListItemFactory) list = gtk_signal_list_item_factory_new();
  g_signal_connect_swapped(list, "setup", G_CALLBACK(on_setup_choice), self);
  g_signal_connect_swapped(list, "bind", G_CALLBACK(on_bind_choice), self);
  g_object_set(self, "use-markup", FALSE, "factory", value, "list-factory", list, "model", titles, NULL);
  g_signal_connect(self, "notify::selected", G_CALLBACK(on_selected), NULL);
}

static void finalize(GObject *object) {
  g_array_unref(RIFFLE_CHOICE_ROW(object)->items);
  g_free(RIFFLE_CHOICE_ROW(object)->purpose);
  G_OBJECT_CLASS(choice_row_parent_class)->finalize(object);
}

static void choice_row_class_init(ChoiceRowClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

ChoiceRow *choice_row_new(const char *title, const char *purpose) {
  ChoiceRow *self = g_object_new(choice_row_get_type(), "title", title, NULL);
  self->purpose = g_strdup(purpose);
  return self;
}

static void append_item(ChoiceRow *self, ChoiceItem item) {
  g_array_append_val(self->items, item);
  gtk_string_list_append(self->titles, item.title);
}

void choice_row_set_items(ChoiceRow *self, const GArray *items) {
  const char *value = choice_row_get_value(self);
  gtk_string_list_splice(self->titles, 0, self->items->len, NULL);
  g_array_set_size(self->items, 0);
  for (guint i = 0; i < items->len; i++)
    append_item(self, g_array_index(items, ChoiceItem, i));
  choice_row_set_value(self, value);
}

const char *choice_row_get_value(ChoiceRow *self) {
  const ChoiceItem *item = selected_item(self);
  return item ? item->value : NULL;
}

static gboolean item_has_value(const ChoiceItem *item, const char *value) {
  return value ? g_ascii_strcasecmp(item->value ? item->value : item->title, value) == 0 : !item->value;
}

void choice_row_set_value(ChoiceRow *self, const char *value) {
  guint index = 0;
  while (index < self->items->len && !item_has_value(item_at(self, index), value))
    index++;
  if (index == self->items->len) {
    g_autofree char *title = g_utf8_make_valid(value, -1);
    append_item(self, (ChoiceItem){g_intern_string(value), g_intern_string(title), "As given on the command line"});
  }
  adw_combo_row_set_selected(ADW_COMBO_ROW(self), index);
  on_selected(self);
}
