#include "results/browser/result-table.h"

#define DIGIT_WIDTH 9
#define CELL_PADDING 22

typedef struct {
  const ResultRows *rows;
  ResultQuery *query;
  ResultField field;
  gboolean descends;
} Ordering;

struct _ResultTable {
  AdwBin parent;
  const ResultRows *rows;
  DataTableKind kind;
  DataTable *table;
  ResultQuery *wanted, *shown;
  GArray *order;          /* of guint: the rows of `shown` */
  GCancellable *ordering; /* set while `wanted` is being put in order */
};

G_DEFINE_FINAL_TYPE(ResultTable, result_table, ADW_TYPE_BIN)

static char *dup_text(gpointer table, guint place, guint column) {
  ResultTable *self = table;
  ResultField field = self->rows->fields[column];
  return result_rows_dup_text(self->rows, self->shown, g_array_index(self->order, guint, place), field);
}

static gboolean is_faint(gpointer table, guint place) {
  ResultTable *self = table;
  return !result_rows_passes(self->rows, self->shown, g_array_index(self->order, guint, place));
}

static void ordering_free(gpointer data) {
  g_autofree Ordering *ordering = data;
  result_query_free(ordering->query);
}

static void order_rows(GTask *task, gpointer table, gpointer data, GCancellable *cancellable) {
  const Ordering *ordering = data;
  GArray *order = result_rows_order(ordering->rows, ordering->query, ordering->field, ordering->descends, cancellable);
  g_task_return_pointer(task, order, (GDestroyNotify)g_array_unref);
}

/* A number that ended in an ellipsis would say nothing. */
static void fit_column(ResultTable *self, guint column, guint64 highest) {
  g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, highest);
  int width = MAX(self->rows->columns[column].width, (int)strlen(digits) * DIGIT_WIDTH + CELL_PADDING);
  gtk_column_view_column_set_fixed_width(data_table_get_column(self->table, column), width);
}

static void show_columns(ResultTable *self) {
  const MatchIndex *index = self->shown->index;
  for (guint column = 0; column < self->rows->column_count; column++) {
    ResultField field = self->rows->fields[column];
    data_table_show_column(self->table, column, result_field_applies(field, index));
    if (field == FIELD_PROBE) {
      fit_column(self, column, riffle_gallery_get_records(index->list->spec.probes));
    } else if (field == FIELD_RECORD) {
      fit_column(self, column, riffle_gallery_get_records(index->list->spec.gallery));
    } else if (field == FIELD_RANK) {
      fit_column(self, column,
                 index->list->spec.k > 0 ? MIN(index->list->spec.k, index->list->rows->len) : index->list->rows->len);
    } else if (field == FIELD_SCORE) {
      g_autofree char *title = match_list_dup_score_title(index->list);
      data_table_set_title(self->table, column, title);
      gtk_column_view_column_set_fixed_width(data_table_get_column(self->table, column),
                                             match_list_get_score_width(index->list));
    }
  }
}

/* Takes `order`, which is that of the wanted query, or NULL. */
static void show_order(ResultTable *self, GArray *order) {
  gboolean has_other_columns = order && (!self->shown || self->shown->index != self->wanted->index);
  g_clear_pointer(&self->order, g_array_unref);
  g_clear_pointer(&self->shown, result_query_free);
  self->order = order;
  self->shown = order ? result_query_copy(self->wanted) : NULL;
  data_table_set_rows(self->table, result_table_count_rows(self));
  if (has_other_columns)
    show_columns(self);
  data_table_choose_first(self->table);
  g_signal_emit_by_name(self, "chosen");
}

static void on_ordered(GObject *table, GAsyncResult *result, gpointer unused) {
  GArray *order = g_task_propagate_pointer(G_TASK(result), NULL);
  if (!order)
    return;
  g_clear_object(&RIFFLE_RESULT_TABLE(table)->ordering);
  show_order(RIFFLE_RESULT_TABLE(table), order);
}

static void cancel_ordering(ResultTable *self) {
  g_cancellable_cancel(self->ordering);
  g_clear_object(&self->ordering);
}

static ResultField get_sorted_field(ResultTable *self, gboolean *descends) {
  return self->rows->fields[data_table_get_order(self->table, descends)];
}

static void start_ordering(ResultTable *self) {
  cancel_ordering(self);
  if (!self->wanted)
    return;
  Ordering ordering = {.rows = self->rows, .query = result_query_copy(self->wanted)};
  ordering.field = get_sorted_field(self, &ordering.descends);
  self->ordering = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(self, self->ordering, on_ordered, NULL);
  g_task_set_task_data(task, g_memdup2(&ordering, sizeof ordering), ordering_free);
  g_task_run_in_thread(task, order_rows);
}

static void on_chosen(ResultTable *self) {
  g_signal_emit_by_name(self, "chosen");
}

static void on_activated(ResultTable *self) {
  g_signal_emit_by_name(self, "activated");
}

static void result_table_init(ResultTable *self) {}

static void unroot(GtkWidget *widget) {
  cancel_ordering(RIFFLE_RESULT_TABLE(widget));
  GTK_WIDGET_CLASS(result_table_parent_class)->unroot(widget);
}

static void finalize(GObject *object) {
  ResultTable *self = RIFFLE_RESULT_TABLE(object);
  g_clear_pointer(&self->wanted, result_query_free);
  g_clear_pointer(&self->shown, result_query_free);
  g_clear_pointer(&self->order, g_array_unref);
  G_OBJECT_CLASS(result_table_parent_class)->finalize(object);
}

static void result_table_class_init(ResultTableClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->unroot = unroot;
  g_signal_new("chosen", result_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("activated", result_table_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

ResultTable *result_table_new(const ResultRows *rows) {
  ResultTable *self = g_object_new(result_table_get_type(), NULL);
  self->rows = rows;
  self->kind = (DataTableKind){.name = rows->name,
                               .columns = rows->columns,
                               .column_count = rows->column_count,
                               .first_order = rows->first_order,
                               .first_descends = rows->first_descends,
                               .dup_text = dup_text,
                               .is_faint = is_faint};
  self->table = data_table_new(&self->kind, self);
  g_object_connect(self->table, "swapped-signal::sorted", start_ordering, self, "swapped-signal::chosen", on_chosen,
                   self, "swapped-signal::activated", on_activated, self, NULL);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->table));
  return self;
}

void result_table_set_query(ResultTable *self, const ResultQuery *query) {
  g_clear_pointer(&self->wanted, result_query_free);
  self->wanted = query ? result_query_copy(query) : NULL;
  start_ordering(self);
  if (!query)
    show_order(self, NULL);
}

void result_table_set_limit(ResultTable *self, double limit) {
  if (!self->wanted)
    return;
  self->wanted->limit = limit;
  gboolean descends = FALSE;
  gboolean filters = self->wanted->filter == PROBES_MATCHED || self->wanted->filter == PROBES_UNMATCHED;
  if (self->rows->lists_probes && (filters || get_sorted_field(self, &descends) == FIELD_MATCHES)) {
    start_ordering(self);
  } else if (self->shown) {
    self->shown->limit = limit;
    data_table_refresh(self->table);
  }
}

const ResultQuery *result_table_get_query(ResultTable *self) {
  return self->shown;
}

guint result_table_get_chosen(ResultTable *self) {
  guint place = data_table_get_chosen(self->table);
  return place < result_table_count_rows(self) ? g_array_index(self->order, guint, place) : NO_ROW;
}

guint result_table_count_rows(ResultTable *self) {
  return self->order ? self->order->len : 0;
}

gboolean result_table_is_ordering(ResultTable *self) {
  return self->ordering != NULL;
}

DataTable *result_table_get_table(ResultTable *self) {
  return self->table;
}
