#include "match/match-page.h"

#include "match/export.h"
#include "match/fix.h"
#include "match/run-view.h"
#include "model/command-line.h"
#include "model/demo.h"
#include "model/recording.h"
#include "page/page-save.h"
#include "widgets/labels.h"
#include "widgets/welcome.h"

#include <math.h>

struct _MatchPage {
  Page parent;
  JobPanel *panel;
  GtkWidget *welcome, *next_step;
  RunView *run_view;
  GSimpleActionGroup *actions;
  guint runs;
  Fix *fix; /* that the latest run tries, or NULL */
};

G_DEFINE_FINAL_TYPE(MatchPage, match_page, page_get_type())

static PageAbilities get_abilities(Page *page) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  gboolean is_ready = job_panel_has_gallery(self->panel) && job_panel_has_probes(self->panel);
  return (PageAbilities){is_ready, page_get_task(page) && !page_is_busy(page), is_ready};
}

static Run *get_shown_run(gpointer page) {
  return (Run *)page_get_shown(page);
}

static void on_changed(MatchPage *self) {
  static const struct {
    const char *title, *description, *button, *action;
  } steps[] = {
      {"Match Probes Against a Gallery",
       "Open a gallery and the probes to find in it, or drop their files here. Every transfer and kernel shows on a "
       "live timeline.",
       "Open _Gallery…", "match.open-gallery"},
      {"Now Open the Probes", "Or turn on Self, under More in Query, to find the gallery’s own duplicates.",
       "Open _Probes…", "match.open-probes"},
      {"Ready to Match", "Pick a device and a transfer mode, or leave them to Riffle. Ctrl+Return runs.", "_Run",
       "win.run"},
      {"Failed to Start", "Put right what the message above names, and run again.", "_Run", "win.run"},
      {"Not Ready Yet", "Settle what the message above says, or open another file.", "Open _Gallery…",
       "match.open-gallery"},
  };
  gsize step = job_panel_get_problem(self->panel) && !page_get_task(RIFFLE_PAGE(self)) ? 4
               : !job_panel_has_gallery(self->panel)                                   ? 0
               : !job_panel_has_probes(self->panel)                                    ? 1
               : page_get_state(RIFFLE_PAGE(self)) == RUN_FAILED                       ? 3
                                                                                       : 2;
  g_object_set(self->welcome, "title", steps[step].title, "description", steps[step].description, NULL);
  /* The previews of the files need the icon's room. */
  g_object_set(self->welcome, "icon-name", step == 0 ? "edit-find-symbolic" : NULL, NULL);
  g_object_set(self->next_step, "label", steps[step].button, "action-name", steps[step].action, NULL);

  gboolean is_busy = page_is_busy(RIFFLE_PAGE(self));
  Run *run = get_shown_run(self);
  action_set_enabled(self->actions, "run-until-stopped", !is_busy && get_abilities(RIFFLE_PAGE(self)).runs);
  action_set_enabled(self->actions, "demo", !is_busy);
  action_set_enabled(self->actions, "export", run && run_get_facts(run)->matches);
}

static void show_trial(MatchPage *self, double measured_seconds) {
  const Fix *fix = self->fix;
  FixTrial trial = {.change = fix->change,
                    .before_seconds = fix->before_seconds,
                    .predicted_seconds = fix->predicted_seconds,
                    .measured_seconds = measured_seconds};
  trace_view_set_trial(run_view_get_trace_view(self->run_view), &trial);
}

static void show_end(MatchPage *self, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  gboolean tried_fix = self->fix && run == match_page_get_run(self) && !isnan(self->fix->before_seconds);
  if (tried_fix && facts->state == RUN_FINISHED)
    show_trial(self, run_get_pass_seconds(run));
  else
    trace_view_set_trial(run_view_get_trace_view(self->run_view), NULL);
  /* Where the driver refused something, the timeline shows what. */
  gboolean was_refused = g_error_matches(facts->error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY) ||
                         g_error_matches(facts->error, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE);
  page_show_results(RIFFLE_PAGE(self), !facts->error || facts->placed_at || was_refused);
}

static void shelve_run(MatchPage *self, Run *run) {
  g_autofree char *options = command_line_dup_pipeline(run_get_spec(run));
  g_autofree char *gallery = g_filename_display_basename(run_get_spec(run)->galleries[0]);
  g_autofree char *title = g_strdup_printf("Run %u: %s %s", self->runs, gallery, options);
  g_autoptr(Recording) recording = recording_new(g_strchomp(title), run_get_trace(run));
  recording_shelve(recording, page_get_session(RIFFLE_PAGE(self))->shelf);
}

static char *dup_results_name(Task *task) {
  const Run *run = (Run *)task;
  const RunFacts *facts = run_get_facts(run);
  if (facts->passes == 0)
    return NULL;
  g_autofree char *files = job_spec_dup_title(run_get_spec(run));
  return g_strdup_printf("%s by %s", files, facts->placement.metric);
}

static RunState show(Page *page, Task *task, RunState state) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  Run *run = (Run *)task;
  const RunFacts *facts = run_get_facts(run);
  RunFacts before = *facts;
  run_poll(run);
  if (facts->gallery && !before.gallery) {
    job_panel_describe_files(self->panel, run_get_spec(run), facts->gallery, facts->probes);
    if (!demo_is_read_by(run_get_spec(run)) && !self->fix)
      session_remember_job(page_get_session(page), run_get_spec(run));
  }
  run_view_show(self->run_view, run);
  if (facts->state != RUN_ACTIVE)
    show_end(self, run);
  gboolean has_just_ended = before.state == RUN_ACTIVE && facts->state != RUN_ACTIVE;
  if (has_just_ended && facts->passes > 0)
    shelve_run(self, run);
  if (has_just_ended && facts->error)
    job_panel_reveal_options(self->panel, facts->error->message);
  if (facts->matches != before.matches || facts->placed_at != before.placed_at)
    page_notify(page);
  return facts->state;
}

static gboolean is_open_ended(Task *task) {
  return run_is_until_stopped((Run *)task);
}

/* Takes over `fix`, which may be NULL. */
static void start(MatchPage *self, const JobSpec *spec, gboolean until_stopped, Fix *fix) {
  g_clear_pointer(&self->fix, fix_free);
  self->fix = fix;
  self->runs++;
  page_present(RIFFLE_PAGE(self));
  page_start(RIFFLE_PAGE(self), run_get_task(run_new(spec, until_stopped)));
  page_show_results(RIFFLE_PAGE(self), TRUE);
}

static void start_from_panel(MatchPage *self, gboolean until_stopped) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JobSpec) spec = job_panel_dup_spec(self->panel, &error);
  if (spec)
    start(self, spec, until_stopped, NULL);
  else
    page_refuse(RIFFLE_PAGE(self), error);
}

static void run_once(Page *page) {
  start_from_panel(RIFFLE_MATCH_PAGE(page), FALSE);
}

static void on_try_fix(TraceView *view, const Finding *finding, MatchPage *self) {
  Run *run = get_shown_run(self);
  Fix *fix = fix_new(run, trace_view_get_diagnosis(view), finding);
  /* The sidebar may have been edited since, and must show what runs. */
  job_panel_set_spec(self->panel, run_get_spec(run));
  for (guint i = 0; i < finding->option_count; i++)
    job_panel_set_option(self->panel, finding->options[i].name, finding->options[i].value);
  start(self, fix->spec, FALSE, fix);
  if (!isnan(fix->before_seconds))
    show_trial(self, NAN);
}

static void on_run_until_stopped(GSimpleAction *action, GVariant *unused, gpointer self) {
  start_from_panel(self, TRUE);
}

static void on_demo(GSimpleAction *action, GVariant *unused, gpointer self) {
  job_panel_set_demo(RIFFLE_MATCH_PAGE(self)->panel);
  start_from_panel(self, TRUE);
}

static void on_open(GSimpleAction *action, GVariant *unused, gpointer data) {
  MatchPage *self = data;
  gboolean is_gallery = g_str_equal(g_action_get_name(G_ACTION(action)), "open-gallery");
  page_present(data);
  file_row_choose(is_gallery ? job_panel_get_gallery(self->panel) : job_panel_get_probes(self->panel));
}

static void on_export_chosen(GtkWidget *page, const char *const *paths) {
  gpointer export = export_new(get_shown_run(page));
  page_save(RIFFLE_PAGE(page), paths[0], &(Saving){export_write, NULL, export, export_free, "Matches exported"});
}

static void on_export(GSimpleAction *action, GVariant *unused, gpointer self) {
  page_present(self);
  files_choose(self, "Export Matches as .tsv, .csv, .json, .npy or .ivecs", CHOOSE_TO_SAVE, "matches.tsv",
               on_export_chosen);
}

static void on_trace_chosen(GtkWidget *page, const char *const *paths) {
  page_save_trace(RIFFLE_PAGE(page), paths[0], run_get_trace(get_shown_run(page)));
}

static void save(Page *page) {
  files_choose(GTK_WIDGET(page), "Save the Run’s Trace", CHOOSE_TO_SAVE, "trace.json", on_trace_chosen);
}

static char *dup_command(Page *page, GError **error) {
  g_autoptr(JobSpec) spec = job_panel_dup_spec(RIFFLE_MATCH_PAGE(page)->panel, error);
  if (!spec)
    return NULL;
  GString *line = g_string_new("riffle match");
  command_line_append_job(line, spec);
  return g_string_free(line, FALSE);
}

static void match_page_init(MatchPage *self) {
  static const GActionEntry entries[] = {
      {"open-gallery", on_open}, {"open-probes", on_open},
      {"demo", on_demo},         {"run-until-stopped", on_run_until_stopped},
      {"export", on_export},
  };
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  self->welcome = welcome_new("edit-find-symbolic", "", "");
  self->next_step = welcome_add_button(self->welcome, "", "match.open-gallery");
  welcome_add_button(self->welcome, "Try the _Demo", "match.demo");
  welcome_add_button(self->welcome, "See a _Slow Run", "tracer.example(('heap', false))");
  self->run_view = g_object_new(run_view_get_type(), NULL);
  trace_view_offer_fixes(run_view_get_trace_view(self->run_view), FIX_BY_OPTIONS);
  g_signal_connect(run_view_get_trace_view(self->run_view), "try-fix", G_CALLBACK(on_try_fix), self);
  g_signal_connect_swapped(run_view_get_trace_view(self->run_view), "save", G_CALLBACK(page_save), self);
  g_signal_connect(self, "changed", G_CALLBACK(on_changed), NULL);
}

static void finalize(GObject *object) {
  MatchPage *self = RIFFLE_MATCH_PAGE(object);
  g_object_unref(self->actions);
  g_clear_pointer(&self->fix, fix_free);
  G_OBJECT_CLASS(match_page_parent_class)->finalize(object);
}

static void match_page_class_init(MatchPageClass *class) {
  static const PageKind kind = {.title = "Match",
                                .icon = "edit-find-symbolic",
                                .verb = "Run",
                                .save_label = "_Save Trace…",
                                .has_run_menu = TRUE,
                                .get_abilities = get_abilities,
                                .run = run_once,
                                .show = show,
                                .is_open_ended = is_open_ended,
                                .save = save,
                                .dup_command = dup_command,
                                .dup_results_name = dup_results_name};
  G_OBJECT_CLASS(class)->finalize = finalize;
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
}

Page *match_page_new(Session *session, JobPanel *panel) {
  MatchPage *self = g_object_new(match_page_get_type(), NULL);
  self->panel = panel;
  g_signal_connect_swapped(self->panel, "files-changed", G_CALLBACK(page_notify), self);
  page_assemble(RIFFLE_PAGE(self), session, GTK_WIDGET(self->panel), NULL, self->welcome, GTK_WIDGET(self->run_view));
  g_signal_connect_swapped(self->panel, "checked", G_CALLBACK(page_notify), self);
  welcome_add_widget(self->welcome, job_panel_attach(panel, page_get_notices(RIFFLE_PAGE(self))));
  on_changed(self);
  return RIFFLE_PAGE(self);
}

JobPanel *match_page_get_panel(MatchPage *self) {
  return self->panel;
}

GActionGroup *match_page_get_actions(MatchPage *self) {
  return G_ACTION_GROUP(self->actions);
}

Run *match_page_get_run(MatchPage *self) {
  return (Run *)page_get_task(RIFFLE_PAGE(self));
}
