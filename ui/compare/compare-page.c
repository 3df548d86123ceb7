#include "compare/compare-page.h"

#include "compare/ranking-export.h"
#include "compare/ranking.h"
#include "io/input-path.h"
#include "model/command-line.h"
#include "model/job-changes.h"
#include "model/option-words.h"
#include "page/page-save.h"
#include "support/units.h"
#include "trace-view/side-by-side.h"
#include "widgets/file-chooser.h"
#include "widgets/labels.h"
#include "widgets/stale-banner.h"
#include "widgets/status-line.h"
#include "widgets/welcome.h"

#define OPTION_KEY "compare-option"

struct _ComparePage {
  Page parent;
  JobPanel *panel;
  StatusLine *status;
  GtkDropDown *option;
  GtkStack *views, *ranking_views;
  GtkWidget *welcome, *next_step, *footer, *stale_banner;
  Ranking *ranking;
  SideBySide *pair;
};

G_DEFINE_FINAL_TYPE(ComparePage, compare_page, page_get_type())

static Comparison *get_comparison(ComparePage *self) {
  return (Comparison *)page_get_shown(RIFFLE_PAGE(self));
}

static PageAbilities get_abilities(Page *page) {
  ComparePage *self = RIFFLE_COMPARE_PAGE(page);
  return (PageAbilities){.runs = job_panel_has_gallery(self->panel) && job_panel_has_probes(self->panel),
                         .saves = !page_is_busy(page) && ranking_get_trial(self->ranking, 0) >= 0};
}

/* The ranking tries every value of its own option, so an edit of that one outdates nothing. */
static void show_staleness(ComparePage *self) {
  const Comparison *comparison = get_comparison(self);
  g_autoptr(JobSpec) spec = comparison && comparison->seen > 0 ? job_panel_dup_spec(self->panel, NULL) : NULL;
  if (spec)
    riffle_options_set(spec->options, comparison->option,
                       options_get_text(comparison->asked->options, comparison->option), NULL);
  g_autofree char *changes = spec ? job_dup_changes(comparison->asked, spec) : NULL;
  stale_banner_show(self->stale_banner, changes);
  widget_set_stale(GTK_WIDGET(self->ranking), changes != NULL);
}

static void on_files_changed(ComparePage *self) {
  gboolean is_ready = get_abilities(RIFFLE_PAGE(self)).runs;
  g_object_set(self->welcome, "description",
               is_ready
                   ? "Runs the Match page’s job in every transfer mode that the device has, or with each value of "
                     "another option, and ranks them. Of a big gallery it uses the first part."
                   : "Set up a job on the Match page, and this page runs it in every transfer mode that the device "
                     "has, or with each value of another option, and ranks them.",
               NULL);
  g_object_set(self->next_step, "label", is_ready ? "_Compare" : "Compare the _Demo", "action-name",
               is_ready ? "win.run" : "compare.demo", NULL);
  page_notify(RIFFLE_PAGE(self));
}

static void shelve_trials(ComparePage *self, Comparison *comparison, guint done) {
  g_autofree char *gallery = input_path_dup_short_name(comparison->spec->galleries[0]);
  for (; comparison->seen < done; comparison->seen++) {
    Trial *trial = &comparison->trials[comparison->seen];
    if (trial->error)
      continue;
    g_autofree char *setting = trial_dup_setting(comparison, trial);
    g_autofree char *title = g_strdup_printf("Compared: %s, %s", setting, gallery);
    trial->recording = recording_new(title, trial->trace);
    trial->recording->timing = trial->timing;
    recording_shelve(trial->recording, page_get_session(RIFFLE_PAGE(self))->shelf);
  }
}

/* A comparison fails only where none of its trials worked. */
static char *dup_results_name(Task *task) {
  const Comparison *comparison = (Comparison *)task;
  if (task->state == RUN_FAILED || comparison->done == 0)
    return NULL;
  g_autofree char *files = job_spec_dup_title(comparison->spec);
  const Choice *option = choices_find(&comparison_choices, comparison->option, NULL);
  g_autofree char *subject = g_ascii_strdown(option->summary, -1);
  return g_strdup_printf("the %s for %s", subject, files);
}

static char *dup_detail(const Comparison *comparison, guint done, RunState state) {
  guint planned = comparison->planned;
  if (planned == 0)
    return g_strdup("");
  GString *text = g_string_new(NULL);
  if (state == RUN_ACTIVE && done < planned)
    g_string_printf(text, "%s, %u of %u · ", comparison->trials[done].value, done + 1, planned);
  else if (done < planned)
    g_string_printf(text, "%u of %u were run · ", done, planned);
  if (comparison->part.records < comparison->part.all_records)
    g_string_append_printf(text, "Only the first %s of", count_text(comparison->part.records).text);
  else
    g_string_append(text, "All");
  g_string_append_printf(text, " %s records · %s", count_text(comparison->part.all_records).text,
                         comparison->part.device.name);
  return g_string_free(text, FALSE);
}

/* The heading is the ranking's, unless that is out of sight and at rest. */
static void show_heading(ComparePage *self, RunState state) {
  Comparison *comparison = get_comparison(self);
  gboolean ranks = state == RUN_ACTIVE || gtk_stack_get_visible_child(self->views) != GTK_WIDGET(self->pair);
  g_autofree char *detail = comparison ? dup_detail(comparison, comparison->seen, state) : NULL;
  if (!ranks)
    status_line_set(self->status, "Two Runs or Traces", "On one time axis: zooming or panning either moves both");
  else if (comparison)
    status_line_show_task(self->status, &comparison->task, state, detail);
  else
    status_line_set(self->status, "Compare", "Nothing ranked yet");
  gtk_widget_set_visible(GTK_WIDGET(self->option), ranks);
  gtk_widget_set_visible(self->footer, state != RUN_ACTIVE && ranking_get_trial(self->ranking, 0) >= 0);
}

static void on_view_switched(ComparePage *self) {
  Page *page = RIFFLE_PAGE(self);
  Task *shown = page_get_shown(page);
  show_heading(self, shown == page_get_task(page) ? page_get_state(page) : shown->state);
}

static RunState show(Page *page, Task *task, RunState state) {
  ComparePage *self = RIFFLE_COMPARE_PAGE(page);
  Comparison *comparison = (Comparison *)task;
  guint done = comparison->done;
  ranking_show(self->ranking, comparison, done);
  shelve_trials(self, comparison, done);
  show_heading(self, state);
  if (state == RUN_FAILED)
    job_panel_reveal_options(self->panel, task->error->message);
  gboolean has_rows = state == RUN_ACTIVE || done > 0;
  gtk_stack_set_visible_child(self->ranking_views, has_rows ? GTK_WIDGET(self->ranking) : self->welcome);
  return state;
}

static void run(Page *page) {
  ComparePage *self = RIFFLE_COMPARE_PAGE(page);
  g_autoptr(GError) error = NULL;
  g_autoptr(JobSpec) spec = job_panel_dup_spec(self->panel, &error);
  if (!spec) {
    page_refuse(page, error);
    return;
  }
  const char *option =
      ((const Choice *)choices_get(&comparison_choices, gtk_drop_down_get_selected(self->option)))->name;
  settings_set_text(page_get_session(page)->settings, OPTION_KEY, option);
  gtk_stack_set_visible_child_name(self->views, "ranking");
  page_start(page, &comparison_new(spec, option)->task);
}

static void on_demo(GtkWidget *page, const char *action, GVariant *unused) {
  job_panel_set_demo(RIFFLE_COMPARE_PAGE(page)->panel);
  run(RIFFLE_PAGE(page));
}

static void on_use_fastest(ComparePage *self) {
  const Comparison *comparison = get_comparison(self);
  const char *value = comparison->trials[ranking_get_trial(self->ranking, 0)].value;
  job_panel_set_option(self->panel, comparison->option, value);
  g_autofree char *setting = option_dup_setting(comparison->option, value);
  g_autofree char *text = g_strconcat("The Match page now has ", setting, NULL);
  g_signal_emit_by_name(self, "toast", text);
}

static void on_export_chosen(GtkWidget *page, const char *const *paths) {
  Saving saving = ranking_export(get_comparison(RIFFLE_COMPARE_PAGE(page)));
  page_save(RIFFLE_PAGE(page), paths[0], &saving);
}

static void save(Page *page) {
  files_choose(GTK_WIDGET(page), "Export the Ranking as .csv, .tsv or .json", CHOOSE_TO_SAVE, "ranking.csv",
               on_export_chosen);
}

static GtkWidget *footer_new(ComparePage *self) {
  GtkWidget *export = gtk_button_new_with_mnemonic("_Export…"), *use = gtk_button_new_with_mnemonic("_Use the Fastest");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(export), "win.save");
  g_signal_connect_swapped(use, "clicked", G_CALLBACK(on_use_fastest), self);
  GtkWidget *footer = g_object_new(GTK_TYPE_ACTION_BAR, "visible", FALSE, NULL);
  gtk_action_bar_pack_end(GTK_ACTION_BAR(footer), use);
  gtk_action_bar_pack_end(GTK_ACTION_BAR(footer), export);
  return footer;
}

/* The fastest itself goes beside the next. */
static void on_trial_activated(ComparePage *self, int trial) {
  int fastest = ranking_get_trial(self->ranking, 0);
  int other = trial != fastest ? trial : ranking_get_trial(self->ranking, 1);
  const Trial *trials = get_comparison(self)->trials;
  if (other >= 0)
    compare_page_show_pair(self, trials[other].recording, trials[fastest].recording);
}

static void compare_page_init(ComparePage *self) {
  self->status = status_line_new();
  GtkStringList *options = gtk_string_list_new(NULL);
  for (gsize i = 0; i < comparison_choices.count; i++)
    gtk_string_list_append(options, ((const Choice *)choices_get(&comparison_choices, i))->summary);
  self->option = GTK_DROP_DOWN(gtk_drop_down_new(G_LIST_MODEL(options), NULL));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->option), "What to Compare");
  widget_set_accessible_name(GTK_WIDGET(self->option), "What to Compare");
  self->footer = footer_new(self);
  self->stale_banner = stale_banner_new("win.run");

  self->welcome = welcome_new("view-dual-symbolic", "Find the Fastest Mode", "");
  self->next_step = welcome_add_button(self->welcome, "", "win.run");
  self->ranking = g_object_new(ranking_get_type(), NULL);
  g_signal_connect_swapped(self->ranking, "activated", G_CALLBACK(on_trial_activated), self);
  self->ranking_views = GTK_STACK(gtk_stack_new());
  gtk_stack_add_child(self->ranking_views, self->welcome);
  gtk_stack_add_child(self->ranking_views, GTK_WIDGET(self->ranking));
  self->views = GTK_STACK(gtk_stack_new());
  gtk_widget_set_vexpand(GTK_WIDGET(self->ranking_views), TRUE);
  gtk_stack_add_titled(
      self->views, box_new(GTK_ORIENTATION_VERTICAL, 0, self->stale_banner, self->ranking_views, self->footer, NULL),
      "ranking", "Ranking");
  status_line_append(self->status, GTK_WIDGET(self->option));
  status_line_append(self->status, g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", self->views, NULL));
}

static void compare_page_class_init(ComparePageClass *class) {
  static const PageKind kind = {.title = "Compare",
                                .icon = "view-dual-symbolic",
                                .verb = "Compare",
                                .save_label = "_Export Ranking…",
                                .get_abilities = get_abilities,
                                .run = run,
                                .show = show,
                                .save = save,
                                .dup_results_name = dup_results_name};
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "compare.demo", NULL, on_demo);
}

Page *compare_page_new(Session *session, JobPanel *panel) {
  ComparePage *self = g_object_new(compare_page_get_type(), NULL);
  self->panel = panel;
  self->pair = side_by_side_new(session->shelf);
  side_by_side_offer_runs(self->pair, session->runs);
  gtk_stack_add_titled(self->views, GTK_WIDGET(self->pair), "pair", "Side by Side");
  g_autofree char *remembered = settings_dup_text(session->settings, OPTION_KEY);
  const Choice *option = choices_find(&comparison_choices, remembered, NULL);
  if (option)
    gtk_drop_down_set_selected(self->option, (guint)(option - (const Choice *)comparison_choices.rows));
  page_assemble(RIFFLE_PAGE(self), session, NULL, GTK_WIDGET(self->status), NULL, GTK_WIDGET(self->views));
  g_signal_connect_object(panel, "files-changed", G_CALLBACK(on_files_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->views, "notify::visible-child", G_CALLBACK(on_view_switched), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(panel, "edited", G_CALLBACK(show_staleness), self, G_CONNECT_SWAPPED);
  g_signal_connect(self, "changed", G_CALLBACK(show_staleness), NULL);
  on_view_switched(self);
  on_files_changed(self);
  return RIFFLE_PAGE(self);
}

void compare_page_show_pair(ComparePage *self, Recording *first, Recording *second) {
  side_by_side_choose(self->pair, first, second);
  gtk_stack_set_visible_child_name(self->views, "pair");
  page_present(RIFFLE_PAGE(self));
}
