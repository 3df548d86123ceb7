#include "results/match-table.h"

#include "widgets/data-table.h"

#define NUMBER_WIDTH 120
#define SCORE_WIDTH 152

enum {
  COLUMN_PROBE,
  COLUMN_RANK,
  COLUMN_RECORD,
  COLUMN_SCORE,
  COLUMN_PROBE_ID,
  COLUMN_RECORD_ID,
  COLUMN_FILLER,
  COLUMN_COUNT
};

static const DataColumn columns[COLUMN_COUNT] = {
    [COLUMN_PROBE] = {.title = "Probe", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_RANK] = {.title = "Rank", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_RECORD] = {.title = "Record", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_SCORE] = {.title = "Score", .width = SCORE_WIDTH, .is_number = TRUE},
    [COLUMN_PROBE_ID] = {.title = "Probe ID"},
    [COLUMN_RECORD_ID] = {.title = "Record ID"},
    [COLUMN_FILLER] = {.title = "", .is_filler = TRUE},
};

struct _MatchTable {
  AdwBin parent;
  MatchList *list;
  DataTable *table;
};

G_DEFINE_FINAL_TYPE(MatchTable, match_table, ADW_TYPE_BIN)

static char *dup_id(const RiffleGallery *gallery, guint64 record) {
  g_autoptr(GString) id = g_string_new(NULL);
  if (gallery_has_ids(gallery))
    gallery_read_id(gallery, record, id);
  return g_utf8_make_valid(id->str, (gssize)id->len);
}

static char *dup_text(gpointer table, guint index, guint column) {
  const MatchList *list = RIFFLE_MATCH_TABLE(table)->list;
  const MatchRow *row = match_list_get(list, index);
  char score[G_ASCII_DTOSTR_BUF_SIZE];
  switch (column) {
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

/* Some column must fill the view, or GTK draws it as scrolled past its edge. */
static void show_id_columns(MatchTable *self, gboolean has_probe_ids, gboolean has_record_ids) {
  data_table_show_column(self->table, COLUMN_PROBE_ID, has_probe_ids);
  data_table_show_column(self->table, COLUMN_RECORD_ID, has_record_ids);
  data_table_show_column(self->table, COLUMN_FILLER, !has_probe_ids && !has_record_ids);
}

static void match_table_init(MatchTable *self) {
  static const DataTableKind kind = {
      .name = "Matches", .columns = columns, .column_count = COLUMN_COUNT, .is_inert = TRUE, .dup_text = dup_text};
  self->table = data_table_new(&kind, self);
  show_id_columns(self, FALSE, FALSE);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->table));
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_MATCH_TABLE(object)->list, match_list_unref);
  G_OBJECT_CLASS(match_table_parent_class)->finalize(object);
}

static void match_table_class_init(MatchTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

void match_table_set_list(MatchTable *self, MatchList *list) {
  g_autoptr(MatchList) old = self->list;
  self->list = list ? match_list_ref(list) : NULL;
  data_table_set_rows(self->table, list ? list->rows->len : 0);
  if (!list)
    return;
  show_id_columns(self, gallery_has_ids(list->probes), gallery_has_ids(list->gallery));
  g_autofree char *title = match_list_dup_score_title(list);
  gtk_column_view_column_set_title(data_table_get_column(self->table, COLUMN_SCORE), title);
}

MatchList *match_table_get_list(MatchTable *self) {
  return self->list;
}
