#include "trace-view/panes/trial-card.h"

#include "widgets/labels.h"
#include "widgets/timing-bar.h"

#include <math.h>

/* `absent` stands for a time that is not known. */
static void add_bar(GtkGrid *grid, int row, const char *name, const Timing *timing, const char *absent,
                    double longest) {
  gboolean is_known = timing->typical > 0;
  g_autofree char *text = g_strjoin(" ", name, is_known ? duration_text(timing->typical).text : absent, NULL);
  g_autofree char *spread = timing->count > 0 ? timing_dup_spread(timing) : g_strdup("");
  GtkWidget *spread_label = label_new(spread, "caption numeric dim-label");
  g_object_set(spread_label, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_grid_attach(grid, label_new(text, "numeric evidence"), 0, row, 1, 1);
  gtk_grid_attach(grid, timing_bar_new(timing, longest), 1, row, 1, 1);
  gtk_grid_attach(grid, spread_label, 2, row, 1, 1);
}

static GtkWidget *bars_new(const FixTrial *trial) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 10, "row-spacing", 1, NULL);
  Timing predicted = {.typical = trial->predicted_seconds};
  double longest = fmax(fmax(trial->before.high, predicted.typical), trial->measured.high);
  add_bar(grid, 0, "Before", &trial->before, "unknown", longest);
  add_bar(grid, 1, "Predicted", &predicted, "unknown", longest);
  add_bar(grid, 2, "Measured", &trial->measured, "…", longest);
  if (timing_is_split(&trial->before))
    gtk_grid_attach(grid, timing_legend_new(), 1, 3, 2, 1);
  return GTK_WIDGET(grid);
}

static void add_paragraph(GtkWidget *card, const char *text, const char *style) {
  GtkWidget *label = label_new_wrapping(text, "evidence paragraph");
  if (style)
    gtk_widget_add_css_class(label, style);
  gtk_box_append(GTK_BOX(card), label);
}

static GtkWidget *heading_new(const FixTrial *trial, gboolean is_worse) {
  g_autofree char *outcome = trial_dup_outcome(trial);
  GtkBox *heading = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
  if (is_worse)
    gtk_box_append(heading, widget_with_class(gtk_image_new_from_icon_name("dialog-warning-symbolic"), "error"));
  gtk_box_append(heading, label_new_wrapping(outcome, is_worse ? "heading error" : "heading"));
  if (trial->undo_action) {
    GtkWidget *undo = g_object_new(GTK_TYPE_BUTTON, "label", "Undo", "action-name", trial->undo_action, "valign",
                                   GTK_ALIGN_CENTER, "tooltip-text", "Put the Settings Back and Run Again", NULL);
    gtk_box_append(heading, is_worse ? widget_with_class(undo, "suggested-action") : undo);
  }
  return GTK_WIDGET(heading);
}

GtkWidget *trial_card_new(const FixTrial *trial) {
  gboolean is_worse = trial->speedup.kind == SPEEDUP_SLOWER || g_strcmp0(trial->results_style, "error") == 0;
  GtkWidget *card = box_new(GTK_ORIENTATION_VERTICAL, 1, heading_new(trial, is_worse), bars_new(trial), NULL);
  gtk_widget_add_css_class(card, "card");
  gtk_widget_add_css_class(card, "trial");
  gtk_widget_add_css_class(card, is_worse ? "worse" : trial->speedup.kind == SPEEDUP_FASTER ? "better" : "level");
  if (trial->results)
    add_paragraph(card, trial->results, trial->results_style);
  if (trial->details)
    add_paragraph(card, trial->details, NULL);
  return card;
}
