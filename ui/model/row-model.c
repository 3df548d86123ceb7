#include "model/row-model.h"

struct _RowModel {
  GObject parent;
  guint count;
  GHashTable *items; /* position -> the item, while others hold it */
};

typedef struct {
  RowModel *model;
  gpointer position;
} Place;

static void vacate(gpointer data) {
  g_autofree Place *place = data;
  g_hash_table_remove(place->model->items, place->position);
  g_object_unref(place->model);
}

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return RIFFLE_ROW_MODEL(model)->count;
}

/* A list model must give the same object for a position until every reference to it is gone. */
static gpointer get_item(GListModel *model, guint position) {
  RowModel *self = RIFFLE_ROW_MODEL(model);
  if (position >= self->count)
    return NULL;
  GObject *item = g_hash_table_lookup(self->items, GUINT_TO_POINTER(position));
  if (item)
    return g_object_ref(item);
  item = g_object_new(G_TYPE_OBJECT, NULL);
  Place place = {g_object_ref(self), GUINT_TO_POINTER(position)};
  g_object_set_data_full(item, "place", g_memdup2(&place, sizeof place), vacate);
  g_hash_table_insert(self->items, place.position, item);
  return item;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(RowModel, row_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void finalize(GObject *object) {
  g_hash_table_unref(RIFFLE_ROW_MODEL(object)->items);
  G_OBJECT_CLASS(row_model_parent_class)->finalize(object);
}

static void row_model_class_init(RowModelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void row_model_init(RowModel *self) {
  self->items = g_hash_table_new(NULL, NULL);
}

RowModel *row_model_new(void) {
  return g_object_new(row_model_get_type(), NULL);
}

void row_model_resize(RowModel *self, guint count) {
  guint kept = MIN(self->count, count);
  guint removed = self->count - kept;
  self->count = count;
  g_list_model_items_changed(G_LIST_MODEL(self), kept, removed, count - kept);
}
