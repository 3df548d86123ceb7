#include "trace-view/side-by-side.h"

#include "trace-view/differences.h"
#include "trace-view/timeline-view.h"
#include "widgets/labels.h"
#include "widgets/welcome.h"

#define DIFFERENCES_WIDTH 380
#define MIN_TIMELINES_WIDTH 480

typedef struct {
  GtkDropDown *picker;
  TimelineView *timeline;
  Recording *shown;
} Side;

struct _SideBySide {
  AdwBin parent;
  GListStore *shelf;
  GtkStack *views;
  GtkWidget *welcome;
  Side sides[2];
  GtkBox *side_pane, *differences;
};

G_DEFINE_FINAL_TYPE(SideBySide, side_by_side, ADW_TYPE_BIN)

static void show_studies(SideBySide *self) {
  const Recording *first = self->sides[0].shown, *second = self->sides[1].shown;
  box_clear(self->differences);
  if (!first || !second || !first->diagnosis || !second->diagnosis) {
    gtk_box_append(self->differences, label_new("Comparing…", "dim-label"));
    return;
  }
  for (const Side *side = self->sides; side < self->sides + 2; side++) {
    trace_model_set_maps(timeline_view_get_model(side->timeline), side->shown->maps);
    timeline_view_set_origin(side->timeline, side->shown->lead.begin);
    timeline_view_set_lead(side->timeline, side->shown->lead);
  }
  g_action_group_activate_action(timeline_view_get_actions(self->sides[0].timeline), "follow", NULL);
  gtk_box_append(self->differences, differences_new(first, second));
}

static gboolean show_side(SideBySide *self, Side *side) {
  Recording *recording = gtk_drop_down_get_selected_item(side->picker);
  if (!recording || !g_set_object(&side->shown, recording))
    return FALSE;
  timeline_view_set_trace(side->timeline, recording->trace);
  timeline_view_set_ceiling(side->timeline, recording->link);
  timeline_view_finish(side->timeline);
  if (!recording->diagnosis)
    g_signal_connect_object(recording, "studied", G_CALLBACK(show_studies), self, G_CONNECT_SWAPPED);
  recording_study(recording);
  return TRUE;
}

/* Reading a trace takes time, so none is read until it can be seen. */
static void show_chosen(SideBySide *self) {
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  gboolean first_changed = show_side(self, &self->sides[0]);
  if (show_side(self, &self->sides[1]) || first_changed)
    show_studies(self);
}

static void on_shelf_changed(SideBySide *self) {
  gboolean has_two = g_list_model_get_n_items(G_LIST_MODEL(self->shelf)) >= 2;
  gboolean is_watched = gtk_widget_get_mapped(GTK_WIDGET(self->sides[0].picker));
  gtk_stack_set_visible_child_name(self->views, has_two ? "two" : "none");
  if (!has_two || is_watched)
    return;
  gtk_drop_down_set_selected(self->sides[0].picker, 1);
  gtk_drop_down_set_selected(self->sides[1].picker, 0);
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, gpointer shrinks) {
  gtk_list_item_set_child(item, shrinks ? label_new_shrinking("", "") : label_new("", ""));
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), RIFFLE_RECORDING(gtk_list_item_get_item(item))->title);
}

static GtkListItemFactory *factory_new(gboolean shrinks) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), GINT_TO_POINTER(shrinks));
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), NULL);
  return factory;
}

static GtkWidget *side_new(SideBySide *self, Side *side, const char *letter) {
  g_autoptr(GtkListItemFactory) chosen = factory_new(TRUE);
  g_autoptr(GtkListItemFactory) listed = factory_new(FALSE);
  side->picker = g_object_new(GTK_TYPE_DROP_DOWN, "model", self->shelf, "factory", chosen, "list-factory", listed,
                              "hexpand", TRUE, NULL);
  g_autofree char *name = g_strdup_printf("Run or trace %s", letter);
  widget_set_accessible_name(GTK_WIDGET(side->picker), name);
  g_signal_connect_swapped(side->picker, "notify::selected-item", G_CALLBACK(show_chosen), self);
  side->timeline = g_object_new(timeline_view_get_type(), "vexpand", TRUE, NULL);
  GtkWidget *header = box_new(GTK_ORIENTATION_HORIZONTAL, 12, label_new(letter, "title-4"), side->picker, NULL);
  gtk_widget_add_css_class(header, "pane-header");
  return box_new(GTK_ORIENTATION_VERTICAL, 0, header, side->timeline, NULL);
}

static void side_by_side_init(SideBySide *self) {
  g_signal_connect_after(self, "map", G_CALLBACK(show_chosen), NULL);
}

static void finalize(GObject *object) {
  SideBySide *self = RIFFLE_SIDE_BY_SIDE(object);
  g_clear_object(&self->sides[0].shown);
  g_clear_object(&self->sides[1].shown);
  G_OBJECT_CLASS(side_by_side_parent_class)->finalize(object);
}

static void side_by_side_class_init(SideBySideClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "sidebyside");
}

static void on_folded(AdwFlap *flap) {
  adw_flap_set_reveal_flap(flap, TRUE);
}

/* In a narrow window the differences cover the timelines, and a button takes them away. */
static GtkWidget *flap_new(GtkWidget *timelines, GtkWidget *pane) {
  GtkWidget *toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Differences", "halign", GTK_ALIGN_START, NULL);
  GtkWidget *header = pane_header_new(toggle, NULL);
  g_object_set(timelines, "width-request", MIN_TIMELINES_WIDTH, "vexpand", TRUE, NULL);
  GtkWidget *flap =
      g_object_new(ADW_TYPE_FLAP, "content", box_new(GTK_ORIENTATION_VERTICAL, 0, header, timelines, NULL), "flap",
                   pane, "flap-position", GTK_PACK_END, "fold-threshold-policy", ADW_FOLD_THRESHOLD_POLICY_MINIMUM,
                   "locked", TRUE, "modal", FALSE, "swipe-to-open", FALSE, "swipe-to-close", FALSE, NULL);
  g_object_bind_property(flap, "folded", header, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property(flap, "reveal-flap", toggle, "active", G_BINDING_SYNC_CREATE | G_BINDING_BIDIRECTIONAL);
  g_signal_connect(flap, "notify::folded", G_CALLBACK(on_folded), NULL);
  return flap;
}

SideBySide *side_by_side_new(GListStore *shelf) {
  SideBySide *self = g_object_new(side_by_side_get_type(), NULL);
  self->shelf = shelf;
  GtkWidget *timelines = box_new(GTK_ORIENTATION_VERTICAL, 0, side_new(self, &self->sides[0], "A"),
                                 side_new(self, &self->sides[1], "B"), NULL);
  gtk_box_set_homogeneous(GTK_BOX(timelines), TRUE);
  timeline_view_tie(self->sides[0].timeline, self->sides[1].timeline);
  self->differences = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
  self->side_pane = GTK_BOX(box_new(GTK_ORIENTATION_VERTICAL, 18, self->differences, NULL));
  self->welcome = welcome_new("view-dual-symbolic", "Set Two Runs Side by Side",
                              "Every run that ends and every trace that you open or record can be picked here, once "
                              "there are two. For an earlier run, use its menu under Runs, in Match’s sidebar.");
  welcome_add_button(self->welcome, "Open _Traces…", "tracer.open");
  self->views = GTK_STACK(gtk_stack_new());
  gtk_stack_add_named(self->views, self->welcome, "none");
  gtk_stack_add_named(self->views, flap_new(timelines, side_pane_new(GTK_WIDGET(self->side_pane), DIFFERENCES_WIDTH)),
                      "two");
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->views));
  g_signal_connect_object(shelf, "items-changed", G_CALLBACK(on_shelf_changed), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

static void aim_at_last_two(GtkWidget *button, RunStore *store) {
  GListModel *entries = run_store_get_entries(store);
  const char *ids[2] = {"", ""};
  guint found = 0;
  for (guint i = 0; found < 2 && i < g_list_model_get_n_items(entries); i++) {
    g_autoptr(RunEntry) entry = g_list_model_get_item(entries, i);
    if (entry->state != ENTRY_UNREADABLE)
      ids[found++] = entry->id;
  }
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(ss)", ids[1], ids[0]);
  gtk_widget_set_visible(button, found == 2);
}

void side_by_side_offer_runs(SideBySide *self, RunStore *store) {
  GtkWidget *button = welcome_add_button(self->welcome, "Show the _Last Two Runs", "runs.compare(('', ''))");
  g_signal_connect_object(store, "changed", G_CALLBACK(aim_at_last_two), button, G_CONNECT_SWAPPED);
  aim_at_last_two(button, store);
}

void side_by_side_add_note(SideBySide *self, GtkWidget *note) {
  gtk_box_prepend(self->side_pane, note);
}

void side_by_side_choose(SideBySide *self, Recording *first, Recording *second) {
  Recording *chosen[] = {first, second};
  /* Shelving the second may push the first off, where that is old. */
  for (guint i = 0; i < 3; i++)
    recording_shelve(chosen[i % 2], self->shelf);
  for (guint i = 0, place = 0; i < 2; i++) {
    if (g_list_store_find(self->shelf, chosen[i], &place))
      gtk_drop_down_set_selected(self->sides[i].picker, place);
  }
}
