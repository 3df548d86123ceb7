#include "compare/ranking.h"

#include "chart/words.h"
#include "model/option-words.h"
#include "widgets/labels.h"
#include "widgets/timing-bar.h"

#define WIDEST 1180

typedef enum {
  COLUMN_NAME,
  COLUMN_BAR,
  COLUMN_PASS,
  COLUMN_RATIO,
  COLUMN_SETUP,
  COLUMN_COUNT
} Column;

/* A width of 0 takes what is left. */
static const struct {
  const char *heading;
  int width;
} columns[COLUMN_COUNT] = {
    [COLUMN_NAME] = {.heading = "", .width = 124},
    [COLUMN_BAR] = {.heading = ""},
    [COLUMN_PASS] = {.heading = "Time of a pass", .width = 124},
    [COLUMN_RATIO] = {.heading = "Ratio", .width = 104},
    [COLUMN_SETUP] = {.heading = "Set-up", .width = 68},
};

struct _Ranking {
  AdwBin parent;
  GtkListBox *list;
  Comparison *comparison;
  GPtrArray *ranked; /* of Trial, as the rows stand */
};

G_DEFINE_FINAL_TYPE(Ranking, ranking, ADW_TYPE_BIN)

static GtkWidget *line_new(GtkWidget *const *cells) {
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
  for (Column column = 0; column < COLUMN_COUNT && cells[column]; column++) {
    gboolean fills = !columns[column].width;
    g_object_set(cells[column], "width-request", fills ? -1 : columns[column].width, "hexpand", fills, "valign",
                 GTK_ALIGN_CENTER, NULL);
    gtk_box_append(GTK_BOX(line), cells[column]);
  }
  gtk_widget_add_css_class(line, "ranking-line");
  return line;
}

/* It never widens its column. */
static GtkWidget *text_new(const char *text, const char *classes, float alignment) {
  GtkWidget *label = label_new_shrinking(text, classes);
  g_object_set(label, "max-width-chars", 1, "xalign", alignment, NULL);
  return label;
}

static GtkWidget *figure_new(const char *text, const char *classes, const char *detail) {
  return box_new(GTK_ORIENTATION_VERTICAL, 0, text_new(text, classes, 1),
                 text_new(detail, "caption numeric dim-label", 1), NULL);
}

static char *dup_plan(const Trial *trial) {
  const RifflePlacementStats *used = &trial->placement;
  if (trial->disagrees)
    return g_strdup("Gave other matches than the first");
  gboolean names_mode = g_str_equal(trial->value, used->transfer);
  double bytes = (double)used->records * (double)used->record_bytes;
  return g_strdup_printf("%s of gallery · %s%s%u × %s, %s on the device",
                         rate_text(bytes / trial->timing.typical, "B/s").text, names_mode ? "" : used->transfer,
                         names_mode ? "" : ", ", used->buffers, size_text(used->chunk_bytes).text,
                         size_text(used->device_bytes_peak).text);
}

static GtkWidget *ratio_new(const Trial *trial, const Trial *fastest) {
  if (trial == fastest)
    return text_new("fastest", "numeric success", 1);
  Speedup lead = speedup_between(&trial->timing, &fastest->timing);
  g_autofree char *ratio = g_strdup_printf("%s×", ratio_text(lead.ratio).text), *range = speedup_dup_range(&lead);
  if (lead.kind == SPEEDUP_FASTER)
    return figure_new(ratio, "numeric", range);
  return figure_new(ratio, "numeric dim-label", lead.kind == SPEEDUP_NOISE ? "within the noise" : "may be noise");
}

static char *dup_tip(const Trial *trial, const Trial *fastest, const char *plan) {
  Speedup speedup = speedup_between(&fastest->timing, &trial->timing);
  g_autofree char *standing = trial == fastest ? g_strdup("is the fastest") : speedup_dup_text(&speedup);
  return g_strdup_printf("%s.\nTimed over %u %s, it %s.\nClick to set it beside the %s.", plan, trial->timing.count,
                         trial->timing.count == 1 ? "pass" : "passes", standing, trial == fastest ? "next" : "fastest");
}

static GtkWidget *row_new(const Trial *trial, const Trial *fastest, double longest) {
  GtkWidget *cells[COLUMN_COUNT] = {text_new(trial->value, "heading", 0)};
  if (trial->error) {
    g_autofree char *cause = message_dup_for_window(trial->error->message);
    cells[COLUMN_BAR] = label_new_wrapping(cause, "caption error");
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line_new(cells), "activatable", FALSE, NULL);
  }
  g_autofree char *plan = dup_plan(trial), *spread = timing_dup_spread(&trial->timing);
  g_autofree char *tip = dup_tip(trial, fastest, plan);
  cells[COLUMN_BAR] = box_new(GTK_ORIENTATION_VERTICAL, 3, timing_bar_new(&trial->timing, longest),
                              text_new(plan, trial->disagrees ? "caption error" : "caption dim-label", 0), NULL);
  cells[COLUMN_PASS] = figure_new(duration_text(trial->timing.typical).text, "numeric heading", spread);
  cells[COLUMN_RATIO] = ratio_new(trial, fastest);
  cells[COLUMN_SETUP] = text_new(duration_text(trial->placement.setup_seconds).text, "numeric", 1);
  return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line_new(cells), "tooltip-text", tip, NULL);
}

/* A new trial may change the scale and the fastest, on which every row depends. */
static void fill_list(Ranking *self) {
  for (GtkListBoxRow *item = NULL; (item = gtk_list_box_get_row_at_index(self->list, 0));)
    gtk_list_box_remove(self->list, GTK_WIDGET(item));
  double longest = 0;
  for (guint i = 0; i < self->ranked->len; i++)
    longest = MAX(longest, ((const Trial *)self->ranked->pdata[i])->timing.high);
  for (guint i = 0; i < self->ranked->len; i++)
    gtk_list_box_append(self->list, row_new(self->ranked->pdata[i], self->ranked->pdata[0], longest));
}

static void on_activated(Ranking *self, GtkListBoxRow *item) {
  g_signal_emit_by_name(self, "activated", ranking_get_trial(self, gtk_list_box_row_get_index(item)));
}

static void ranking_init(Ranking *self) {
  self->ranked = g_ptr_array_new();
  self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->list), "boxed-list");
  widget_set_accessible_name(GTK_WIDGET(self->list), "Ranking");
  gtk_list_box_set_placeholder(self->list, label_new("Each shows here once it has run.", "dim-label sentence"));
  g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_activated), self);
  GtkWidget *headings[COLUMN_COUNT];
  for (Column column = 0; column < COLUMN_COUNT; column++)
    headings[column] =
        column == COLUMN_BAR ? timing_legend_new() : text_new(columns[column].heading, "caption-heading dim-label", 1);
  GtkWidget *heading = line_new(headings);
  /* The legend may use the room above the names. */
  gtk_widget_set_visible(headings[COLUMN_NAME], FALSE);
  GtkWidget *table = box_new(GTK_ORIENTATION_VERTICAL, 0, heading, self->list, NULL);
  adw_bin_set_child(ADW_BIN(self), scroller_new(g_object_new(ADW_TYPE_CLAMP, "maximum-size", WIDEST,
                                                             "tightening-threshold", WIDEST, "child", table, NULL)));
}

static void finalize(GObject *object) {
  Ranking *self = RIFFLE_RANKING(object);
  g_ptr_array_unref(self->ranked);
  g_clear_pointer(&self->comparison, task_unref);
  G_OBJECT_CLASS(ranking_parent_class)->finalize(object);
}

static void ranking_class_init(RankingClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "ranking");
  g_signal_new("activated", ranking_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
}

void ranking_show(Ranking *self, Comparison *comparison, guint done) {
  if (comparison == self->comparison && done == self->ranked->len)
    return;
  task_ref(comparison);
  g_clear_pointer(&self->comparison, task_unref);
  self->comparison = comparison;
  g_ptr_array_unref(self->ranked);
  self->ranked = comparison_dup_ranked(comparison, done);
  fill_list(self);
}

int ranking_get_trial(Ranking *self, guint place) {
  const Trial *trial = place < self->ranked->len ? self->ranked->pdata[place] : NULL;
  return trial && !trial->error ? (int)(trial - self->comparison->trials) : -1;
}
