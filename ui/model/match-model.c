#include "model/match-model.h"

struct _MatchModel {
  GObject parent;
  MatchList *list;
};

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  const MatchList *list = RIFFLE_MATCH_MODEL(model)->list;
  return list ? list->rows->len : 0;
}

static gpointer get_item(GListModel *model, guint position) {
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(MatchModel, match_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_MATCH_MODEL(object)->list, match_list_unref);
  G_OBJECT_CLASS(match_model_parent_class)->finalize(object);
}

static void match_model_class_init(MatchModelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void match_model_init(MatchModel *self) {}

MatchModel *match_model_new(void) {
  return g_object_new(match_model_get_type(), NULL);
}

void match_model_set_list(MatchModel *self, MatchList *list) {
  guint removed = get_n_items(G_LIST_MODEL(self));
  g_autoptr(MatchList) old = self->list;
  self->list = list ? match_list_ref(list) : NULL;
  g_list_model_items_changed(G_LIST_MODEL(self), 0, removed, get_n_items(G_LIST_MODEL(self)));
}

MatchList *match_model_get_list(MatchModel *self) {
  return self->list;
}
