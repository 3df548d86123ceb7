#include "match/match-page.h"

#include "match/export.h"
#include "match/fix.h"
#include "match/keep.h"
#include "match/run-view.h"
#include "model/command-line.h"
#include "model/demo.h"
#include "model/job-changes.h"
#include "page/page-save.h"
#include "runs/run-list.h"
#include "widgets/labels.h"
#include "widgets/welcome.h"

/* An edit of a run until stopped waits this long for another, so that half of a number is not applied. */
#define EDIT_PAUSE (4 * NS_PER_SECOND / 5)

struct _MatchPage {
  Page parent;
  JobPanel *panel;
  GtkWidget *welcome, *next_step;
  RunView *run_view;
  GSimpleActionGroup *actions;
  Fix *fix;           /* that the latest run tries, or NULL */
  Tuning *tuning;     /* that the latest run belongs to, or NULL */
  gint64 edit_due_at; /* when the sidebar's settings are to reach the run until stopped; 0 where no edit waits */
};

G_DEFINE_FINAL_TYPE(MatchPage, match_page, page_get_type())

/* A run would only ask the same again. Other problems leave Run enabled, since the user may have mended the file. */
static gboolean awaits_answer(MatchPage *self) {
  const GError *problem = job_panel_get_problem(self->panel);
  return problem && !job_panel_is_checking(self->panel) &&
         notices_is_asking(page_get_notices(RIFFLE_PAGE(self)), problem);
}

static PageAbilities get_abilities(Page *page) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  gboolean has_files = job_panel_has_gallery(self->panel) && job_panel_has_probes(self->panel);
  return (PageAbilities){.runs = has_files && !awaits_answer(self),
                         .saves = page_get_task(page) && !page_is_busy(page),
                         .has_command = has_files};
}

static Run *get_shown_run(gpointer page) {
  return (Run *)page_get_shown(page);
}

/* Whether a run until stopped goes on, and so takes edits. */
static gboolean is_live(MatchPage *self) {
  Page *page = RIFFLE_PAGE(self);
  return page_is_open_ended(page) && !g_cancellable_is_cancelled(page_get_task(page)->cancellable);
}

/* A row that holds no valid value says so itself. */
static void show_staleness(MatchPage *self) {
  const Run *run = get_shown_run(self);
  g_autoptr(JobSpec) spec = run && !self->edit_due_at ? job_panel_dup_spec(self->panel, NULL) : NULL;
  g_autofree char *changes = spec ? job_dup_changes(run_get_spec(run), spec) : NULL;
  run_view_show_staleness(self->run_view, changes, changes && !jobs_do_same_work(run_get_spec(run), spec));
}

static void on_edited(MatchPage *self) {
  if (is_live(self))
    self->edit_due_at = clock_now() + EDIT_PAUSE;
  else
    show_staleness(self);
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
  gboolean shows_failure = page_get_state(RIFFLE_PAGE(self)) == RUN_FAILED && !awaits_answer(self) &&
                           gtk_widget_get_visible(GTK_WIDGET(page_get_notices(RIFFLE_PAGE(self))));
  gsize step = job_panel_get_problem(self->panel) && !shows_failure ? 4
               : !job_panel_has_gallery(self->panel)                ? 0
               : !job_panel_has_probes(self->panel)                 ? 1
               : shows_failure                                      ? 3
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
  action_set_enabled(self->actions, "run-again", (!is_busy || is_live(self)) && get_abilities(RIFFLE_PAGE(self)).runs);
  action_set_enabled(self->actions, "undo-fix", !is_busy && self->fix && get_abilities(RIFFLE_PAGE(self)).runs);
  show_staleness(self);
}

static void show_trial(MatchPage *self) {
  TraceView *view = run_view_get_trace_view(self->run_view);
  Run *run = get_shown_run(self);
  RunState state = run_get_facts(run)->state;
  gboolean tries_fix = self->fix && self->fix->timing.count > 0 && run == match_page_get_run(self);
  if (!tries_fix || state == RUN_FAILED || state == RUN_CANCELLED) {
    trace_view_set_trial(view, NULL);
    return;
  }
  FixTrial trial = fix_get_trial(self->fix, run, trace_view_get_diagnosis(view));
  trace_view_set_trial(view, &trial);
}

static void show_end(MatchPage *self, Run *run) {
  const RunFacts *facts = run_get_facts(run);
  show_trial(self);
  /* Where the driver refused something, the timeline shows what. */
  gboolean was_refused = g_error_matches(facts->error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY) ||
                         g_error_matches(facts->error, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE);
  page_show_results(RIFFLE_PAGE(self), !facts->error || facts->placed_at || was_refused);
}

static char *dup_results_name(Task *task) {
  const Run *run = (Run *)task;
  const RunFacts *facts = run_get_facts(run);
  if (facts->passes == 0)
    return NULL;
  g_autofree char *files = job_spec_dup_title(run_get_spec(run));
  return g_strdup_printf("%s by %s", files, facts->placement.metric);
}

static void keep_ended_runs(MatchPage *self, gboolean *has_changed) {
  for (Run *run = NULL; (run = tuning_take_ended(self->tuning)); run_unref(run)) {
    gboolean owns_trace = run == match_page_get_run(self) && !run_follows_another(run);
    run_keep(run, owns_trace, page_get_session(RIFFLE_PAGE(self))->runs);
    *has_changed = TRUE;
  }
}

static void show_tuning(MatchPage *self, const Run *run) {
  gboolean has_changed = tuning_update(self->tuning);
  keep_ended_runs(self, &has_changed);
  if (has_changed || run_get_facts(run)->state != RUN_ACTIVE)
    tuning_bar_show(run_view_get_tuning_bar(self->run_view),
                    run_get_trace(run) == self->tuning->trace ? self->tuning : NULL);
}

/* The pass under way is broken off, so that the next has the new settings at once. */
static void go_on_with(MatchPage *self, const JobSpec *spec) {
  Run *run = run_new_after(match_page_get_run(self), spec);
  tuning_add(self->tuning, run);
  page_go_on(RIFFLE_PAGE(self), run_get_task(run));
}

/* Other files are another job, which waits for Run Again. Returns whether another run has taken over. */
static gboolean apply_edit(MatchPage *self) {
  self->edit_due_at = 0;
  const JobSpec *running = run_get_spec(match_page_get_run(self));
  g_autoptr(JobSpec) spec = is_live(self) ? job_panel_dup_spec(self->panel, NULL) : NULL;
  gboolean applies = spec && jobs_read_same_files(running, spec) && !jobs_agree(running, spec);
  if (applies)
    go_on_with(self, spec);
  show_staleness(self);
  return applies;
}

/* An edit that cannot run does not end the run. Returns whether it goes on with the settings before. */
static gboolean refuse_edit(MatchPage *self, const RunFacts *facts) {
  const Stretch *previous = tuning_get_previous(self->tuning);
  const JobSpec *refused = run_get_spec(match_page_get_run(self));
  if (!facts->error || facts->passes > 0 || !is_live(self) || !previous || jobs_agree(previous->spec, refused))
    return FALSE;
  g_autoptr(GError) error = g_error_copy(facts->error);
  g_prefix_error(&error, "The run goes on with its earlier settings: ");
  go_on_with(self, previous->spec);
  notices_add_error(page_get_notices(RIFFLE_PAGE(self)), error);
  return TRUE;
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
  if (facts->error && !before.error)
    job_panel_reveal_options(self->panel, facts->error->message);
  show_tuning(self, run);
  if (facts->state != RUN_ACTIVE && tuning_is_unwinding(self->tuning))
    return RUN_ACTIVE;
  if (run == match_page_get_run(self) && refuse_edit(self, facts))
    return RUN_ACTIVE;
  if (self->edit_due_at && clock_now() >= self->edit_due_at && apply_edit(self))
    return RUN_ACTIVE;
  run_view_show(self->run_view, run);
  if (facts->state != RUN_ACTIVE) {
    self->edit_due_at = 0;
    show_end(self, run);
  }
  if (facts->matches != before.matches || facts->placed_at != before.placed_at)
    page_notify(page);
  return facts->state;
}

static gboolean is_open_ended(Task *task) {
  return run_is_until_stopped((Run *)task);
}

/* For when the runs under way can no longer be waited for: keeps the passes that they have. */
static void drop_tuning(MatchPage *self) {
  for (guint i = 0; self->tuning && i < self->tuning->stretches->len; i++) {
    const Stretch *stretch = self->tuning->stretches->pdata[i];
    if (stretch->run)
      run_keep(stretch->run, FALSE, page_get_session(RIFFLE_PAGE(self))->runs);
  }
  tuning_bar_show(run_view_get_tuning_bar(self->run_view), NULL);
  g_clear_pointer(&self->tuning, tuning_free);
}

/* Takes over `fix`, which may be NULL. */
static void start(MatchPage *self, gboolean until_stopped, Fix *fix) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JobSpec) spec = job_panel_dup_spec(self->panel, &error);
  if (!spec) {
    g_clear_pointer(&fix, fix_free);
    page_refuse(RIFFLE_PAGE(self), error);
    return;
  }
  g_clear_pointer(&self->fix, fix_free);
  self->fix = fix;
  self->edit_due_at = 0;
  Run *run = fix ? fix_new_run(fix, spec) : run_new(spec, until_stopped);
  drop_tuning(self);
  self->tuning = tuning_new(run);
  page_present(RIFFLE_PAGE(self));
  page_start(RIFFLE_PAGE(self), run_get_task(run));
  page_show_results(RIFFLE_PAGE(self), TRUE);
  show_trial(self);
}

static void run_once(Page *page) {
  start(RIFFLE_MATCH_PAGE(page), FALSE, NULL);
}

/* The sidebar may have been edited since the run, and must show what runs. */
static void set_remedy(MatchPage *self, const Run *run, const Finding *finding) {
  job_panel_set_spec(self->panel, run_get_spec(run));
  for (guint i = 0; i < finding->option_count; i++)
    job_panel_set_option(self->panel, finding->options[i].name, finding->options[i].value);
}

/* In a run that goes on, a fix is an edit like any other, and the strip of passes shows what it did. */
static void on_try_fix(TraceView *view, const Finding *finding, MatchPage *self) {
  Run *run = get_shown_run(self);
  if (is_live(self)) {
    set_remedy(self, run, finding);
    apply_edit(self);
  } else if (trace_view_get_diagnosis(view)) {
    set_remedy(self, run, finding);
    start(self, FALSE, fix_new(run, trace_view_get_diagnosis(view), finding));
  } else {
    g_signal_emit_by_name(self, "toast", "Try the fix once this run has ended");
  }
}

static void on_undo_fix(GSimpleAction *action, GVariant *unused, gpointer data) {
  MatchPage *self = data;
  for (guint i = 0; i < self->fix->options->len; i++) {
    const char *name = self->fix->options->pdata[i];
    job_panel_set_option(self->panel, name, options_get_text(self->fix->before->options, name));
  }
  start(self, FALSE, NULL);
}

static void on_diagnosed(MatchPage *self) {
  if (self->fix)
    show_trial(self);
}

/* The output files stay as they now are. */
static void on_go_back(MatchPage *self, const JobSpec *spec) {
  g_autoptr(JobSpec) now = job_panel_dup_spec(self->panel, NULL);
  job_panel_set_spec(self->panel, spec);
  for (gsize i = 0; now && i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->group == OPTIONS_OUTPUT && option->kind == VALUE_PATH)
      job_panel_set_option(self->panel, option->choice.name, options_get_text(now->options, option->choice.name));
  }
  if (is_live(self))
    apply_edit(self);
  else if (!page_is_busy(RIFFLE_PAGE(self)))
    start(self, TRUE, NULL);
}

static void on_run_again(GSimpleAction *action, GVariant *unused, gpointer self) {
  start(self, is_live(self), NULL);
}

static void on_run_until_stopped(GSimpleAction *action, GVariant *unused, gpointer self) {
  start(self, TRUE, NULL);
}

static void on_demo(GSimpleAction *action, GVariant *unused, gpointer self) {
  job_panel_set_demo(RIFFLE_MATCH_PAGE(self)->panel);
  start(self, TRUE, NULL);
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
  files_choose(self, "Export Matches as .tsv, .csv, .json, .npy, .ivecs or .ibin", CHOOSE_TO_SAVE, "matches.tsv",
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
      {"export", on_export},     {"run-again", on_run_again},
      {"undo-fix", on_undo_fix},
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
  g_signal_connect_swapped(run_view_get_trace_view(self->run_view), "diagnosed", G_CALLBACK(on_diagnosed), self);
  g_signal_connect_swapped(run_view_get_tuning_bar(self->run_view), "go-back", G_CALLBACK(on_go_back), self);
  g_signal_connect(self, "changed", G_CALLBACK(on_changed), NULL);
}

/* The window is closing, and with it a run that was never stopped. */
static void unrealize(GtkWidget *widget) {
  drop_tuning(RIFFLE_MATCH_PAGE(widget));
  GTK_WIDGET_CLASS(match_page_parent_class)->unrealize(widget);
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
  GTK_WIDGET_CLASS(class)->unrealize = unrealize;
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
}

Page *match_page_new(Session *session, JobPanel *panel) {
  MatchPage *self = g_object_new(match_page_get_type(), NULL);
  self->panel = panel;
  g_signal_connect_swapped(self->panel, "files-changed", G_CALLBACK(page_notify), self);
  g_signal_connect_object(self->panel, "edited", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
  page_assemble(RIFFLE_PAGE(self), session, sidebar_with_runs(GTK_WIDGET(self->panel), session->runs), NULL,
                self->welcome, GTK_WIDGET(self->run_view));
  g_object_connect(self->panel, "swapped-signal::checking", page_notify, self, "swapped-signal::checked", page_notify,
                   self, NULL);
  g_signal_connect_swapped(page_get_notices(RIFFLE_PAGE(self)), "dismissed", G_CALLBACK(page_notify), self);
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

void match_page_restore(MatchPage *self, const JobSpec *spec) {
  job_panel_set_spec(self->panel, spec);
  page_present(RIFFLE_PAGE(self));
}

gboolean match_page_reveal_record(MatchPage *self, guint64 record) {
  if (!trace_view_reveal_record(run_view_get_trace_view(self->run_view), record))
    return FALSE;
  page_present(RIFFLE_PAGE(self));
  return TRUE;
}
