#include "trace-view/panes/trial-card.h"

#include "support/units.h"
#include "widgets/labels.h"

#include <math.h>

/* `absent` stands for a time that is NAN. */
static void add_bar(GtkGrid *grid, int row, const char *name, double seconds, const char *absent, double longest) {
  g_autofree char *text = g_strjoin(" ", name, isnan(seconds) ? absent : duration_text(seconds).text, NULL);
  GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", seconds > 0 ? seconds / longest : 0, "hexpand", TRUE,
                                "valign", GTK_ALIGN_CENTER, NULL);
  widget_set_accessible_name(bar, text);
  gtk_grid_attach(grid, label_new(text, "numeric evidence"), 0, row, 1, 1);
  gtk_grid_attach(grid, bar, 1, row, 1, 1);
}

static GtkWidget *bars_new(const FixTrial *trial) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 1, NULL);
  double longest = fmax(fmax(trial->before_seconds, trial->predicted_seconds), trial->measured_seconds);
  add_bar(grid, 0, "Before", trial->before_seconds, "unknown", longest);
  add_bar(grid, 1, "Predicted", trial->predicted_seconds, "unknown", longest);
  add_bar(grid, 2, "Measured", trial->measured_seconds, "…", longest);
  return GTK_WIDGET(grid);
}

static void add_paragraph(GtkWidget *card, const char *text, const char *style) {
  GtkWidget *label = label_new_wrapping(text, "evidence paragraph");
  if (style)
    gtk_widget_add_css_class(label, style);
  gtk_box_append(GTK_BOX(card), label);
}

GtkWidget *trial_card_new(const FixTrial *trial) {
  g_autofree char *outcome = trial_dup_outcome(trial);
  GtkWidget *card = box_new(GTK_ORIENTATION_VERTICAL, 1, label_new_wrapping(outcome, "heading"), bars_new(trial), NULL);
  gtk_widget_add_css_class(card, "card");
  gtk_widget_add_css_class(card, "trial");
  if (trial->results)
    add_paragraph(card, trial->results, trial->results_style);
  if (trial->details)
    add_paragraph(card, trial->details, NULL);
  return card;
}
