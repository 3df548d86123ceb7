#include "test-window.h"

#include "match/match-page.h"
#include "shell/application.h"
#include "shell/workbench.h"

#include <gdk/x11/gdkx.h>

#define EMPTY_SPOT "200 20"
#define FRAME_PIXELS 10

static GtkApplication *application;
static Session *session;
static GtkWindow *window;
static char *last_toast;

void test_window_start(void) {
  screen_start();
  application = application_new();
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
}

static void set_true(gpointer flag) {
  *(gboolean *)flag = TRUE;
}

/* Lets the window take in what the server has sent. */
static void settle(void) {
  gdk_display_sync(gdk_display_get_default());
  /* Input outranks a default idle, so it has all been handled by the time that this one runs. */
  gboolean handled = FALSE;
  g_idle_add_once(set_true, &handled);
  wait_until(handled);
}

void test_window_give_focus(GtkWindow *target) {
  wait_until(gtk_widget_get_mapped(GTK_WIDGET(target)) &&
             gdk_surface_get_mapped(gtk_native_get_surface(GTK_NATIVE(target))));
  settle();
  g_free(xdotool("windowfocus --sync %lu", gdk_x11_surface_get_xid(gtk_native_get_surface(GTK_NATIVE(target)))));
  wait_until(gtk_window_is_active(target));
}

static void on_toast(Page *page, const char *text) {
  g_free(last_toast);
  last_toast = g_strdup(text);
}

void test_window_open(const char *arguments) {
  g_autoptr(GError) error = NULL;
  g_auto(StartupRequest) launch = {0};
  launch_parse_line(&launch, arguments, &error);
  g_assert_no_error(error);
  session = session_new();
  window = g_object_ref(workbench_open(application, session, &launch));
  g_clear_pointer(&last_toast, g_free);
  static const char *const titles[] = {"Match", "Results", "Link", "Compare", "Trace"};
  for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
    g_signal_connect(test_window_get_page(titles[i]), "toast", G_CALLBACK(on_toast), NULL);
  test_window_give_focus(window);
}

static GPtrArray *list_widgets(gpointer root, GType type, gboolean only_shown) {
  GPtrArray *found = g_ptr_array_new();
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, root);
  while (stack->len > 0) {
    GtkWidget *widget = g_ptr_array_steal_index(stack, stack->len - 1);
    if (only_shown && !gtk_widget_get_mapped(widget))
      continue;
    if (G_TYPE_CHECK_INSTANCE_TYPE(widget, type))
      g_ptr_array_add(found, widget);
    for (GtkWidget *child = gtk_widget_get_last_child(widget); child; child = gtk_widget_get_prev_sibling(child))
      g_ptr_array_add(stack, child);
  }
  return found;
}

static gboolean is_ours(GtkWidget *widget) {
  const char *type = G_OBJECT_TYPE_NAME(widget);
  return !g_str_has_prefix(type, "Gtk") && !g_str_has_prefix(type, "Adw");
}

static void count_down(gpointer count) {
  --*(guint *)count;
}

/* A leak checker misses a widget that is never finalized, since GObject's tables still point to it. */
static void close_window(void) {
  g_autoptr(GPtrArray) widgets = list_widgets(window, GTK_TYPE_WIDGET, FALSE);
  guint living = 0;
  for (guint i = 0; i < widgets->len; i++) {
    if (is_ours(widgets->pdata[i])) {
      living++;
      g_object_set_data_full(widgets->pdata[i], "living", &living, count_down);
    }
  }
  gtk_window_destroy(window);
  g_clear_object(&window);
  g_clear_pointer(&session, session_free);
  wait_until(living == 0);
  settle();
}

void test_window_resize(int width, int height) {
  GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(window));
  g_free(xdotool("windowsize %lu %d %d", gdk_x11_surface_get_xid(surface), width, height));
  wait_until(gdk_surface_get_width(surface) == width && gdk_surface_get_height(surface) == height &&
             ABS(gtk_widget_get_allocated_width(GTK_WIDGET(window)) - width) <= FRAME_PIXELS);
  settle();
}

void test_window_close(void) {
  close_window();
  g_autoptr(Outcome) removed = harness_shell("rm -rf \"$XDG_STATE_HOME/riffle/runs\"");
  assert_outcome(removed, 0, "");
}

void test_window_reopen(const char *arguments) {
  close_window();
  test_window_open(arguments);
}

void test_window_keep_no_runs(void) {
  g_autoptr(Settings) settings = settings_load(NULL);
  settings_set_number(settings, "runs-size", 0);
}

gboolean test_window_is_open(void) {
  return gtk_application_get_windows(application) != NULL;
}

GPtrArray *test_window_list_shown(GType type) {
  return list_widgets(window, type, TRUE);
}

GtkWidget *test_window_find_type(GType type) {
  g_autoptr(GPtrArray) found = test_window_list_shown(type);
  return found->len > 0 ? found->pdata[0] : NULL;
}

Page *test_window_get_page(const char *title) {
  return workbench_get_page(RIFFLE_WORKBENCH(window), title);
}

Run *test_window_get_run(void) {
  return match_page_get_run(RIFFLE_MATCH_PAGE(test_window_get_page("Match")));
}

static GtkWidget *find_label(gpointer root, const char *pattern) {
  g_autoptr(GPtrArray) labels = list_widgets(root, GTK_TYPE_LABEL, TRUE);
  for (guint i = 0; i < labels->len; i++) {
    if (g_pattern_match_simple(pattern, gtk_label_get_text(labels->pdata[i])))
      return labels->pdata[i];
  }
  return NULL;
}

GtkWidget *test_window_find(const char *pattern) {
  AdwMessageDialog *question = test_window_find_question();
  GtkWidget *label = question ? find_label(question, pattern) : NULL;
  return label ? label : find_label(window, pattern);
}

GtkWidget *test_window_wait_for(const char *pattern) {
  g_test_message("waiting for '%s'", pattern);
  wait_until(test_window_find(pattern));
  return test_window_find(pattern);
}

void test_window_wait_for_toast(const char *text) {
  wait_until(g_strcmp0(last_toast, text) == 0);
}

char *test_window_dup_table(void) {
  wait_until(test_window_find_type(GTK_TYPE_INSCRIPTION));
  g_autoptr(GPtrArray) cells = test_window_list_shown(GTK_TYPE_INSCRIPTION);
  GString *text = g_string_new(NULL);
  GtkWidget *last_row = NULL;
  for (guint i = 0; i < cells->len; i++) {
    GtkWidget *row = gtk_widget_get_parent(gtk_widget_get_parent(cells->pdata[i]));
    g_string_append_printf(text, "%c%s", row == last_row ? '\t' : '\n', gtk_inscription_get_text(cells->pdata[i]));
    last_row = row;
  }
  return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

gboolean test_window_table_starts_with(const char *start) {
  g_autofree char *rows = test_window_dup_table();
  return g_str_has_prefix(rows + 1, start);
}

void test_window_press(const char *keys) {
  g_free(xdotool("key %s", keys));
  settle();
}

static void wait_for_layout(GtkWidget *widget) {
  GdkFrameClock *clock = gtk_widget_get_frame_clock(widget);
  gint64 frame = gdk_frame_clock_get_frame_counter(clock);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
  wait_until(gdk_frame_clock_get_frame_counter(clock) > frame && gtk_widget_get_width(widget) > 0);
  settle();
}

void test_window_await_file_check(void) {
  wait_until(!job_panel_is_checking(match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match")))));
}

/* The sidebar is taller than the screen. */
static void scroll_into_view(GtkWidget *widget) {
  GtkWidget *viewport = gtk_widget_get_ancestor(widget, GTK_TYPE_VIEWPORT);
  graphene_rect_t bounds;
  if (!viewport || !gtk_widget_get_ancestor(widget, job_panel_get_type()) ||
      gtk_widget_get_native(viewport) != gtk_widget_get_native(widget) ||
      !gtk_widget_compute_bounds(widget, viewport, &bounds))
    return;
  GtkAdjustment *place = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(viewport));
  double top = gtk_adjustment_get_value(place) + bounds.origin.y;
  gtk_adjustment_clamp_page(place, top, top + bounds.size.height);
  wait_for_layout(widget);
}

static void move_pointer(GtkWidget *widget, double x, double y) {
  GtkNative *native = gtk_widget_get_native(widget);
  double left = 0;
  double top = 0;
  gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), x, y, &x, &y);
  gtk_native_get_surface_transform(native, &left, &top);
  g_free(xdotool("mousemove --window %lu %d %d", gdk_x11_surface_get_xid(gtk_native_get_surface(native)),
                 (int)(x + left), (int)(y + top)));
}

void test_window_point_at(GtkWidget *widget, double across) {
  /* A tooltip left by the last click could take this one. */
  g_free(xdotool("mousemove " EMPTY_SPOT));
  /* What a check of the files finds may move the widget. */
  test_window_await_file_check();
  wait_for_layout(widget);
  scroll_into_view(widget);
  move_pointer(widget, gtk_widget_get_width(widget) * across, gtk_widget_get_height(widget) / 2.0);
}

void test_window_click_at(GtkWidget *widget, double x, double y) {
  move_pointer(widget, x, y);
  g_free(xdotool("click 1"));
  settle();
}

void test_window_click_widget(GtkWidget *widget) {
  test_window_point_at(widget, 0.5);
  g_free(xdotool("click 1"));
  settle();
}

void test_window_click(const char *pattern) {
  test_window_click_widget(test_window_wait_for(pattern));
}

void test_window_fill(const char *title, const char *text) {
  GtkWidget *label = test_window_wait_for(title), *sidebar = test_window_find_type(job_panel_get_type());
  /* A pane may have the same title as a row. */
  if (sidebar && find_label(sidebar, title))
    label = find_label(sidebar, title);
  GtkWidget *row = gtk_widget_get_ancestor(label, ADW_TYPE_ACTION_ROW);
  GtkWidget *entry = row ? adw_action_row_get_activatable_widget(ADW_ACTION_ROW(row))
                         : gtk_label_get_mnemonic_widget(GTK_LABEL(label));
  g_autofree char *quoted = g_shell_quote(text);
  gtk_widget_grab_focus(entry);
  g_free(xdotool("key ctrl+a BackSpace type -- %s", quoted));
  wait_until(g_str_equal(gtk_editable_get_text(GTK_EDITABLE(entry)), text));
}

AdwMessageDialog *test_window_find_question(void) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) other = g_list_model_get_item(windows, i);
    if (ADW_IS_MESSAGE_DIALOG(other) && gtk_widget_get_visible(GTK_WIDGET(other)))
      return ADW_MESSAGE_DIALOG(other);
  }
  return NULL;
}

void test_window_answer(const char *heading, const char *label) {
  wait_until(test_window_find_question());
  AdwMessageDialog *question = test_window_find_question();
  test_window_give_focus(GTK_WINDOW(question));
  g_assert_nonnull(find_label(question, heading));
  test_window_click_widget(find_label(question, label));
  wait_until(!test_window_find_question());
  if (test_window_is_open() && !g_str_has_suffix(label, "…"))
    test_window_give_focus(window);
}

static GtkDropTarget *drop_target_of(GtkWidget *widget) {
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(widget);
  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_DROP_TARGET(controller))
      return GTK_DROP_TARGET(controller);
  }
  return NULL;
}

void test_window_drop(const char *pattern, const char *names) {
  GtkWidget *widget = test_window_wait_for(pattern);
  while (!drop_target_of(widget))
    widget = gtk_widget_get_parent(widget);
  g_auto(GStrv) paths = g_strsplit(names, " ", -1);
  g_autoslist(GFile) files = NULL;
  for (GStrv path = paths; *path; path++)
    files = g_slist_append(files, g_file_new_for_path(*path));
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_set_boxed(g_value_init(&value, GDK_TYPE_FILE_LIST), files);
  gboolean accepted = FALSE;
  g_signal_emit_by_name(drop_target_of(widget), "drop", &value, 0.0, 0.0, &accepted);
  g_assert_true(accepted);
}

void test_window_switch_to(const char *title) {
  test_window_click(title);
  wait_until(gtk_widget_get_mapped(GTK_WIDGET(test_window_get_page(title))));
}

gpointer test_window_await_task(const char *title, RunState state) {
  Page *page = test_window_get_page(title);
  wait_until(page_get_task(page) && !page_is_busy(page));
  if (state == RUN_FINISHED)
    g_assert_no_error(page_get_task(page)->error);
  g_assert_cmpint(page_get_state(page), ==, state);
  return page_get_task(page);
}

char *test_window_dup_command(void) {
  return test_window_dup_copied("ctrl+shift+c");
}

char *test_window_dup_copied(const char *keys) {
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(window));
  gdk_clipboard_set_content(clipboard, NULL);
  test_window_press(keys);
  wait_until(gdk_clipboard_get_content(clipboard));
  g_auto(GValue) text = G_VALUE_INIT;
  g_assert_true(
      gdk_content_provider_get_value(gdk_clipboard_get_content(clipboard), g_value_init(&text, G_TYPE_STRING), NULL));
  return g_value_dup_string(&text);
}

void test_window_expect(RunState state) {
  const RunFacts *facts = run_get_facts(test_window_get_run());
  wait_until(facts->state != RUN_ACTIVE);
  if (state == RUN_FINISHED)
    g_assert_no_error(facts->error);
  g_assert_cmpint(facts->state, ==, state);
}

void test_window_dismiss_notice(void) {
  GtkWidget *notices = test_window_find_type(notices_get_type());
  g_autoptr(GPtrArray) buttons = test_window_list_shown(GTK_TYPE_BUTTON);
  for (guint i = 0; i < buttons->len; i++) {
    GtkWidget *button = buttons->pdata[i];
    if (gtk_widget_is_ancestor(button, notices) && g_strcmp0(gtk_widget_get_tooltip_text(button), "Dismiss") == 0) {
      test_window_click_widget(button);
      return;
    }
  }
  g_assert_not_reached();
}

void test_window_run(RunState state) {
  g_autoptr(Run) earlier = test_window_get_run() ? run_ref(test_window_get_run()) : NULL;
  test_window_press("ctrl+Return");
  wait_until(test_window_get_run() != earlier);
  test_window_expect(state);
}
