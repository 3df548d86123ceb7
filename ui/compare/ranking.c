#include "compare/ranking.h"

#include "chart/words.h"
#include "widgets/labels.h"

#include <math.h>

#define WIDEST 1180

typedef enum {
  COLUMN_NAME,
  COLUMN_PASS_BAR,
  COLUMN_PASS,
  COLUMN_RATIO,
  COLUMN_RATE,
  COLUMN_SETUP_BAR,
  COLUMN_SETUP,
  COLUMN_COUNT
} Column;

/* A width of 0 takes what is left. */
static const struct {
  const char *heading;
  int width;
} columns[COLUMN_COUNT] = {
    [COLUMN_NAME] = {.heading = "", .width = 130},
    [COLUMN_PASS_BAR] = {.heading = "Time of a pass"},
    [COLUMN_PASS] = {.heading = "", .width = 64},
    [COLUMN_RATIO] = {.heading = "", .width = 52},
    [COLUMN_RATE] = {.heading = "Gallery rate", .width = 84},
    [COLUMN_SETUP_BAR] = {.heading = "Set-up, once", .width = 84},
    [COLUMN_SETUP] = {.heading = "", .width = 64},
};

typedef struct {
  const Trial *trial;
  GtkWidget *cells[COLUMN_COUNT];
} Row;

struct _Ranking {
  AdwBin parent;
  GtkListBox *list;
  Comparison *comparison;
  GArray *rows; /* of Row, by trial */
};

G_DEFINE_FINAL_TYPE(Ranking, ranking, ADW_TYPE_BIN)

static GtkWidget *line_new(GtkWidget *const *cells) {
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
  for (Column column = 0; column < COLUMN_COUNT && cells[column]; column++) {
    gboolean fills = !columns[column].width;
    g_object_set(cells[column], "width-request", fills ? -1 : columns[column].width, "hexpand", fills, "valign",
                 GTK_ALIGN_CENTER, NULL);
    gtk_box_append(GTK_BOX(line), cells[column]);
  }
  gtk_widget_add_css_class(line, "ranking-line");
  return line;
}

static GtkWidget *bar_new(const char *name, const char *style) {
  GtkWidget *bar = gtk_progress_bar_new();
  gtk_widget_add_css_class(bar, style);
  widget_set_accessible_name(bar, name);
  return bar;
}

static GtkWidget *figure_new(const char *text, const char *classes) {
  GtkWidget *label = label_new(text, classes);
  gtk_label_set_xalign(GTK_LABEL(label), 1);
  return label;
}

static char *dup_plan(const Trial *trial) {
  const RifflePlacementStats *used = &trial->placement;
  if (trial->error || trial->disagrees)
    return g_strdup(trial->error ? "Failed" : "Gave other matches than the first");
  gboolean names_mode = g_str_equal(trial->value, used->transfer);
  return g_strdup_printf("%s%s%u × %s, %s on the device", names_mode ? "" : used->transfer, names_mode ? "" : ", ",
                         used->buffers, size_text(used->chunk_bytes).text, size_text(used->device_bytes_peak).text);
}

static GtkWidget *name_new(const Trial *trial) {
  g_autofree char *plan = dup_plan(trial);
  GtkWidget *detail =
      label_new_shrinking(plan, trial->error || trial->disagrees ? "caption error" : "caption dim-label");
  gtk_label_set_max_width_chars(GTK_LABEL(detail), 1);
  return box_new(GTK_ORIENTATION_VERTICAL, 0, label_new(trial->value, "heading"), detail, NULL);
}

static void fill_row(Row *row) {
  const Trial *trial = row->trial;
  double bytes = (double)trial->placement.records * (double)trial->placement.record_bytes;
  row->cells[COLUMN_PASS_BAR] = bar_new("Time of a pass", "pass");
  row->cells[COLUMN_PASS] = figure_new(duration_text(trial_get_seconds(trial)).text, "numeric heading");
  row->cells[COLUMN_RATIO] = label_new("", "numeric dim-label");
  row->cells[COLUMN_RATE] = label_new(rate_text(bytes / trial_get_seconds(trial), "B/s").text, "numeric");
  row->cells[COLUMN_SETUP_BAR] = bar_new("Set-up", "setup");
  row->cells[COLUMN_SETUP] = figure_new(duration_text(trial->placement.setup_seconds).text, "numeric");
}

static void add_row(Ranking *self, const Trial *trial) {
  Row row = {trial, {name_new(trial)}};
  if (trial->error)
    row.cells[COLUMN_PASS_BAR] = label_new_wrapping(trial->error->message, "caption");
  else
    fill_row(&row);
  g_array_append_val(self->rows, row);
  GtkWidget *item =
      g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line_new(row.cells), "activatable", !trial->error, NULL);
  g_object_set_data(G_OBJECT(item), "trial", (gpointer)trial);
  g_autofree char *tip =
      g_strdup_printf("The median of %u passes, from %s to %s.\nClick to set it beside the fastest.", trial->passes,
                      duration_text(trial->fastest).text, duration_text(trial->slowest).text);
  gtk_widget_set_tooltip_text(item, trial->error ? NULL : tip);
  gtk_list_box_append(self->list, item);
}

static const Trial *trial_of(GtkListBoxRow *item) {
  return g_object_get_data(G_OBJECT(item), "trial");
}

static double rank_of(const Trial *trial) {
  return trial->error ? INFINITY : trial_get_seconds(trial);
}

static int compare_items(GtkListBoxRow *a, GtkListBoxRow *b, gpointer unused) {
  double first = rank_of(trial_of(a)), second = rank_of(trial_of(b));
  return (first > second) - (first < second);
}

static void scale_bars(Ranking *self) {
  const Row *rows = (const Row *)self->rows->data;
  double fastest = INFINITY, slowest = DBL_MIN, longest_setup = DBL_MIN;
  for (guint i = 0; i < self->rows->len; i++) {
    fastest = MIN(fastest, rank_of(rows[i].trial));
    slowest = MAX(slowest, trial_get_seconds(rows[i].trial));
    longest_setup = MAX(longest_setup, rows[i].trial->placement.setup_seconds);
  }
  for (const Row *row = rows; row < rows + self->rows->len; row++) {
    if (row->trial->error)
      continue;
    double seconds = trial_get_seconds(row->trial);
    g_autofree char *ratio =
        seconds == fastest ? g_strdup("fastest") : g_strdup_printf("%s×", ratio_text(seconds / fastest).text);
    gtk_label_set_label(GTK_LABEL(row->cells[COLUMN_RATIO]), ratio);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(row->cells[COLUMN_PASS_BAR]), seconds / slowest);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(row->cells[COLUMN_SETUP_BAR]),
                                  row->trial->placement.setup_seconds / longest_setup);
  }
}

static void on_activated(Ranking *self, GtkListBoxRow *item) {
  g_signal_emit_by_name(self, "activated", (int)(trial_of(item) - self->comparison->trials));
}

static void ranking_init(Ranking *self) {
  self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
  self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->list), "boxed-list");
  widget_set_accessible_name(GTK_WIDGET(self->list), "Ranking");
  gtk_list_box_set_placeholder(self->list, label_new("Each shows here once it has run.", "dim-label sentence"));
  gtk_list_box_set_sort_func(self->list, compare_items, NULL, NULL);
  g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_activated), self);
  GtkWidget *headings[COLUMN_COUNT];
  for (Column column = 0; column < COLUMN_COUNT; column++)
    headings[column] = label_new(columns[column].heading, "caption-heading dim-label");
  GtkWidget *table = box_new(GTK_ORIENTATION_VERTICAL, 0, line_new(headings), self->list, NULL);
  adw_bin_set_child(ADW_BIN(self), scroller_new(g_object_new(ADW_TYPE_CLAMP, "maximum-size", WIDEST,
                                                             "tightening-threshold", WIDEST, "child", table, NULL)));
}

static void finalize(GObject *object) {
  Ranking *self = RIFFLE_RANKING(object);
  g_array_unref(self->rows);
  g_clear_pointer(&self->comparison, task_unref);
  G_OBJECT_CLASS(ranking_parent_class)->finalize(object);
}

static void ranking_class_init(RankingClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "ranking");
  g_signal_new("activated", ranking_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
}

void ranking_show(Ranking *self, Comparison *comparison, guint done) {
  if (comparison != self->comparison) {
    for (GtkListBoxRow *item = NULL; (item = gtk_list_box_get_row_at_index(self->list, 0));)
      gtk_list_box_remove(self->list, GTK_WIDGET(item));
    g_array_set_size(self->rows, 0);
    g_clear_pointer(&self->comparison, task_unref);
    self->comparison = task_ref(comparison);
  }
  while (self->rows->len < done) {
    add_row(self, &comparison->trials[self->rows->len]);
    scale_bars(self);
  }
}

int ranking_get_trial(Ranking *self, guint place) {
  GtkListBoxRow *item = gtk_list_box_get_row_at_index(self->list, (int)place);
  return item && !trial_of(item)->error ? (int)(trial_of(item) - self->comparison->trials) : -1;
}
