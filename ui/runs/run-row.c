#include "runs/run-row.h"

#include "chart/words.h"
#include "model/command-line.h"
#include "model/job-changes.h"
#include "widgets/labels.h"

struct _RunRow {
  GtkListBoxRow parent;
  RunStore *store;
  RunEntry *entry;
  GtkWidget *standing;
};

G_DEFINE_FINAL_TYPE(RunRow, run_row, GTK_TYPE_LIST_BOX_ROW)

/* The job of the last run before this row's that read the same files, or NULL. */
static const JobSpec *find_earlier_job(RunRow *self) {
  GListModel *entries = run_store_get_entries(self->store);
  for (guint i = 0; i < g_list_model_get_n_items(entries); i++) {
    g_autoptr(RunEntry) entry = g_list_model_get_item(entries, i);
    if (strcmp(entry->id, self->entry->id) < 0 && entry->spec && jobs_read_same_files(entry->spec, self->entry->spec))
      return entry->spec;
  }
  return NULL;
}

/* A row has room for little, so what tells it from the run before comes first. A program's environment is never shown,
 * since it may hold secrets. */
static char *dup_settings(RunRow *self) {
  const RunEntry *entry = self->entry;
  if (entry->state == ENTRY_UNREADABLE)
    return g_strdup(entry->problem);
  if (entry->program.command) {
    g_autofree char *command = g_utf8_make_valid(entry->program.command, -1);
    return g_strjoin(" · ", entry->title, command, NULL);
  }
  if (!entry->spec)
    return g_strdup(entry->title);
  g_autofree char *files = job_spec_dup_title(entry->spec),
                  *settings = job_dup_settings(entry->spec, find_earlier_job(self));
  return *settings ? g_strjoin(" · ", settings, files, NULL) : g_steal_pointer(&files);
}

static char *dup_standing(const RunEntry *entry, const RunEntry *baseline, const char **style) {
  if (entry->state == ENTRY_NOT_KEPT) {
    *style = "warning";
    return g_strdup("not kept");
  }
  if (entry == baseline) {
    *style = "accent";
    return g_strdup("baseline");
  }
  if (!baseline || !run_entries_compare(entry, baseline))
    return g_strdup("");
  Speedup speedup = speedup_between(&baseline->timing, &entry->timing);
  *style = speedup_get_style(&speedup);
  if (speedup.kind == SPEEDUP_NOISE)
    return g_strdup("within noise");
  gboolean is_gain = speedup.ratio >= 1;
  return g_strdup_printf("%s× as %s%s", ratio_text(is_gain ? speedup.ratio : 1 / speedup.ratio).text,
                         is_gain ? "fast" : "long", speedup.kind == SPEEDUP_UNSURE ? "?" : "");
}

static void append_times(GString *text, const RunEntry *entry, const RunEntry *baseline) {
  if (entry->timing.count == 0)
    return;
  g_autofree char *spread = timing_dup_spread(&entry->timing);
  g_string_append_printf(text, "\n%s %s (%s)", entry->program.command ? "Without start-up, it took" : "A pass took",
                         duration_text(entry->timing.typical).text, spread);
  if (!baseline || entry == baseline || !run_entries_compare(entry, baseline))
    return;
  Speedup speedup = speedup_between(&baseline->timing, &entry->timing);
  g_autofree char *words = speedup_dup_text(&speedup);
  g_string_append_printf(text, "\nAgainst the baseline, it %s", words);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  RunRow *self = RIFFLE_RUN_ROW(widget);
  const RunEntry *entry = self->entry;
  g_autofree char *settings = dup_settings(self);
  g_autoptr(GString) text = g_string_new(settings);
  g_autoptr(GDateTime) made = entry->made > 0 ? g_date_time_new_from_unix_local(entry->made) : NULL;
  if (made) {
    g_autofree char *date = g_date_time_format(made, "%F %T");
    g_string_append_printf(text, "\n%s%s%s", date, *entry->devices ? " on " : "", entry->devices);
  }
  append_times(text, entry, run_store_get_baseline(self->store));
  if (entry->state == ENTRY_NOT_KEPT)
    g_string_append_printf(text, "\nIt will not outlast the window: %s", entry->problem);
  else if (entry->bytes > 0)
    g_string_append_printf(text, "\n%s on disk", size_text(entry->bytes).text);
  gtk_tooltip_set_text(tooltip, text->str);
  return TRUE;
}

static void add_item(GMenu *menu, const char *label, const char *action, const char *id) {
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, action, "s", id);
  g_menu_append_item(menu, item);
}

static GMenu *add_section(GMenu *menu) {
  g_autoptr(GMenu) section = g_menu_new();
  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  return section;
}

/* The newest that can be opened, other than this row's; or NULL. */
static const RunEntry *find_latest_other(RunRow *self) {
  GListModel *entries = run_store_get_entries(self->store);
  for (guint i = 0; i < g_list_model_get_n_items(entries); i++) {
    g_autoptr(RunEntry) entry = g_list_model_get_item(entries, i);
    if (entry != self->entry && entry->state != ENTRY_UNREADABLE)
      return entry;
  }
  return NULL;
}

static void add_comparison(GMenu *menu, const char *label, const RunEntry *first, const RunEntry *second) {
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, "runs.compare", "(ss)", first->id, second->id);
  g_menu_append_item(menu, item);
}

static void add_uses(RunRow *self, GMenu *menu) {
  const RunEntry *entry = self->entry, *baseline = run_store_get_baseline(self->store);
  const RunEntry *latest = find_latest_other(self);
  GMenu *section = add_section(menu);
  add_item(section, "_Open", "runs.open", entry->id);
  add_item(section, "_Restore Settings", "runs.restore", entry->id);
  section = add_section(menu);
  if (baseline && baseline != entry)
    add_comparison(section, "Compare with _Baseline", baseline, entry);
  if (latest && strcmp(latest->id, entry->id) > 0)
    add_comparison(section, "_Compare with Latest", entry, latest);
  else if (latest)
    add_comparison(section, "_Compare with Previous", latest, entry);
  if (entry == baseline)
    add_item(section, "C_lear Baseline", "runs.set-baseline", "");
  else if (entry->state != ENTRY_NOT_KEPT)
    add_item(section, "Set as Base_line", "runs.set-baseline", entry->id);
}

static void fill_menu(GtkMenuButton *button, gpointer data) {
  RunRow *self = data;
  const RunEntry *entry = self->entry;
  g_autoptr(GMenu) menu = g_menu_new();
  if (entry->state != ENTRY_UNREADABLE)
    add_uses(self, menu);
  GMenu *section = add_section(menu);
  if (entry->state == ENTRY_KEPT || entry->state == ENTRY_BEING_KEPT)
    add_item(section, "_Name and Keep…", "runs.rename", entry->id);
  if (entry->state != ENTRY_UNREADABLE)
    add_item(section, "_Save Trace…", "runs.save", entry->id);
  add_item(section, "_Delete…", "runs.delete", entry->id);
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
  /* With no compositor, what lies beside an arrow is drawn black. */
  gtk_popover_set_has_arrow(gtk_menu_button_get_popover(button), FALSE);
}

static void run_row_init(RunRow *self) {
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
}

static void finalize(GObject *object) {
  g_object_unref(RIFFLE_RUN_ROW(object)->entry);
  G_OBJECT_CLASS(run_row_parent_class)->finalize(object);
}

static void run_row_class_init(RunRowClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
}

/* A long text takes no room from its neighbours. */
static GtkWidget *filler_new(const char *text) {
  GtkWidget *label = label_new_shrinking(text, "caption dim-label");
  gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
  return label;
}

static GtkWidget *lines_new(RunRow *self, const char *heading) {
  const RunEntry *entry = self->entry;
  GtkWidget *title = label_new(heading, entry->state == ENTRY_UNREADABLE ? "heading error" : "heading");
  g_object_set(title, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 14, NULL);
  g_autofree char *settings = dup_settings(self);
  GtkWidget *time = label_new(entry->timing.count > 0 ? duration_text(entry->timing.typical).text : "", "numeric");
  self->standing = label_new("", "");
  return box_new(
      GTK_ORIENTATION_VERTICAL, 0,
      box_new(GTK_ORIENTATION_HORIZONTAL, 6, title, filler_new(entry->verdict ? entry->verdict : ""), time, NULL),
      box_new(GTK_ORIENTATION_HORIZONTAL, 6, filler_new(settings), self->standing, NULL), NULL);
}

GtkWidget *run_row_new(RunStore *store, RunEntry *entry) {
  RunRow *self = g_object_new(run_row_get_type(), "activatable", entry->state != ENTRY_UNREADABLE, NULL);
  self->store = store;
  self->entry = g_object_ref(entry);
  g_autofree char *heading = run_entry_dup_heading(entry), *name = g_strconcat("Menu of ", heading, NULL);
  GtkWidget *menu = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame", FALSE, "valign",
                                 GTK_ALIGN_CENTER, "tooltip-text", "Restore, Compare, Name…", NULL);
  widget_set_accessible_name(menu, name);
  gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(menu), fill_menu, self, NULL);
  gtk_list_box_row_set_child(GTK_LIST_BOX_ROW(self),
                             box_new(GTK_ORIENTATION_HORIZONTAL, 4, lines_new(self, heading), menu, NULL));
  if (entry->state != ENTRY_UNREADABLE) {
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self), "s", entry->id);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self), "runs.open");
  }
  return GTK_WIDGET(self);
}

void run_row_show_baseline(RunRow *self, const RunEntry *baseline) {
  const char *style = "dim-label";
  g_autofree char *text = dup_standing(self->entry, baseline, &style);
  label_set(GTK_LABEL(self->standing), text);
  gtk_widget_set_css_classes(self->standing, (const char *[]){"caption", "numeric", style, NULL});
}
