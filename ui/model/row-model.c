#include "model/row-model.h"

struct _RowModel {
  GObject parent;
  guint count;
};

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return RIFFLE_ROW_MODEL(model)->count;
}

static gpointer get_item(GListModel *model, guint position) {
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(RowModel, row_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void row_model_class_init(RowModelClass *class) {}

static void row_model_init(RowModel *self) {}

RowModel *row_model_new(void) {
  return g_object_new(row_model_get_type(), NULL);
}

void row_model_resize(RowModel *self, guint count) {
  guint kept = MIN(self->count, count);
  guint removed = self->count - kept;
  self->count = count;
  g_list_model_items_changed(G_LIST_MODEL(self), kept, removed, count - kept);
}
