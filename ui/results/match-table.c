#include "results/match-table.h"

#include "model/row-model.h"
#include "widgets/labels.h"

#define NUMBER_WIDTH 120

typedef enum {
  COLUMN_PROBE,
  COLUMN_RANK,
  COLUMN_RECORD,
  COLUMN_SCORE,
  COLUMN_PROBE_ID,
  COLUMN_RECORD_ID,
  COLUMN_COUNT
} ColumnKind;

typedef struct {
  ColumnKind kind;
  MatchTable *table;
  GtkColumnViewColumn *view;
} Column;

struct _MatchTable {
  AdwBin parent;
  MatchList *list;
  RowModel *model; /* the view's */
  Column columns[COLUMN_COUNT];
};

G_DEFINE_FINAL_TYPE(MatchTable, match_table, ADW_TYPE_BIN)

static char *dup_id(const RiffleGallery *gallery, guint64 record) {
  g_autoptr(GString) id = g_string_new(NULL);
  if (gallery_has_ids(gallery))
    gallery_read_id(gallery, record, id);
  return g_utf8_make_valid(id->str, (gssize)id->len);
}

static char *dup_cell_text(const MatchList *list, guint index, ColumnKind kind) {
  const MatchRow *row = match_list_get(list, index);
  char score[G_ASCII_DTOSTR_BUF_SIZE];
  switch (kind) {
  case COLUMN_PROBE:
    return g_strdup_printf("%" G_GUINT64_FORMAT, row->probe);
  case COLUMN_RANK:
    return g_strdup_printf("%u", match_list_get_rank(list, index));
  case COLUMN_RECORD:
    return g_strdup_printf("%" G_GINT64_FORMAT, row->record);
  case COLUMN_SCORE:
    score_print(score, row->score, list->score_type);
    return g_strdup(score);
  case COLUMN_PROBE_ID:
    return dup_id(list->probes, row->probe);
  default:
    return dup_id(list->gallery, (guint64)row->record);
  }
}

static void on_setup(const Column *column, GtkListItem *item) {
  gtk_list_item_set_child(item, table_cell_new());
}

static void on_bind(const Column *column, GtkListItem *item) {
  g_autofree char *text = dup_cell_text(column->table->list, gtk_list_item_get_position(item), column->kind);
  gtk_inscription_set_text(GTK_INSCRIPTION(gtk_list_item_get_child(item)), text);
}

/* Some column must fill the view, or GTK draws it as scrolled past its edge. */
static void set_fills(const Column *column, gboolean fills) {
  g_object_set(column->view, "expand", fills, "fixed-width", fills ? -1 : NUMBER_WIDTH, NULL);
}

static void add_column(MatchTable *self, GtkColumnView *view, ColumnKind kind) {
  static const char *const titles[COLUMN_COUNT] = {"Probe", "Rank", "Record", "Score", "Probe ID", "Record ID"};
  Column *column = &self->columns[kind];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), column);
  g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), column);
  g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(titles[kind], factory);
  *column = (Column){kind, self, added};
  g_object_set(added, "resizable", TRUE, "visible", kind < COLUMN_PROBE_ID, NULL);
  set_fills(column, kind >= COLUMN_SCORE);
  gtk_column_view_append_column(view, added);
}

static void match_table_init(MatchTable *self) {
  self->model = row_model_new();
  GtkWidget *view = gtk_column_view_new(GTK_SELECTION_MODEL(gtk_no_selection_new(G_LIST_MODEL(self->model))));
  gtk_widget_add_css_class(view, "data-table");
  gtk_widget_add_css_class(view, "numeric");
  widget_set_accessible_name(view, "Matches");
  for (ColumnKind kind = 0; kind < COLUMN_COUNT; kind++)
    add_column(self, GTK_COLUMN_VIEW(view), kind);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_MATCH_TABLE(object)->list, match_list_unref);
  G_OBJECT_CLASS(match_table_parent_class)->finalize(object);
}

static void match_table_class_init(MatchTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

void match_table_set_list(MatchTable *self, MatchList *list) {
  row_model_resize(self->model, 0);
  g_autoptr(MatchList) old = self->list;
  self->list = list ? match_list_ref(list) : NULL;
  if (!list)
    return;
  gboolean has_probe_ids = gallery_has_ids(list->probes);
  gboolean has_record_ids = gallery_has_ids(list->gallery);
  gtk_column_view_column_set_visible(self->columns[COLUMN_PROBE_ID].view, has_probe_ids);
  gtk_column_view_column_set_visible(self->columns[COLUMN_RECORD_ID].view, has_record_ids);
  set_fills(&self->columns[COLUMN_SCORE], !has_probe_ids && !has_record_ids);
  row_model_resize(self->model, list->rows->len);
}

MatchList *match_table_get_list(MatchTable *self) {
  return self->list;
}
