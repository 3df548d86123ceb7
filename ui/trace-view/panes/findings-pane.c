#include "trace-view/panes/findings-pane.h"

#include "diagnose/report.h"
#include "support/units.h"
#include "trace-view/panes/site-row.h"
#include "widgets/labels.h"

#include <math.h>

#define SITES_SHOWN 3
#define MOST_SITES 100

struct _FindingsPane {
  AdwBin parent;
  AdwBin *trial, *list;
  const Diagnosis *diagnosis;
};

G_DEFINE_FINAL_TYPE(FindingsPane, findings_pane, ADW_TYPE_BIN)

static GtkWidget *button_new(const char *label, const char *action, guint index, const char *name) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "valign", GTK_ALIGN_CENTER, "action-name", action,
                                   "action-target", g_variant_new_uint32(index), "tooltip-text", name, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name, -1);
  return button;
}

static void append_sites(GtkBox *box, const Diagnosis *diagnosis, const Finding *finding, guint first, guint end) {
  for (guint i = first; i < MIN(end, finding->sites->len); i++) {
    const FindingSite *site = &g_array_index(finding->sites, FindingSite, i);
    g_autofree char *cost = finding_dup_site_cost(finding, site);
    gtk_box_append(box, site_row_new(diagnosis->side_tables, site->stack, cost));
  }
}

/* Each site's source is read from its file, so the cheaper ones wait until the user asks. */
static void on_more_sites(GtkExpander *more, GParamSpec *property, const Finding *finding) {
  if (gtk_expander_get_child(more))
    return;
  FindingsPane *self = RIFFLE_FINDINGS_PANE(gtk_widget_get_ancestor(GTK_WIDGET(more), findings_pane_get_type()));
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  append_sites(box, self->diagnosis, finding, SITES_SHOWN, MOST_SITES);
  g_autofree char *rest = g_strdup_printf("Only the costliest %d sites are listed.", MOST_SITES);
  if (finding->sites->len > MOST_SITES)
    gtk_box_append(box, label_new(rest, "caption dim-label"));
  gtk_expander_set_child(more, GTK_WIDGET(box));
}

static GtkWidget *more_sites_new(const Finding *finding) {
  guint count = finding->sites->len - SITES_SHOWN;
  g_autofree char *text = g_strdup_printf("%s more site%s", count_text(count).text, count == 1 ? "" : "s");
  GtkWidget *more = widget_with_class(gtk_expander_new(text), "evidence");
  g_signal_connect(more, "notify::expanded", G_CALLBACK(on_more_sites), (gpointer)finding);
  return more;
}

static GtkWidget *card_new(const Diagnosis *diagnosis, guint index, gboolean can_fix) {
  const Finding *finding = diagnosis_get_finding(diagnosis, index);
  g_autofree char *cost = finding_dup_cost(diagnosis, finding);
  GtkBox *heading = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10));
  gtk_box_append(heading, label_new(cost, finding->is_incorrect ? "heading error" : "heading warning numeric"));
  gtk_box_append(heading, label_new_wrapping(finding->title, "heading"));
  gtk_box_append(heading, label_new(finding->rule, "caption dim-label"));
  g_autofree char *show = g_strconcat("Zoom to the evidence of ", finding->rule, NULL);
  if (finding->events->len > 0)
    gtk_box_append(heading, button_new("Show", "trace.show-finding", index, show));
  if (can_fix && finding->option_count > 0) {
    g_autofree char *change = finding_dup_change(finding);
    g_autofree char *name = g_strconcat("Run again with ", change, NULL);
    GtkWidget *button = button_new("Try Fix", "trace.try-fix", index, name);
    gtk_widget_add_css_class(button, "suggested-action");
    gtk_box_append(heading, button);
  }
  g_autofree char *remedy = g_strconcat("Remedy: ", finding->remedy, NULL);
  GtkWidget *card = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, "css-classes",
                                 (const char *[]){"card", NULL}, NULL);
  gtk_box_append(GTK_BOX(card), GTK_WIDGET(heading));
  append_sites(GTK_BOX(card), diagnosis, finding, 0, SITES_SHOWN);
  if (finding->sites->len > SITES_SHOWN)
    gtk_box_append(GTK_BOX(card), more_sites_new(finding));
  gtk_box_append(GTK_BOX(card), label_new_wrapping(finding->evidence, "evidence"));
  gtk_box_append(GTK_BOX(card), label_new_wrapping(remedy, "evidence"));
  return card;
}

void findings_pane_show(FindingsPane *self, const Diagnosis *diagnosis, const char *excuse, gboolean can_fix) {
  GtkBox *list = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 8));
  adw_bin_set_child(self->list, GTK_WIDGET(list));
  self->diagnosis = diagnosis;
  if (!diagnosis) {
    gtk_box_append(list, label_new_wrapping(excuse, "dim-label"));
    return;
  }
  /* The pane's header may have no room for the whole cause. */
  g_autofree char *verdict = findings_dup_verdict(diagnosis);
  if (diagnosis->no_verdict)
    gtk_box_append(list, label_new_wrapping(verdict, "heading"));
  if (diagnosis->findings->len == 0) {
    g_autofree char *text = diagnosis_dup_all_clear(diagnosis);
    gtk_box_append(list, label_new_wrapping(text, diagnosis->no_verdict ? "" : "heading"));
  }
  for (guint i = 0; i < diagnosis->findings->len; i++)
    gtk_box_append(list, card_new(diagnosis, i, can_fix));
  g_auto(GStrv) notes = findings_dup_notes(diagnosis);
  g_autofree char *small_print = g_strjoinv(" ", notes);
  gtk_box_append(list, label_new_wrapping(small_print, "caption dim-label"));
}

static void add_trial_bar(GtkGrid *grid, int row, const char *name, double seconds, double longest) {
  g_autofree char *text = g_strjoin(" ", name, isnan(seconds) ? "…" : duration_text(seconds).text, NULL);
  GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", isnan(seconds) ? 0 : seconds / longest, "hexpand",
                                TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  widget_set_accessible_name(bar, text);
  gtk_grid_attach(grid, label_new(text, "numeric evidence"), 0, row, 1, 1);
  gtk_grid_attach(grid, bar, 1, row, 1, 1);
}

void findings_pane_show_trial(FindingsPane *self, const FixTrial *trial) {
  gtk_widget_set_visible(GTK_WIDGET(self->trial), trial != NULL);
  if (!trial)
    return;
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 1, "css-classes",
                               (const char *[]){"card", "trial", NULL}, NULL);
  g_autofree char *outcome = trial_dup_outcome(trial);
  gtk_grid_attach(grid, label_new_wrapping(outcome, "heading"), 0, 0, 2, 1);
  double longest = fmax(fmax(trial->before_seconds, trial->predicted_seconds), trial->measured_seconds);
  add_trial_bar(grid, 1, "Before", trial->before_seconds, longest);
  add_trial_bar(grid, 2, "Predicted", trial->predicted_seconds, longest);
  add_trial_bar(grid, 3, "Measured", trial->measured_seconds, longest);
  adw_bin_set_child(self->trial, GTK_WIDGET(grid));
}

static void findings_pane_init(FindingsPane *self) {
  self->trial = g_object_new(ADW_TYPE_BIN, "visible", FALSE, NULL);
  self->list = ADW_BIN(adw_bin_new());
  GtkWidget *page = gtk_box_new(GTK_ORIENTATION_VERTICAL, 8);
  gtk_widget_add_css_class(page, "pane-page");
  gtk_box_append(GTK_BOX(page), GTK_WIDGET(self->trial));
  gtk_box_append(GTK_BOX(page), GTK_WIDGET(self->list));
  adw_bin_set_child(ADW_BIN(self), scroller_new(page));
}

static void findings_pane_class_init(FindingsPaneClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "findingspane");
}
