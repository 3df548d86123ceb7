#include "results/threshold/threshold-pane.h"

#include "api/values.h"
#include "model/option-words.h"
#include "results/threshold/score-chart.h"
#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

#define ENTRY_WIDTH_CHARS 9
#define DOUBLE_DIGITS 17

struct _ThresholdPane {
  GtkBox parent;
  MatchIndex *index;
  const Metric *metric; /* of the latest index, even after it has gone */
  double limit;
  GtkEditable *entry;
  GtkDropDown *scope;
  GtkLabel *counts;
  GtkWidget *suggest, *use;
  ScoreChart *histogram, *errors;
};

G_DEFINE_FINAL_TYPE(ThresholdPane, threshold_pane, GTK_TYPE_BOX)

static MatchScope get_scope(ThresholdPane *self) {
  return gtk_drop_down_get_selected(self->scope);
}

static char *dup_entry_text(ThresholdPane *self) {
  return g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
}

/* It is held to what a run would take. Returns NAN where the entry is empty or wrong. */
static double parse_threshold(ThresholdPane *self, GError **error) {
  g_autofree char *text = dup_entry_text(self);
  g_autoptr(RiffleOptions) options = riffle_options_new();
  if (!*text || !riffle_options_set(options, "threshold", text, error))
    return NAN;
  return metric_check_threshold(self->metric, options->query.threshold, error) ? options->query.threshold : NAN;
}

static char *dup_counts(ThresholdPane *self) {
  const MatchIndex *index = self->index;
  const Distribution *scores = &index->distributions[get_scope(self)];
  guint right = key_set_count_passing(&scores->right, self->limit);
  guint others = key_set_count_passing(&scores->others, self->limit);
  guint matched = distribution_count_passing(&index->distributions[SCOPE_BEST], self->limit);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s of %s %s pass", count_text(right + others).text,
                  count_text(scores->right.count + scores->others.count).text,
                  get_scope(self) == SCOPE_BEST ? "best matches" : "matches");
  if (index->list->truth)
    g_string_append_printf(text, ": %s right and %s wrong. Answers missed: %s of %s", count_text(right).text,
                           count_text(others).text, count_text(scores->known - right).text,
                           count_text(scores->known).text);
  g_string_append_printf(text, ". %s with no %s: %s.", index->list->spec.probe_groups ? "Probe groups" : "Probes",
                         index->list->lists_pairs_once ? "later match" : "match",
                         count_text(index->probe_count - matched).text);
  return g_string_free(text, FALSE);
}

static void on_threshold_changed(ThresholdPane *self) {
  if (!self->index)
    return;
  g_autoptr(GError) error = NULL;
  double threshold = parse_threshold(self, &error);
  self->limit = isnan(threshold) ? INFINITY : match_index_get_limit(self->index, threshold);
  g_autofree char *text = error ? message_dup_for_window(error->message) : dup_counts(self);
  label_set(self->counts, text);
  if (error)
    gtk_widget_add_css_class(GTK_WIDGET(self->entry), "error");
  else
    gtk_widget_remove_css_class(GTK_WIDGET(self->entry), "error");
  gtk_widget_set_sensitive(self->use, !isnan(threshold));
  score_chart_set_threshold(self->histogram, threshold);
  score_chart_set_threshold(self->errors, threshold);
  g_signal_emit_by_name(self, "changed");
}

static void show_scores(ThresholdPane *self) {
  gboolean has_truth = self->index && self->index->list->truth;
  score_chart_set_scores(self->histogram, self->index, get_scope(self));
  score_chart_set_scores(self->errors, self->index, get_scope(self));
  gtk_widget_set_visible(GTK_WIDGET(self->errors), has_truth);
  gtk_widget_set_visible(self->suggest, has_truth && self->index->distributions[get_scope(self)].right.count > 0);
  on_threshold_changed(self);
}

static void on_moved(ThresholdPane *self, double threshold) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, "%.14g", threshold);
  if (g_str_equal(text, gtk_editable_get_text(self->entry)))
    return;
  /* Setting the text empties the entry first, which must not count as a change. */
  g_signal_handlers_block_by_func(self->entry, on_threshold_changed, self);
  gtk_editable_set_text(self->entry, text);
  g_signal_handlers_unblock_by_func(self->entry, on_threshold_changed, self);
  on_threshold_changed(self);
}

/* The middle of the best range leaves room on both sides. It gets as few digits as keep it there. */
static void on_suggest(ThresholdPane *self) {
  double lowest = 0, next = 0;
  distribution_find_fewest_errors(&self->index->distributions[get_scope(self)], &lowest, &next);
  double middle = isinf(next) ? lowest : lowest / 2 + next / 2;
  gboolean is_whole = self->index->list->spec.score_type == SCORES_WHOLE;
  double threshold = match_index_turn(self->index, is_whole ? floor(middle) : middle);
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  for (int digits = is_whole ? DOUBLE_DIGITS : 3; digits <= DOUBLE_DIGITS; digits++) {
    g_autofree char *format = g_strdup_printf("%%.%dg", digits);
    g_ascii_formatd(text, sizeof text, format, threshold);
    double limit = match_index_get_limit(self->index, g_ascii_strtod(text, NULL));
    if (limit >= lowest && limit < next)
      break;
  }
  gtk_editable_set_text(self->entry, text);
}

static void on_use(ThresholdPane *self) {
  g_autofree char *text = dup_entry_text(self);
  g_signal_emit_by_name(self, "chosen", text);
}

static GtkWidget *add_button(ThresholdPane *self, const char *label, const char *tooltip, GCallback on_clicked) {
  GtkWidget *button = gtk_button_new_with_mnemonic(label);
  gtk_widget_set_tooltip_text(button, tooltip);
  g_signal_connect_swapped(button, "clicked", on_clicked, self);
  return button;
}

static ScoreChart *add_chart(ThresholdPane *self, ScoreChartKind kind) {
  ScoreChart *chart = score_chart_new(kind);
  g_signal_connect_swapped(chart, "moved", G_CALLBACK(on_moved), self);
  return chart;
}

static void threshold_pane_init(ThresholdPane *self) {
  static const char *const scopes[SCOPE_COUNT + 1] = {[SCOPE_BEST] = "Best Matches", [SCOPE_ALL] = "All Matches"};
  self->limit = INFINITY;
  self->entry = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", "drag or type", "width-chars", ENTRY_WIDTH_CHARS,
                             "max-width-chars", ENTRY_WIDTH_CHARS + 2, NULL);
  g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_threshold_changed), self);
  self->scope = GTK_DROP_DOWN(gtk_drop_down_new_from_strings(scopes));
  g_object_set(self->scope, "selected", SCOPE_ALL, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
  widget_set_accessible_name(GTK_WIDGET(self->scope), "Matches to Chart");
  g_signal_connect_swapped(self->scope, "notify::selected", G_CALLBACK(show_scores), self);
  self->suggest = add_button(self, "_Fewest Errors", "Find the Threshold With the Fewest Wrong and Missed Matches",
                             G_CALLBACK(on_suggest));
  self->use = add_button(self, "_Use for Next Run", "Set Threshold on the Match Page", G_CALLBACK(on_use));
  self->counts = GTK_LABEL(label_new_wrapping("", "numeric"));
  self->histogram = add_chart(self, SCORE_CHART_HISTOGRAM);
  self->errors = add_chart(self, SCORE_CHART_ERRORS);
  GtkWidget *charts = box_new(GTK_ORIENTATION_HORIZONTAL, 0, self->histogram, self->errors, NULL);
  gtk_box_set_homogeneous(GTK_BOX(charts), TRUE);
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append(GTK_BOX(self), pane_header_new(heading_new_for("_Threshold", GTK_WIDGET(self->entry)), self->entry,
                                                self->suggest, self->use, self->scope, NULL));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->counts));
  gtk_box_append(GTK_BOX(self), charts);
}

static void finalize(GObject *object) {
  g_clear_pointer(&RIFFLE_THRESHOLD_PANE(object)->index, match_index_unref);
  G_OBJECT_CLASS(threshold_pane_parent_class)->finalize(object);
}

static void threshold_pane_class_init(ThresholdPaneClass *class) {
  GType type = threshold_pane_get_type();
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "thresholdpane");
  g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("chosen", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

void threshold_pane_set_index(ThresholdPane *self, MatchIndex *index) {
  g_clear_pointer(&self->index, match_index_unref);
  if (index && index->scoring->metric != self->metric) {
    self->metric = index->scoring->metric;
    gtk_editable_set_text(self->entry, "");
  }
  self->index = index ? match_index_ref(index) : NULL;
  label_set(self->counts, "");
  gtk_widget_set_sensitive(GTK_WIDGET(self), index != NULL);
  show_scores(self);
}

double threshold_pane_get_limit(ThresholdPane *self) {
  return self->limit;
}
