#include "shell/workbench.h"

#include "compare/compare-page.h"
#include "link/link-page.h"
#include "match/match-page.h"
#include "record/loading.h"
#include "record/trace-page.h"
#include "results/results-page.h"
#include "shell/appearance.h"
#include "shell/help.h"
#include "shell/menus.h"
#include "shell/run-actions.h"
#include "support/error.h"
#include "trace-view/timeline-view.h"
#include "widgets/labels.h"

#define DEVICE_KEY "device"

/* The pages, in the order of their tabs and of their keys, which start at Alt+1. */
static const PageMaker page_makers[] = {
    match_page_new, results_page_new, link_page_new, compare_page_new, trace_page_new,
};
#define PAGE_COUNT G_N_ELEMENTS(page_makers)

struct _Workbench {
  AdwApplicationWindow parent;
  AdwViewStack *stack;
  AdwToastOverlay *toasts;
  GtkStack *run_buttons;
  AdwButtonContent *start_label;
  GtkButton *cancel_button;
  GtkPopover *open_popover;
  GMenu *examples_menu, *recent_menu, *save_menu;

  Session *session;
  Page *pages[PAGE_COUNT];
  /* The two pages that open files, and the job that the first of them shows. */
  MatchPage *match;
  TracePage *trace;
  JobPanel *panel;
  gboolean restores_device; /* arguments mean what they mean to `riffle match`, whatever was used last */
};

G_DEFINE_FINAL_TYPE(Workbench, workbench, ADW_TYPE_APPLICATION_WINDOW)

static Page *get_front(Workbench *self) {
  return RIFFLE_PAGE(adw_view_stack_get_visible_child(self->stack));
}

/* The page that the header's buttons and their keys act on. Results runs nothing itself, and shows Match's run. */
static Page *get_runner(Workbench *self) {
  return RIFFLE_IS_RESULTS_PAGE(get_front(self)) ? RIFFLE_PAGE(self->match) : get_front(self);
}

/* The title carries the state, for a long run behind other windows; a dot marks each busy page behind this one. */
static void show_state(Workbench *self) {
  Page *front = get_front(self), *titled = get_runner(self);
  for (guint i = 0; i < PAGE_COUNT; i++) {
    gboolean is_busy = page_is_busy(self->pages[i]);
    adw_view_stack_page_set_needs_attention(adw_view_stack_get_page(self->stack, GTK_WIDGET(self->pages[i])),
                                            is_busy && self->pages[i] != front);
    titled = is_busy && !page_is_busy(titled) ? self->pages[i] : titled;
  }
  Task *task = page_get_task(titled);
  g_autofree char *title = task ? g_strdup_printf("%s – Riffle", task_get_title(task, page_get_state(titled))) : NULL;
  gtk_window_set_title(GTK_WINDOW(self), title ? title : "Riffle");
}

static void on_changed(Workbench *self) {
  Page *page = get_runner(self);
  PageAbilities abilities = page_get_kind(page)->get_abilities(page);
  gboolean is_busy = page_is_busy(page);
  action_set_enabled(self, "run", abilities.runs && !is_busy);
  action_set_enabled(self, "cancel", is_busy);
  action_set_enabled(self, "save", abilities.saves);
  action_set_enabled(self, "copy-command", abilities.has_command);
  gtk_button_set_label(self->cancel_button, page_is_open_ended(page) ? "Stop" : "Cancel");
  adw_button_content_set_label(self->start_label, page_get_kind(page)->verb);
  const char *starter = page_get_kind(page)->has_run_menu ? "run" : "start";
  gtk_stack_set_visible_child_name(self->run_buttons, is_busy ? "cancel" : starter);
  show_state(self);
}

static void show_sidebar_state(Workbench *self) {
  GSimpleAction *action = G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), "sidebar"));
  g_simple_action_set_enabled(action, page_has_sidebar(get_front(self)));
  g_simple_action_set_state(action, g_variant_new_boolean(page_shows_sidebar(get_front(self))));
}

static void on_page_switched(Workbench *self) {
  if (!self->session)
    return;
  const PageKind *kind = page_get_kind(get_runner(self));
  g_menu_remove_all(self->save_menu);
  if (kind->save)
    g_menu_append(self->save_menu, kind->save_label, "win.save");
  show_sidebar_state(self);
  on_changed(self);
}

/* A run until stopped would never give up its turn. */
static void on_needs_device(Workbench *self, Page *page) {
  Page *match = RIFFLE_PAGE(self->match);
  if (page != match && page_is_open_ended(match))
    page_cancel(match);
}

static void on_toast(Workbench *self, const char *text) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

static void on_paired(Workbench *self, Recording *first, Recording *second) {
  compare_page_show_pair(RIFFLE_COMPARE_PAGE(workbench_get_page(self, "Compare")), first, second);
}

static void show_matches(Workbench *self) {
  Run *run = (Run *)page_get_shown(RIFFLE_PAGE(self->match));
  results_page_set_list(RIFFLE_RESULTS_PAGE(workbench_get_page(self, "Results")),
                        run ? run_get_facts(run)->matches : NULL, run ? run_get_spec(run) : NULL);
}

static void on_find_chunk(Workbench *self, guint64 record) {
  if (!match_page_reveal_record(self->match, record))
    on_toast(self, "The timeline does not hold that record’s chunk");
}

static void on_run(GSimpleAction *action, GVariant *unused, gpointer self) {
  page_get_kind(get_runner(self))->run(get_runner(self));
}

static void on_cancel(GSimpleAction *action, GVariant *unused, gpointer self) {
  page_cancel(get_runner(self));
}

/* Returns whether any timeline that shows within `widget` had a selection. */
// NOLINTNEXTLINE(misc-no-recursion): only as deep as the widgets are nested
static gboolean clear_selections(GtkWidget *widget) {
  if (!gtk_widget_get_mapped(widget))
    return FALSE;
  if (RIFFLE_IS_TIMELINE_VIEW(widget))
    return timeline_view_clear_selection(RIFFLE_TIMELINE_VIEW(widget));
  gboolean has_cleared = FALSE;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child; child = gtk_widget_get_next_sibling(child))
    has_cleared |= clear_selections(child);
  return has_cleared;
}

/* Each press undoes one thing, and the run, which costs most to lose, goes last. */
static gboolean on_escape(GtkWidget *window, GVariant *unused, gpointer data) {
  Page *page = get_front(RIFFLE_WORKBENCH(window));
  if (!page_uncover(page) && !clear_selections(GTK_WIDGET(page)))
    page_cancel(get_runner(RIFFLE_WORKBENCH(window)));
  return TRUE;
}

static void on_sidebar(GSimpleAction *action, GVariant *is_shown, gpointer self) {
  page_show_sidebar(get_front(self), g_variant_get_boolean(is_shown));
}

static void on_help(GSimpleAction *action, GVariant *unused, gpointer self) {
  help_open(self, page_get_notices(get_front(self)));
}

static void on_save(GSimpleAction *action, GVariant *unused, gpointer self) {
  page_get_kind(get_runner(self))->save(get_runner(self));
}

static void on_copy_command(GSimpleAction *action, GVariant *unused, gpointer self) {
  g_autoptr(GError) error = NULL;
  g_autofree char *line = page_get_kind(get_runner(self))->dup_command(get_runner(self), &error);
  if (line && !g_utf8_validate(line, -1, NULL))
    error_set(&error, RIFFLE_ERROR_USAGE,
              "a file’s name is not UTF-8, which is all that the clipboard holds; rename it");
  if (error) {
    page_refuse(get_front(self), error);
    return;
  }
  gdk_clipboard_set_text(gtk_widget_get_clipboard(self), line);
  on_toast(self, "Command line copied");
}

static void on_show_page(GSimpleAction *action, GVariant *index, gpointer self) {
  page_present(RIFFLE_WORKBENCH(self)->pages[g_variant_get_int32(index)]);
}

static void show_launch(Workbench *self, const StartupRequest *launch) {
  if (launch->traces) {
    trace_page_open(self->trace, (const char *const *)launch->traces);
    return;
  }
  job_panel_set_spec(self->panel, launch->spec);
  page_present(RIFFLE_PAGE(self->match));
  if (launch->runs || launch->is_demo)
    gtk_widget_activate_action(GTK_WIDGET(self), launch->runs ? "win.run" : "match.run-until-stopped", NULL);
}

static void on_open_recent(GSimpleAction *action, GVariant *line, gpointer self) {
  g_auto(StartupRequest) launch = {0};
  if (launch_parse_line(&launch, g_variant_get_bytestring(line), NULL))
    show_launch(self, &launch);
}

static void on_open_menu_shown(Workbench *self) {
  menu_fill_recent(self->recent_menu, self->session->settings);
  action_set_enabled(self, "clear-recent", g_menu_model_get_n_items(G_MENU_MODEL(self->recent_menu)) > 0);
}

/* GTK leaves the focus in a submenu that has closed, where no key reaches the window. */
static void on_open_menu_hidden(Workbench *self) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self)), *menu = GTK_WIDGET(self->open_popover);
  if (focus && gtk_widget_is_ancestor(focus, menu) && !gtk_widget_get_visible(menu))
    gtk_widget_grab_focus(gtk_widget_get_parent(menu));
}

static void on_clear_recent(GSimpleAction *action, GVariant *unused, gpointer self) {
  settings_clear_recent(RIFFLE_WORKBENCH(self)->session->settings);
}

static void on_dropped(GtkWidget *window, const char *const *paths) {
  Workbench *self = RIFFLE_WORKBENCH(window);
  if (paths_are_traces(paths) || get_front(self) == RIFFLE_PAGE(self->trace)) {
    trace_page_open(self->trace, paths);
  } else {
    job_panel_take_files(self->panel, paths);
    page_present(RIFFLE_PAGE(self->match));
  }
}

static void on_about(GSimpleAction *action, GVariant *unused, gpointer self) {
  adw_show_about_window(
      self, "application-name", "Riffle", "application-icon", APPLICATION_ID, "version", RIFFLE_VERSION, "comments",
      "Exact nearest-neighbour matching on OpenCL devices, with every transfer on a live timeline.", NULL);
}

/* The device of last time may have gone. */
static void show_devices(Workbench *self, GArray *devices) {
  JobPanel *panel = self->panel;
  job_panel_set_devices(panel, devices);
  g_autofree char *last = settings_dup_text(self->session->settings, DEVICE_KEY);
  gboolean is_untouched = self->restores_device && !job_panel_has_gallery(panel) && !job_panel_get_device(panel);
  if (is_untouched && *last && devices_select(devices, last, NULL))
    job_panel_set_option(panel, "device", last);
}

static void on_devices_listed(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(Workbench) self = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) devices = g_task_propagate_pointer(G_TASK(result), &error);
  if (!self->session)
    return;
  if (devices)
    show_devices(self, devices);
  else if (!page_get_task(RIFFLE_PAGE(self->match))) /* a run says the same */
    notices_add_error(page_get_notices(RIFFLE_PAGE(self->match)), error);
}

static void workbench_init(Workbench *self) {
  static const GActionEntry entries[] = {
      {.name = "run", .activate = on_run},
      {.name = "cancel", .activate = on_cancel},
      {.name = "save", .activate = on_save},
      {.name = "copy-command", .activate = on_copy_command},
      {.name = "page", .activate = on_show_page, .parameter_type = "i"},
      {.name = "open-recent", .activate = on_open_recent, .parameter_type = "ay"},
      {.name = "clear-recent", .activate = on_clear_recent},
      {.name = "sidebar", .state = "true", .change_state = on_sidebar},
      {.name = "help", .activate = on_help},
      {.name = "about", .activate = on_about},
  };
  gtk_widget_init_template(GTK_WIDGET(self));
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  menu_fill_examples(self->examples_menu);
  files_accept_drops(GTK_WIDGET(self), on_dropped);
  g_signal_connect_swapped(self->stack, "notify::visible-child", G_CALLBACK(on_page_switched), self);
  g_signal_connect_swapped(self->open_popover, "show", G_CALLBACK(on_open_menu_shown), self);
  g_signal_connect_data(self->open_popover, "hide", G_CALLBACK(on_open_menu_hidden), self, NULL,
                        G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static gboolean close_request(GtkWindow *window) {
  return trace_page_ask_before_closing(RIFFLE_WORKBENCH(window)->trace) ||
         GTK_WINDOW_CLASS(workbench_parent_class)->close_request(window);
}

/* Work in the background may keep the window alive after it has closed. */
static void unrealize(GtkWidget *widget) {
  Workbench *self = RIFFLE_WORKBENCH(widget);
  appearance_remember(GTK_WINDOW(self), self->session->settings);
  const char *device = job_panel_get_device(self->panel);
  if (device || self->restores_device)
    settings_set_text(self->session->settings, DEVICE_KEY, device ? device : "");
  for (guint i = 0; i < PAGE_COUNT; i++) {
    g_signal_handlers_disconnect_by_data(self->pages[i], self);
    page_close(self->pages[i]);
  }
  self->session = NULL;
  GTK_WIDGET_CLASS(workbench_parent_class)->unrealize(widget);
}

static void workbench_class_init(WorkbenchClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  widget->unrealize = unrealize;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  gtk_widget_class_set_template_from_resource(widget, "/riffle/workbench/workbench.ui");
  gtk_widget_class_bind_template_child(widget, Workbench, stack);
  gtk_widget_class_bind_template_child(widget, Workbench, toasts);
  gtk_widget_class_bind_template_child(widget, Workbench, run_buttons);
  gtk_widget_class_bind_template_child(widget, Workbench, start_label);
  gtk_widget_class_bind_template_child(widget, Workbench, cancel_button);
  gtk_widget_class_bind_template_child(widget, Workbench, open_popover);
  gtk_widget_class_bind_template_child(widget, Workbench, examples_menu);
  gtk_widget_class_bind_template_child(widget, Workbench, recent_menu);
  gtk_widget_class_bind_template_child(widget, Workbench, save_menu);
  /* A binding, unlike an accelerator, lets an open list or menu have the key first. */
  gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, on_escape, NULL);
}

static void add_page(Workbench *self, guint index, Session *session) {
  Page *page = page_makers[index](session, self->panel);
  const PageKind *kind = page_get_kind(page);
  self->pages[index] = page;
  adw_view_stack_add_titled_with_icon(self->stack, GTK_WIDGET(page), kind->title, kind->title, kind->icon);
  g_object_connect(page, "swapped-signal::changed", on_changed, self, "swapped-signal::needs-device", on_needs_device,
                   self, "swapped-signal::toast", on_toast, self, "swapped-signal::paired", on_paired, self, NULL);
  g_signal_connect_swapped(page, "sidebar-toggled", G_CALLBACK(show_sidebar_state), self);
  g_autofree char *action = g_strdup_printf("win.page(%u)", index);
  g_autofree char *key = g_strdup_printf("<Alt>%u", index + 1);
  gtk_application_set_accels_for_action(gtk_window_get_application(GTK_WINDOW(self)), action,
                                        (const char *[]){key, NULL});
}

static void add_list_of_keys(Workbench *self) {
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource("/riffle/workbench/shortcuts.ui");
  g_autofree char *page_keys = g_strdup_printf("<Alt>1...%zu", PAGE_COUNT);
  g_object_set(gtk_builder_get_object(builder, "switch_page"), "accelerator", page_keys, NULL);
  gtk_application_window_set_help_overlay(GTK_APPLICATION_WINDOW(self),
                                          GTK_SHORTCUTS_WINDOW(gtk_builder_get_object(builder, "help_overlay")));
}

static void add_pages(Workbench *self, Session *session) {
  self->panel = g_object_new(job_panel_get_type(), NULL);
  for (guint i = 0; i < PAGE_COUNT; i++)
    add_page(self, i, session);
  self->match = RIFFLE_MATCH_PAGE(workbench_get_page(self, "Match"));
  self->trace = RIFFLE_TRACE_PAGE(workbench_get_page(self, "Trace"));
  g_signal_connect_swapped(self->match, "changed", G_CALLBACK(show_matches), self);
  g_signal_connect_swapped(workbench_get_page(self, "Results"), "find-chunk", G_CALLBACK(on_find_chunk), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "match", match_page_get_actions(self->match));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "tracer", trace_page_get_actions(self->trace));
  run_actions_install(self);
  self->session = session;
  on_page_switched(self);
}

GtkWindow *workbench_open(GtkApplication *application, Session *session, const StartupRequest *launch) {
  Workbench *self = g_object_new(workbench_get_type(), "application", application, "icon-name", APPLICATION_ID, NULL);
  appearance_restore(GTK_WINDOW(self), session->settings);
  add_pages(self, session);
  add_list_of_keys(self);
  engine_thread_list_devices(session->engine, on_devices_listed, g_object_ref(self));
  self->restores_device = launch->is_bare;
  show_launch(self, launch);
  if (launch->opened)
    on_dropped(GTK_WIDGET(self), (const char *const *)launch->opened);
  if (session->settings_problem)
    notices_add_warning(page_get_notices(get_front(self)), session->settings_problem->message);
  gtk_window_present(GTK_WINDOW(self));
  return GTK_WINDOW(self);
}

void workbench_close_now(Workbench *self) {
  trace_page_rescue(self->trace);
  gtk_window_destroy(GTK_WINDOW(self));
}

Page *workbench_get_page(Workbench *self, const char *title) {
  return RIFFLE_PAGE(adw_view_stack_get_child_by_name(self->stack, title));
}
