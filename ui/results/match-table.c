#include "results/match-table.h"

#include "widgets/data-table.h"

#define NUMBER_WIDTH 120
#define SHORT_WIDTH 72

enum {
  COLUMN_PROBE,
  COLUMN_PROBE_GROUP,
  COLUMN_RANK,
  COLUMN_RECORD,
  COLUMN_RECORD_GROUP,
  COLUMN_SCORE,
  COLUMN_REVERSE_SCORE,
  COLUMN_SHIFT,
  COLUMN_PROBE_ID,
  COLUMN_RECORD_ID,
  COLUMN_FILLER,
  COLUMN_COUNT
};

static const DataColumn columns[COLUMN_COUNT] = {
    [COLUMN_PROBE] = {.title = "Probe", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_PROBE_GROUP] = {.title = "Probe Group", .keeps_end = TRUE},
    [COLUMN_RANK] = {.title = "Rank", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_RECORD] = {.title = "Record", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_RECORD_GROUP] = {.title = "Record Group", .keeps_end = TRUE},
    [COLUMN_SCORE] = {.title = "Score", .width = NUMBER_WIDTH, .is_number = TRUE},
    [COLUMN_REVERSE_SCORE] = {.title = "Reverse", .width = SHORT_SCORE_WIDTH, .is_number = TRUE},
    [COLUMN_SHIFT] = {.title = "Shift", .width = SHORT_WIDTH, .is_number = TRUE},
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

static char *dup_text(gpointer table, guint index, guint column) {
  const MatchList *list = RIFFLE_MATCH_TABLE(table)->list;
  const MatchRow *row = match_list_get(list, index);
  switch (column) {
  case COLUMN_PROBE:
    return g_strdup_printf("%" G_GUINT64_FORMAT, row->probe);
  case COLUMN_RANK:
    return g_strdup_printf("%u", match_list_get_rank(list, index));
  case COLUMN_RECORD:
    return g_strdup_printf("%" G_GINT64_FORMAT, row->record);
  case COLUMN_SCORE:
    return match_list_dup_score_text(list, row->score);
  case COLUMN_REVERSE_SCORE:
    return match_list_dup_score_text(list, match_list_get_reverse_score(list, index));
  case COLUMN_SHIFT:
    return g_strdup_printf("%d", match_list_get_shift(list, index));
  case COLUMN_PROBE_GROUP:
  case COLUMN_PROBE_ID:
    return match_list_dup_label(list, SIDE_PROBE, row->probe);
  default:
    return match_list_dup_label(list, SIDE_RECORD, (guint64)row->record);
  }
}

/* An empty table has those of pairs. */
static void show_columns(MatchTable *self, const ResultsSpec *spec) {
  gboolean has_groups = spec->kind == RESULTS_GROUPS, has_clusters = spec->kind == RESULTS_CLUSTERS;
  gboolean has_probe_ids = !has_groups && spec->probes && gallery_has_ids(spec->probes);
  gboolean has_record_ids = spec->kind == RESULTS_PAIRS && spec->gallery && gallery_has_ids(spec->gallery);
  const gboolean is_shown[COLUMN_COUNT] = {
      [COLUMN_PROBE] = !has_groups,
      [COLUMN_PROBE_GROUP] = has_groups,
      [COLUMN_RANK] = !has_clusters,
      [COLUMN_RECORD] = !has_groups,
      [COLUMN_RECORD_GROUP] = has_groups,
      [COLUMN_SCORE] = TRUE,
      [COLUMN_REVERSE_SCORE] = spec->has_reverse_scores,
      [COLUMN_SHIFT] = spec->has_shifts,
      [COLUMN_PROBE_ID] = has_probe_ids,
      [COLUMN_RECORD_ID] = has_record_ids,
      /* Some column must fill the view, or GTK draws it as scrolled past its edge. */
      [COLUMN_FILLER] = !has_groups && !has_probe_ids && !has_record_ids,
  };
  for (guint column = 0; column < COLUMN_COUNT; column++)
    data_table_show_column(self->table, column, is_shown[column]);
  if (has_groups)
    gtk_column_view_column_set_fixed_width(data_table_get_column(self->table, COLUMN_RANK), SHORT_WIDTH);
  data_table_set_title(self->table, COLUMN_PROBE, has_clusters ? "Record" : "Probe");
  data_table_set_title(self->table, COLUMN_RECORD, has_clusters ? "Cluster" : "Record");
  data_table_set_title(self->table, COLUMN_PROBE_ID, has_clusters ? "Record ID" : "Probe ID");
}

static void match_table_init(MatchTable *self) {
  static const DataTableKind kind = {
      .name = "Matches", .columns = columns, .column_count = COLUMN_COUNT, .is_inert = TRUE, .dup_text = dup_text};
  self->table = data_table_new(&kind, self);
  show_columns(self, &(ResultsSpec){0});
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
  show_columns(self, &list->spec);
  g_autofree char *title = match_list_dup_score_title(list);
  data_table_set_title(self->table, COLUMN_SCORE, title);
  gtk_column_view_column_set_fixed_width(data_table_get_column(self->table, COLUMN_SCORE),
                                         match_list_get_score_width(list));
}

MatchList *match_table_get_list(MatchTable *self) {
  return self->list;
}
