#include "trace-view/panes/findings-pane.h"

#include "diagnose/report.h"
#include "model/option-words.h"
#include "support/units.h"
#include "trace-view/panes/site-row.h"
#include "trace-view/panes/trial-card.h"
#include "widgets/labels.h"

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

/* What Try Fix would do about the finding, or NULL where it has nothing to try. */
static char *dup_fix_name(const Finding *finding, FixOffer offer) {
  if (offer == FIX_BY_CURES && finding->cure)
    return g_strdup("Run the program again with the cures");
  if (offer != FIX_BY_OPTIONS || finding->option_count == 0)
    return NULL;
  g_autofree char *change = finding_dup_change(finding);
  return g_strconcat("Run again with ", change, NULL);
}

/* Names the window's controls in place of commands and flags. The sidebar's rows set up only Riffle's own runs. */
static char *dup_for_window(const Diagnosis *diagnosis, const char *text) {
  g_autoptr(GString) reworded = g_string_new(text);
  g_string_replace(reworded, "give --link", "measure it on the Link page", 0);
  g_string_replace(reworded, "'riffle bench link'", "the Link page", 0);
  g_string_replace(reworded, "'riffle trace --contents'", "recording with Hash Contents", 0);
  return diagnosis->is_own ? message_dup_for_window(reworded->str) : g_strdup(reworded->str);
}

static GtkWidget *card_new(const Diagnosis *diagnosis, guint index, FixOffer offer) {
  const Finding *finding = diagnosis_get_finding(diagnosis, index);
  g_autofree char *cost = finding_dup_cost(diagnosis, finding);
  GtkBox *heading = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10));
  gtk_box_append(heading, label_new(cost, finding->is_incorrect ? "heading error" : "heading warning numeric"));
  gtk_box_append(heading, label_new_wrapping(finding->title, "heading"));
  gtk_box_append(heading, label_new(finding->rule, "caption dim-label"));
  g_autofree char *show = g_strconcat("Zoom to the evidence of ", finding->rule, NULL);
  if (finding->events->len > 0)
    gtk_box_append(heading, button_new("Show", "trace.show-finding", index, show));
  g_autofree char *fix = dup_fix_name(finding, offer);
  if (fix) {
    GtkWidget *button = button_new("Try Fix", "trace.try-fix", index, fix);
    gtk_widget_add_css_class(button, "suggested-action");
    gtk_box_append(heading, button);
  }
  g_autofree char *advice = dup_for_window(diagnosis, finding->remedy);
  g_autofree char *remedy = g_strconcat("Remedy: ", advice, NULL);
  g_autofree char *evidence = dup_for_window(diagnosis, finding->evidence);
  GtkWidget *card = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, "css-classes",
                                 (const char *[]){"card", NULL}, NULL);
  gtk_box_append(GTK_BOX(card), GTK_WIDGET(heading));
  append_sites(GTK_BOX(card), diagnosis, finding, 0, SITES_SHOWN);
  if (finding->sites->len > SITES_SHOWN)
    gtk_box_append(GTK_BOX(card), more_sites_new(finding));
  gtk_box_append(GTK_BOX(card), label_new_wrapping(evidence, "evidence"));
  gtk_box_append(GTK_BOX(card), label_new_wrapping(remedy, "evidence"));
  if (finding->cure) {
    g_autofree char *cure = finding_dup_cure(finding);
    g_autofree char *line = g_strconcat("Cure: ", cure, NULL);
    gtk_box_append(GTK_BOX(card), label_new_wrapping(line, "evidence"));
  }
  return card;
}

void findings_pane_show(FindingsPane *self, const Diagnosis *diagnosis, const char *excuse, FixOffer offer) {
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
    gtk_box_append(list, card_new(diagnosis, i, offer));
  g_auto(GStrv) notes = findings_dup_notes(diagnosis);
  g_autofree char *joined = g_strjoinv(" ", notes);
  g_autofree char *small_print = dup_for_window(diagnosis, joined);
  gtk_box_append(list, label_new_wrapping(small_print, "caption dim-label"));
}

void findings_pane_show_trial(FindingsPane *self, const FixTrial *trial) {
  gtk_widget_set_visible(GTK_WIDGET(self->trial), trial != NULL);
  if (!trial)
    return;
  /* The details would push the findings out of sight. */
  FixTrial brief = *trial;
  brief.details = NULL;
  adw_bin_set_child(self->trial, trial_card_new(&brief));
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
