#include "match-page.h"

#include "model/demo.h"
#include "model/export.h"
#include "widgets/job-panel.h"
#include "widgets/notices.h"
#include "widgets/run-view.h"

#define FRAME_MILLISECONDS 33

struct _MatchPage {
  GtkBox parent;
  JobPanel *panel;
  Notices *notices;
  AdwToastOverlay *toasts;
  GtkStack *views;
  AdwStatusPage *welcome;
  GtkButton *next_step;
  RunView *run_view;

  GSimpleActionGroup *actions;
  EngineThread *engine;
  Run *run;
  guint poller; /* set while the run is active */
};

G_DEFINE_FINAL_TYPE(MatchPage, match_page, GTK_TYPE_BOX)

static void enable(MatchPage *self, const char *name, gboolean enabled) {
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name)), enabled);
}

static void show_next_step(MatchPage *self, gboolean has_gallery, gboolean has_probes) {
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
       "match.run"},
  };
  gsize step = !has_gallery ? 0 : !has_probes ? 1 : 2;
  g_object_set(self->welcome, "title", steps[step].title, "description", steps[step].description, NULL);
  g_object_set(self->next_step, "label", steps[step].button, "action-name", steps[step].action, NULL);
}

static void update_actions(MatchPage *self) {
  gboolean has_gallery = job_panel_has_gallery(self->panel);
  gboolean has_probes = job_panel_has_probes(self->panel);
  gboolean active = self->poller != 0;
  enable(self, "run", !active && has_gallery && has_probes);
  enable(self, "run-until-stopped", !active && has_gallery && has_probes);
  enable(self, "demo", !active);
  enable(self, "cancel", active);
  enable(self, "export", self->run && run_get_facts(self->run)->matches);
  show_next_step(self, has_gallery, has_probes);
  g_signal_emit_by_name(self, "changed");
}

static gboolean poll_run(gpointer data) {
  MatchPage *self = data;
  const RunFacts *facts = run_get_facts(self->run);
  RunFacts before = *facts;
  run_poll(self->run);
  for (char *warning = NULL; (warning = run_take_warning(self->run)); g_free(warning))
    notices_add_warning(self->notices, warning);
  if (facts->gallery && !before.gallery)
    job_panel_describe_files(self->panel, run_get_spec(self->run), facts->gallery, facts->probes);
  if (facts->state == RUN_FAILED)
    notices_add_error(self->notices, facts->error);
  if (facts->state != RUN_ACTIVE)
    self->poller = 0;
  run_view_show(self->run_view, self->run);
  if (facts->state != before.state || facts->matches != before.matches)
    update_actions(self);
  return facts->state == RUN_ACTIVE;
}

static void start(MatchPage *self, gboolean until_stopped) {
  notices_clear(self->notices);
  g_autoptr(GError) error = NULL;
  g_autoptr(JobSpec) spec = job_panel_dup_spec(self->panel, &error);
  if (!spec) {
    notices_add_error(self->notices, error);
    return;
  }
  g_clear_pointer(&self->run, run_unref);
  self->run = run_new(spec, until_stopped);
  engine_thread_start(self->engine, self->run);
  /* Below input and drawing, so that a busy run never starves them. */
  self->poller = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, FRAME_MILLISECONDS, poll_run, self, NULL);
  run_view_show(self->run_view, self->run);
  gtk_stack_set_visible_child(self->views, GTK_WIDGET(self->run_view));
  update_actions(self);
}

static void on_run(GSimpleAction *action, GVariant *unused, gpointer self) {
  start(self, g_str_equal(g_action_get_name(G_ACTION(action)), "run-until-stopped"));
}

static void on_cancel(GSimpleAction *action, GVariant *unused, gpointer data) {
  MatchPage *self = data;
  run_cancel(self->run);
  update_actions(self);
}

static void on_demo(GSimpleAction *action, GVariant *unused, gpointer data) {
  MatchPage *self = data;
  g_autoptr(JobSpec) spec = job_spec_new();
  riffle_options_set(spec->options, "device", job_panel_get_device(self->panel), NULL);
  demo_fill_spec(spec);
  job_panel_set_spec(self->panel, spec);
  start(self, TRUE);
}

static void on_open(GSimpleAction *action, GVariant *unused, gpointer data) {
  MatchPage *self = data;
  gboolean is_gallery = g_str_equal(g_action_get_name(G_ACTION(action)), "open-gallery");
  file_row_choose(is_gallery ? job_panel_get_gallery(self->panel) : job_panel_get_probes(self->panel));
}

static void on_dropped(GtkWidget *page, const char *const *paths) {
  job_panel_take_files(RIFFLE_MATCH_PAGE(page)->panel, paths);
}

static void on_exported(GObject *page, GAsyncResult *result, gpointer application) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  g_autoptr(GError) error = NULL;
  if (g_task_propagate_boolean(G_TASK(result), &error))
    adw_toast_overlay_add_toast(self->toasts, adw_toast_new("Matches exported"));
  else
    notices_add_error(self->notices, error);
  g_application_release(application);
}

static void on_export_chosen(GtkWidget *page, const char *const *paths) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  /* Closing the window lets the file finish. */
  GApplication *application = g_application_get_default();
  g_application_hold(application);
  export_start(self->run, paths[0], self, on_exported, application);
}

static void on_export(GSimpleAction *action, GVariant *unused, gpointer self) {
  files_choose(self, "Export Matches as .tsv, .csv, .json, .npy or .ivecs", CHOOSE_TO_SAVE, "matches.tsv",
               on_export_chosen);
}

static void on_devices_listed(GObject *page, GAsyncResult *result, gpointer unused) {
  MatchPage *self = RIFFLE_MATCH_PAGE(page);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) devices = g_task_propagate_pointer(G_TASK(result), &error);
  if (devices)
    job_panel_set_devices(self->panel, devices);
  else if (!self->run) /* a run says the same */
    notices_add_error(self->notices, error);
}

static void match_page_init(MatchPage *self) {
  static const GActionEntry entries[] = {
      {"open-gallery", on_open},     {"open-probes", on_open}, {"demo", on_demo},    {"run", on_run},
      {"run-until-stopped", on_run}, {"cancel", on_cancel},    {"export", on_export}};
  gtk_widget_init_template(GTK_WIDGET(self));
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  g_signal_connect_swapped(self->panel, "files-changed", G_CALLBACK(update_actions), self);
  files_accept_drops(GTK_WIDGET(self), on_dropped);
  update_actions(self);
}

/* Work in the background may keep the page alive after its window has closed. */
static void unroot(GtkWidget *widget) {
  MatchPage *self = RIFFLE_MATCH_PAGE(widget);
  g_clear_handle_id(&self->poller, g_source_remove);
  if (self->run)
    run_cancel(self->run);
  GTK_WIDGET_CLASS(match_page_parent_class)->unroot(widget);
}

static void finalize(GObject *object) {
  MatchPage *self = RIFFLE_MATCH_PAGE(object);
  g_clear_pointer(&self->run, run_unref);
  g_object_unref(self->actions);
  G_OBJECT_CLASS(match_page_parent_class)->finalize(object);
}

static void match_page_class_init(MatchPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->unroot = unroot;
  g_signal_new("changed", match_page_get_type(), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_type_ensure(job_panel_get_type());
  g_type_ensure(notices_get_type());
  g_type_ensure(run_view_get_type());
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/match-page.ui");
  gtk_widget_class_bind_template_child(widget, MatchPage, panel);
  gtk_widget_class_bind_template_child(widget, MatchPage, notices);
  gtk_widget_class_bind_template_child(widget, MatchPage, toasts);
  gtk_widget_class_bind_template_child(widget, MatchPage, views);
  gtk_widget_class_bind_template_child(widget, MatchPage, welcome);
  gtk_widget_class_bind_template_child(widget, MatchPage, next_step);
  gtk_widget_class_bind_template_child(widget, MatchPage, run_view);
}

void match_page_set_engine(MatchPage *self, EngineThread *engine) {
  self->engine = engine;
  engine_thread_list_devices(engine, self, on_devices_listed);
}

void match_page_set_spec(MatchPage *self, const JobSpec *spec) {
  job_panel_set_spec(self->panel, spec);
}

GActionGroup *match_page_get_actions(MatchPage *self) {
  return G_ACTION_GROUP(self->actions);
}

Run *match_page_get_run(MatchPage *self) {
  return self->run;
}
