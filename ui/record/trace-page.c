#include "record/trace-page.h"

#include "page/page-save.h"
#include "record/cure-question.h"
#include "record/cure-trial.h"
#include "record/cure-view.h"
#include "record/loading.h"
#include "record/output-pane.h"
#include "record/program-panel.h"
#include "record/unsaved.h"
#include "runs/run-list.h"
#include "support/units.h"
#include "trace-view/trace-view.h"
#include "widgets/file-chooser.h"
#include "widgets/labels.h"
#include "widgets/status-line.h"
#include "widgets/welcome.h"

struct _TracePage {
  Page parent;
  ProgramPanel *program;
  OutputPane *output;
  StatusLine *status;
  GtkWidget *compare_button, *save_button, *both_toggle;
  TraceView *view;
  AdwBin *cure_view; /* stands in place of `view` while `both_toggle` is active */
  GSimpleActionGroup *actions;
  Recording *recording;   /* that is shown, or that waits behind one which is being made */
  GPtrArray *example;     /* its two recordings, where it is one of them */
  Invocation *invocation; /* that last ran its program in this window, or NULL */
  gboolean wants_cured;
};

G_DEFINE_FINAL_TYPE(TracePage, trace_page, page_get_type())

static gboolean is_open_ended(Task *task) {
  return task->kind->need == TASK_USES_DEVICE && !task_as_cure_trial(task);
}

static gboolean is_recording(TracePage *self) {
  return page_is_open_ended(RIFFLE_PAGE(self));
}

static gboolean is_trying_cures(TracePage *self) {
  return page_is_busy(RIFFLE_PAGE(self)) && task_as_cure_trial(page_get_task(RIFFLE_PAGE(self)));
}

/* The examples come with their cures, and with no program to run. */
static gboolean can_try_cures(TracePage *self) {
  return self->recording && !self->example && !page_is_busy(RIFFLE_PAGE(self));
}

/* Written again, a trace that is cliloader's or is cut off would pass for one that lacks nothing. */
static PageAbilities get_abilities(Page *page) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  const Recording *shown = is_recording(self) ? NULL : self->recording;
  TraceFacts facts = shown ? trace_get_facts(shown->trace) : (TraceFacts){0};
  return (PageAbilities){TRUE, shown && !facts.lacks && !facts.was_cut, TRUE};
}

static void on_changed(TracePage *self) {
  gtk_widget_set_visible(self->compare_button, self->example && !is_recording(self));
  gtk_widget_set_visible(self->save_button, get_abilities(RIFFLE_PAGE(self)).saves);
  trace_view_offer_fixes(self->view, can_try_cures(self) ? FIX_BY_CURES : FIX_NOTHING);
}

/* NULL takes the last one away. */
static void set_cure_view(TracePage *self, GtkWidget *cure_view) {
  adw_bin_set_child(self->cure_view, cure_view);
  gtk_widget_set_visible(self->both_toggle, cure_view != NULL);
  /* The view is about to be hidden, and GTK 4.8 may leak a widget that is hidden with the focus inside it. */
  if (cure_view && gtk_widget_get_focus_child(GTK_WIDGET(self->view)))
    gtk_widget_grab_focus(self->both_toggle);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->both_toggle), cure_view != NULL);
}

/* Takes over `recording`. `example` may be NULL. */
static void set_recording(TracePage *self, Recording *recording, GPtrArray *example) {
  g_clear_object(&self->recording);
  g_clear_pointer(&self->example, g_ptr_array_unref);
  g_clear_pointer(&self->invocation, invocation_unref);
  set_cure_view(self, NULL);
  self->recording = recording;
  self->example = example ? g_ptr_array_ref(example) : NULL;
}

static char *dup_size_text(Trace *trace) {
  ShortText records = count_text(trace_get_length(trace));
  guint64 dropped = trace_get_dropped(trace);
  if (dropped > 0)
    return g_strdup_printf("%s trace records; %s are left out", records.text, count_text(dropped).text);
  return g_strdup_printf("%s trace records", records.text);
}

static void show_recording_status(TracePage *self) {
  const Recording *recording = self->recording;
  if (!recording) {
    status_line_set(self->status, "Trace", "Nothing recorded or opened yet");
    return;
  }
  const char *program = trace_get_program(recording->trace);
  g_autofree char *size = dup_size_text(recording->trace);
  g_autofree char *detail = g_strdup_printf("%s · %s", size, program ? program : "riffle match");
  status_line_set(self->status, recording->title, detail);
}

static void show_recording(TracePage *self) {
  const Recording *shown = self->recording;
  trace_view_set_trace(self->view, shown->trace);
  timeline_view_set_ceiling(trace_view_get_timeline(self->view), shown->link);
  /* Set-up would dwarf the searches. */
  gboolean has_passes = shown->passes > 0;
  if (has_passes)
    timeline_view_set_lead(trace_view_get_timeline(self->view), shown->lead);
  trace_view_set_follow_label(self->view, has_passes ? "Median Pass" : "Follow");
  trace_view_finish(self->view);
  page_show_results(RIFFLE_PAGE(self), TRUE);
}

/* NULL where the recording is not a kept one of a program. */
static Invocation *dup_kept_invocation(RunStore *runs, const Recording *recording) {
  const RunEntry *entry = recording->entry_id ? run_store_find(runs, recording->entry_id) : NULL;
  if (!entry || !entry->program.command)
    return NULL;
  return invocation_new(entry->program.command, entry->program.folder, entry->program.environment, NULL);
}

static void show_loaded(TracePage *self, Loading *loading) {
  Session *session = page_get_session(RIFFLE_PAGE(self));
  Recording **loaded = (Recording **)loading->recordings->pdata;
  guint count = loading->recordings->len;
  for (guint i = 0; i < count; i++) {
    recording_shelve(loaded[i], session->shelf);
    if (loading->paths)
      session_remember_trace(session, loading->paths[i]);
  }
  Recording *shown = loaded[loading->example && !self->wants_cured ? 0 : count - 1];
  set_recording(self, g_object_ref(shown), loading->example ? loading->recordings : NULL);
  self->invocation = dup_kept_invocation(session->runs, shown);
  show_recording(self);
  trace_view_offer_pane(self->view, "output", FALSE);
  page_show_sidebar(RIFFLE_PAGE(self), FALSE);
  if (loading->paths && count > 1)
    g_signal_emit_by_name(self, "paired", loaded[0], loaded[1]);
}

static void show_loading(TracePage *self, Loading *loading, RunState state) {
  if (state == RUN_FINISHED)
    show_loaded(self, loading);
  if (state == RUN_ACTIVE)
    status_line_show_task(self->status, &loading->task, state, "");
  else
    show_recording_status(self);
}

static char *dup_outcome(const CaptureReport *report, gboolean was_stopped) {
  g_autofree char *end = was_stopped ? g_strdup("Stopped") : g_strdup_printf("Exit code %d", report->exit_code);
  return g_strdup_printf("%s · %s calls and %s commands in %u process%s", end, count_text(report->calls).text,
                         count_text(report->commands).text, report->processes, report->processes == 1 ? "" : "es");
}

/* A program that left no call replaces nothing. */
static void show_earlier_recording(TracePage *self, const char *outcome) {
  g_autofree char *text = g_strdup_printf("%s. The trace below is the earlier one.", outcome);
  notices_add_warning(page_get_notices(RIFFLE_PAGE(self)), text);
  show_recording(self);
  show_recording_status(self);
}

static void show_output(TracePage *self, Tracing *tracing) {
  g_autofree char *output = tracing_take_output(tracing);
  output_pane_add(self->output, output);
}

static void start_output(TracePage *self) {
  output_pane_clear(self->output);
  trace_view_offer_pane(self->view, "output", TRUE);
  trace_view_show_pane(self->view, "output");
}

/* `verb` says how it was made, as in "recorded". */
static Recording *recording_new_of(const Tracing *tracing, const char *verb) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *time = g_date_time_format(now, "%T");
  g_autofree char *name = g_path_get_basename(tracing->invocation->arguments[0]);
  g_autofree char *title = g_strdup_printf("%s, %s at %s", name, verb, time);
  return recording_new(title, tracing->trace);
}

static void keep_recording(TracePage *self, Recording *recording, const Tracing *tracing) {
  char *const *typed = tracing->invocation->typed;
  /* A later window may start in another folder. */
  g_autofree char *folder =
      g_canonicalize_filename(tracing->invocation->folder ? tracing->invocation->folder : ".", NULL);
  RecordedProgram program = {.command = typed[FIELD_COMMAND],
                             .folder = folder,
                             .environment = typed[FIELD_ENVIRONMENT],
                             .hashes_contents = tracing->hashes_contents};
  run_store_add_recording(page_get_session(RIFFLE_PAGE(self))->runs, recording, &program);
}

static void show_tracing(TracePage *self, Tracing *tracing, RunState state) {
  show_output(self, tracing);
  gboolean has_calls = state == RUN_FINISHED && tracing->report.calls > 0;
  g_autofree char *detail = state == RUN_FINISHED
                                ? dup_outcome(&tracing->report, g_cancellable_is_cancelled(tracing->task.cancellable))
                            : state == RUN_ACTIVE ? dup_size_text(tracing->trace)
                                                  : g_strdup("Nothing was recorded");
  if (state != RUN_ACTIVE && !has_calls && self->recording) {
    show_earlier_recording(self, detail);
    return;
  }
  status_line_show_task(self->status, &tracing->task, state, detail);
  page_show_results(RIFFLE_PAGE(self), state != RUN_FAILED);
  if (state != RUN_ACTIVE)
    trace_view_finish(self->view);
  if (!has_calls)
    return;
  /* The output of a program that failed may say why. */
  if (tracing->report.exit_code == 0 || g_cancellable_is_cancelled(tracing->task.cancellable))
    trace_view_leave_pane(self->view, "output");
  set_recording(self, recording_new_of(tracing, "recorded"), NULL);
  self->invocation = invocation_ref(tracing->invocation);
  self->recording->is_unsaved = TRUE;
  self->recording->was_stopped = g_cancellable_is_cancelled(tracing->task.cancellable);
  keep_recording(self, self->recording, tracing);
}

static void show_trial_result(TracePage *self, const CureTrial *trial) {
  g_autoptr(Recording) cured = recording_new_of(&trial->tracing, "cured");
  GListStore *shelf = page_get_session(RIFFLE_PAGE(self))->shelf;
  recording_shelve(self->recording, shelf);
  keep_recording(self, cured, &trial->tracing);
  FixTrial result = cure_trial_get_result(trial);
  trace_view_set_trial(self->view, &result);
  set_cure_view(self, cure_view_new(RIFFLE_PAGE(self), &result, self->recording, cured));
}

/* The recording stays in view, and stays the page's, however the trial ends. */
static void show_trial(TracePage *self, CureTrial *trial, RunState state) {
  show_output(self, &trial->tracing);
  g_autofree char *detail = NULL;
  if (state == RUN_ACTIVE)
    detail = trial->run > 0 ? g_strdup_printf("run %u of %u", trial->run, trial->run_count) : g_strdup("");
  else if (state == RUN_FINISHED)
    detail = g_strdup_printf("Tried the cures in %u runs · %s", trial->run, self->recording->title);
  else
    detail = g_strconcat("The cures were not measured · ", self->recording->title, NULL);
  status_line_show_task(self->status, &trial->tracing.task, state, detail);
  if (state == RUN_CANCELLED)
    trace_view_leave_pane(self->view, "output");
  if (state != RUN_FINISHED)
    return;
  show_trial_result(self, trial);
  /* Two timelines need the sidebar's room. */
  page_show_sidebar(RIFFLE_PAGE(self), FALSE);
}

static RunState show(Page *page, Task *task, RunState state) {
  if (task->kind->need == TASK_USES_FILES)
    show_loading(RIFFLE_TRACE_PAGE(page), (Loading *)task, state);
  else if (task_as_cure_trial(task))
    show_trial(RIFFLE_TRACE_PAGE(page), (CureTrial *)task, state);
  else
    show_tracing(RIFFLE_TRACE_PAGE(page), (Tracing *)task, state);
  return state;
}

static void on_program(GSimpleAction *action, GVariant *unused, gpointer data) {
  TracePage *self = data;
  page_present(data);
  page_show_sidebar(data, TRUE);
  program_panel_focus_command(self->program);
}

static void start_recording(Page *page, gpointer task) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  program_panel_remember(self->program, page_get_session(page)->settings);
  start_output(self);
  set_cure_view(self, NULL);
  trace_view_set_trace(self->view, ((Tracing *)task)->trace);
  trace_view_set_follow_label(self->view, "Follow");
  page_start(page, task_ref(task));
}

static void start_loading(Page *page, gpointer task) {
  page_start(page, task_ref(task));
}

static void run(Page *page) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  g_autoptr(GError) error = NULL;
  Tracing *tracing = program_panel_new_tracing(self->program, &error);
  /* A remembered command never runs unseen. */
  gboolean was_hidden = !page_shows_sidebar(page);
  if (!tracing || was_hidden) {
    on_program(NULL, NULL, self);
    g_clear_pointer(&tracing, task_unref);
    if (!was_hidden)
      page_refuse(page, error);
    return;
  }
  unsaved_ask(page, self->recording, (NextStep){start_recording, tracing, task_unref});
}

static void start_trial(Page *page, Invocation *invocation, guint repeats) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  const Diagnosis *diagnosis = trace_view_get_diagnosis(self->view);
  /* A step that waited for a file to be saved may have started while the question stood. */
  if (!can_try_cures(self) || !diagnosis) {
    g_signal_emit_by_name(self, "toast", "The trace has changed, so nothing was run");
    return;
  }
  g_clear_pointer(&self->invocation, invocation_unref);
  self->invocation = invocation_ref(invocation);
  start_output(self);
  set_cure_view(self, NULL);
  trace_view_set_trial(self->view, NULL);
  page_start(page, &cure_trial_new(invocation, repeats, self->recording, diagnosis)->tracing.task);
}

/* All the cures are tried, as `riffle cure` would apply them, whichever finding's button was pressed. */
static void on_try_fix(TracePage *self) {
  cure_question_ask(RIFFLE_PAGE(self), &trace_view_get_diagnosis(self->view)->facts, self->invocation, start_trial);
}

static void load(TracePage *self, Loading *loading) {
  page_present(RIFFLE_PAGE(self));
  if (is_recording(self) || is_trying_cures(self)) {
    task_unref(loading);
    g_signal_emit_by_name(self, "toast",
                          is_recording(self) ? "Stop recording before you open a trace"
                                             : "Cancel Try Fix before you open a trace");
    return;
  }
  unsaved_ask(RIFFLE_PAGE(self), self->recording, (NextStep){start_loading, loading, task_unref});
}

void trace_page_open(TracePage *self, const char *const *paths) {
  load(self, loading_new(paths));
}

void trace_page_open_kept(TracePage *self, Recording *recording) {
  if (recording == self->recording && !page_is_busy(RIFFLE_PAGE(self)))
    page_present(RIFFLE_PAGE(self));
  else
    load(self, loading_new_of(recording));
}

void trace_page_restore(TracePage *self, const RecordedProgram *program) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Invocation) invocation = invocation_new(program->command, program->folder, program->environment, &error);
  on_program(NULL, NULL, self);
  if (invocation)
    program_panel_set(self->program, invocation, program->hashes_contents);
  else
    page_refuse(RIFFLE_PAGE(self), error);
}

static void on_traces_chosen(GtkWidget *page, const char *const *paths) {
  trace_page_open(RIFFLE_TRACE_PAGE(page), paths);
}

static void on_open(GSimpleAction *action, GVariant *unused, gpointer self) {
  files_choose(self, "Open Traces", CHOOSE_SEVERAL, NULL, on_traces_chosen);
}

static void on_example(GSimpleAction *action, GVariant *which, gpointer data) {
  TracePage *self = data;
  const char *name = NULL;
  g_variant_get(which, "(&sb)", &name, &self->wants_cured);
  load(self, loading_new_example(name));
}

static void on_compare_example(TracePage *self) {
  g_signal_emit_by_name(self, "paired", self->example->pdata[0], self->example->pdata[1]);
}

static void save(Page *page) {
  recording_save_as(RIFFLE_TRACE_PAGE(page)->recording, page);
}

static void close_window(Page *page, gpointer unused) {
  gtk_window_destroy(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(page))));
}

/* The trace that would be lost with the window, or NULL. */
static Trace *get_unsaved_trace(TracePage *self) {
  if (!is_recording(self))
    return self->recording && self->recording->is_unsaved ? self->recording->trace : NULL;
  Trace *live = ((Tracing *)page_get_task(RIFFLE_PAGE(self)))->trace;
  return trace_get_length(live) > 0 ? live : NULL;
}

gboolean trace_page_ask_before_closing(TracePage *self) {
  if (!get_unsaved_trace(self) && !is_trying_cures(self))
    return FALSE;
  if (is_trying_cures(self))
    unsaved_ask_while_trying(RIFFLE_PAGE(self), self->recording, (NextStep){close_window});
  else if (is_recording(self))
    unsaved_ask_while_recording(RIFFLE_PAGE(self), (NextStep){close_window});
  else
    unsaved_ask(RIFFLE_PAGE(self), self->recording, (NextStep){close_window});
  return TRUE;
}

void trace_page_rescue(TracePage *self) {
  if (get_unsaved_trace(self))
    unsaved_rescue(RIFFLE_PAGE(self), get_unsaved_trace(self));
}

static char *dup_command(Page *page, GError **error) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->both_toggle)))
    return invocation_dup_line(self->invocation, "riffle cure");
  g_autoptr(Task) task = (Task *)program_panel_new_tracing(self->program, error);
  return task ? tracing_dup_command((Tracing *)task) : NULL;
}

static GtkWidget *append_button(TracePage *self, const char *label) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "use-underline", TRUE, "visible", FALSE, NULL);
  status_line_append(self->status, button);
  return button;
}

static void add_cure_view(TracePage *self) {
  self->cure_view = g_object_new(ADW_TYPE_BIN, "vexpand", TRUE, NULL);
  self->both_toggle = gtk_toggle_button_new_with_mnemonic("_Both Timelines");
  gtk_widget_set_visible(self->both_toggle, FALSE);
  gtk_widget_set_vexpand(GTK_WIDGET(self->view), TRUE);
  g_object_bind_property(self->both_toggle, "active", self->cure_view, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property(self->both_toggle, "active", self->view, "visible", G_BINDING_INVERT_BOOLEAN);
  status_line_append(self->status, self->both_toggle);
}

static void trace_page_init(TracePage *self) {
  static const GActionEntry entries[] = {{"open", on_open}, {"program", on_program}, {"example", on_example, "(sb)"}};
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  self->program = g_object_new(program_panel_get_type(), NULL);
  self->view = g_object_new(trace_view_get_type(), NULL);
  self->output = g_object_new(output_pane_get_type(), NULL);
  trace_view_add_pane(self->view, GTK_WIDGET(self->output), "output", "Output");
  g_signal_connect_swapped(self->view, "save", G_CALLBACK(page_save), self);
  g_signal_connect_swapped(self->view, "try-fix", G_CALLBACK(on_try_fix), self);
  self->status = status_line_new();
  show_recording_status(self);
  add_cure_view(self);
  self->compare_button = append_button(self, "Slow _Beside Cured");
  g_signal_connect_swapped(self->compare_button, "clicked", G_CALLBACK(on_compare_example), self);
  self->save_button = append_button(self, "_Save…");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->save_button), "win.save");
  g_signal_connect(self, "changed", G_CALLBACK(on_changed), NULL);
}

static void finalize(GObject *object) {
  TracePage *self = RIFFLE_TRACE_PAGE(object);
  g_object_unref(self->actions);
  g_clear_object(&self->recording);
  g_clear_pointer(&self->example, g_ptr_array_unref);
  g_clear_pointer(&self->invocation, invocation_unref);
  G_OBJECT_CLASS(trace_page_parent_class)->finalize(object);
}

static void trace_page_class_init(TracePageClass *class) {
  static const PageKind kind = {.title = "Trace",
                                .icon = "riffle-trace-symbolic",
                                .verb = "Record",
                                .save_label = "_Save Trace…",
                                .get_abilities = get_abilities,
                                .run = run,
                                .show = show,
                                .is_open_ended = is_open_ended,
                                .save = save,
                                .dup_command = dup_command};
  G_OBJECT_CLASS(class)->finalize = finalize;
  RIFFLE_PAGE_CLASS(class)->kind = &kind;
}

Page *trace_page_new(Session *session, JobPanel *unused) {
  TracePage *self = g_object_new(trace_page_get_type(), NULL);
  program_panel_restore(self->program, session->settings);
  GtkWidget *welcome =
      welcome_new(page_get_kind(RIFFLE_PAGE(self))->icon, "Trace Any OpenCL Program",
                  "Type its command and press Record: it runs unmodified, and its transfers and kernels "
                  "show as they happen. Or open or drop a stored trace.");
  welcome_add_button(welcome, "_Record", "win.run");
  welcome_add_button(welcome, "Open a _Trace…", "tracer.open");
  welcome_add_button(welcome, "See an E_xample", "tracer.example(('heap', false))");
  page_assemble(RIFFLE_PAGE(self), session, sidebar_with_runs(GTK_WIDGET(self->program), session->runs),
                GTK_WIDGET(self->status), welcome,
                box_new(GTK_ORIENTATION_VERTICAL, 0, self->view, self->cure_view, NULL));
  return RIFFLE_PAGE(self);
}

GActionGroup *trace_page_get_actions(TracePage *self) {
  return G_ACTION_GROUP(self->actions);
}
