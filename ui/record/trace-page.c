#include "record/trace-page.h"

#include "page/page-save.h"
#include "record/loading.h"
#include "record/program-panel.h"
#include "record/unsaved.h"
#include "support/units.h"
#include "trace-view/trace-view.h"
#include "widgets/file-chooser.h"
#include "widgets/status-line.h"
#include "widgets/welcome.h"

struct _TracePage {
  Page parent;
  ProgramPanel *program;
  StatusLine *status;
  GtkWidget *sidebar_toggle, *compare_button, *save_button;
  TraceView *view;
  GSimpleActionGroup *actions;
  Recording *recording; /* that is shown, or that waits behind one which is being made */
  GPtrArray *example;   /* its two recordings, where it is one of them */
  gboolean wants_cured;
};

G_DEFINE_FINAL_TYPE(TracePage, trace_page, page_get_type())

static gboolean is_open_ended(Task *task) {
  return task->kind->need == TASK_USES_DEVICE;
}

static gboolean is_recording(TracePage *self) {
  return page_is_open_ended(RIFFLE_PAGE(self));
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
}

/* Takes over `recording`. `example` may be NULL. */
static void set_recording(TracePage *self, Recording *recording, GPtrArray *example) {
  g_clear_object(&self->recording);
  g_clear_pointer(&self->example, g_ptr_array_unref);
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
  show_recording(self);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->sidebar_toggle), FALSE);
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

static void show_tracing(TracePage *self, Tracing *tracing, RunState state) {
  g_autofree char *output = tracing_take_output(tracing);
  program_panel_add_output(self->program, output);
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
  page_show_results(RIFFLE_PAGE(self), state == RUN_ACTIVE || has_calls);
  if (state != RUN_ACTIVE)
    trace_view_finish(self->view);
  if (!has_calls)
    return;
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *time = g_date_time_format(now, "%T");
  g_autofree char *name = g_path_get_basename(tracing->invocation->arguments[0]);
  g_autofree char *title = g_strdup_printf("%s, recorded at %s", name, time);
  set_recording(self, recording_new(title, tracing->trace), NULL);
  self->recording->is_unsaved = TRUE;
  self->recording->was_stopped = g_cancellable_is_cancelled(tracing->task.cancellable);
  recording_shelve(self->recording, page_get_session(RIFFLE_PAGE(self))->shelf);
}

static RunState show(Page *page, Task *task, RunState state) {
  if (task->kind->need == TASK_USES_FILES)
    show_loading(RIFFLE_TRACE_PAGE(page), (Loading *)task, state);
  else
    show_tracing(RIFFLE_TRACE_PAGE(page), (Tracing *)task, state);
  return state;
}

static void on_program(GSimpleAction *action, GVariant *unused, gpointer data) {
  TracePage *self = data;
  page_present(data);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->sidebar_toggle), TRUE);
  program_panel_focus_command(self->program);
}

static void start_recording(Page *page, gpointer task) {
  TracePage *self = RIFFLE_TRACE_PAGE(page);
  program_panel_remember(self->program, page_get_session(page)->settings);
  program_panel_clear_output(self->program);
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
  gboolean was_hidden = !gtk_widget_get_visible(GTK_WIDGET(self->program));
  if (!tracing || was_hidden) {
    on_program(NULL, NULL, self);
    g_clear_pointer(&tracing, task_unref);
    if (!was_hidden)
      page_refuse(page, error);
    return;
  }
  unsaved_ask(page, self->recording, (NextStep){start_recording, tracing, task_unref});
}

static void load(TracePage *self, Loading *loading) {
  page_present(RIFFLE_PAGE(self));
  if (is_recording(self)) {
    task_unref(loading);
    g_signal_emit_by_name(self, "toast", "Stop recording before you open a trace");
    return;
  }
  unsaved_ask(RIFFLE_PAGE(self), self->recording, (NextStep){start_loading, loading, task_unref});
}

void trace_page_open(TracePage *self, const char *const *paths) {
  load(self, loading_new(paths));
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
  if (!get_unsaved_trace(self))
    return FALSE;
  if (is_recording(self))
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
  g_autoptr(Task) task = (Task *)program_panel_new_tracing(RIFFLE_TRACE_PAGE(page)->program, error);
  return task ? tracing_dup_command((Tracing *)task) : NULL;
}

static GtkWidget *append_button(TracePage *self, const char *label) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "use-underline", TRUE, "visible", FALSE, NULL);
  status_line_append(self->status, button);
  return button;
}

static void trace_page_init(TracePage *self) {
  static const GActionEntry entries[] = {{"open", on_open}, {"program", on_program}, {"example", on_example, "(sb)"}};
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  self->program = g_object_new(program_panel_get_type(), NULL);
  self->view = g_object_new(trace_view_get_type(), NULL);
  g_signal_connect_swapped(self->view, "save", G_CALLBACK(page_save), self);
  self->status = status_line_new();
  show_recording_status(self);
  self->compare_button = append_button(self, "Slow _Beside Cured");
  g_signal_connect_swapped(self->compare_button, "clicked", G_CALLBACK(on_compare_example), self);
  self->save_button = append_button(self, "_Save…");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->save_button), "win.save");
  self->sidebar_toggle = gtk_toggle_button_new_with_mnemonic("_Program");
  gtk_widget_set_tooltip_text(self->sidebar_toggle, "Show the Program to Record");
  g_object_bind_property(self->program, "visible", self->sidebar_toggle, "active",
                         G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  status_line_append(self->status, self->sidebar_toggle);
  g_signal_connect(self, "changed", G_CALLBACK(on_changed), NULL);
}

static void finalize(GObject *object) {
  TracePage *self = RIFFLE_TRACE_PAGE(object);
  g_object_unref(self->actions);
  g_clear_object(&self->recording);
  g_clear_pointer(&self->example, g_ptr_array_unref);
  G_OBJECT_CLASS(trace_page_parent_class)->finalize(object);
}

static void trace_page_class_init(TracePageClass *class) {
  static const PageKind kind = {.title = "Trace",
                                .icon = "media-record-symbolic",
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
  page_assemble(RIFFLE_PAGE(self), session, GTK_WIDGET(self->program), GTK_WIDGET(self->status), welcome,
                GTK_WIDGET(self->view));
  return RIFFLE_PAGE(self);
}

GActionGroup *trace_page_get_actions(TracePage *self) {
  return G_ACTION_GROUP(self->actions);
}
