/* The window round the pages: its sidebar, its least size, Escape and Help. */
#include "test-window.h"

#include "trace-view/trace-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming"
#define LEAST_WIDTH 720
#define LEAST_HEIGHT 600

static gboolean shows_sidebar(void) {
  return test_window_find_type(job_panel_get_type()) != NULL;
}

static int measure_least(GtkWidget *widget, GtkOrientation orientation) {
  int size = 0;
  gtk_widget_measure(widget, orientation, -1, &size, NULL, NULL, NULL);
  return size;
}

/* Lists the largest widgets, each before its children. */
// NOLINTNEXTLINE(misc-no-recursion): only as deep as the widgets are nested
static void report_large_widgets(GtkWidget *widget, GtkOrientation orientation, int limit) {
  int size = measure_least(widget, orientation);
  if (size <= limit / 4)
    return;
  g_test_message("a %s needs %d pixels", G_OBJECT_TYPE_NAME(widget), size);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child; child = gtk_widget_get_next_sibling(child))
    report_large_widgets(child, orientation, limit);
}

static void assert_fits(void) {
  GtkWidget *window = GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(test_window_get_page("Match"))));
  static const int limits[] = {[GTK_ORIENTATION_HORIZONTAL] = LEAST_WIDTH, [GTK_ORIENTATION_VERTICAL] = LEAST_HEIGHT};
  for (GtkOrientation each = 0; each < G_N_ELEMENTS(limits); each++) {
    if (measure_least(window, each) > limits[each])
      report_large_widgets(window, each, limits[each]);
    g_assert_cmpint(measure_least(window, each), <=, limits[each]);
  }
}

static void test_the_sidebar_hides_and_folds(void) {
  test_window_open(INPUTS);
  test_window_press("F9");
  wait_until(!shows_sidebar());
  test_window_press("F9");
  wait_until(shows_sidebar());

  assert_fits();
  test_window_resize(LEAST_WIDTH, LEAST_HEIGHT);
  wait_until(!shows_sidebar());
  test_window_press("F9");
  wait_until(shows_sidebar());
  test_window_press("Escape");
  wait_until(!shows_sidebar());
  test_window_press("F9");
  wait_until(shows_sidebar());
  test_window_run(RUN_FINISHED);
  wait_until(!shows_sidebar());
  assert_fits();

  /* The page learns of the new width only when it comes forward. */
  test_window_switch_to("Trace");
  test_window_resize(1280, 720);
  test_window_switch_to("Match");
  wait_until(shows_sidebar());
  test_window_close();
}

static void test_escape_clears_before_it_stops(void) {
  test_window_open(INPUTS);
  test_window_press("ctrl+shift+Return");
  wait_until(test_window_find_type(timeline_view_get_type()));
  TimelineView *timeline = RIFFLE_TIMELINE_VIEW(test_window_find_type(timeline_view_get_type()));
  const Selection *selection = trace_model_get_selection(timeline_view_get_model(timeline));
  gtk_widget_grab_focus(GTK_WIDGET(timeline));
  test_window_press("m");
  wait_until(span_length(selection->range) > 0);
  /* The key must work wherever the focus is. */
  test_window_click("Summary");
  test_window_press("Escape");
  wait_until(span_length(selection->range) == 0);
  g_assert_false(g_cancellable_is_cancelled(page_get_task(test_window_get_page("Match"))->cancellable));
  test_window_press("Escape");
  wait_until(!page_is_busy(test_window_get_page("Match")));
  test_window_close();
}

static void test_help_opens_the_manual(void) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *manual = g_canonicalize_filename("../../../docs/workbench.md", program);
  test_window_open("");
  test_window_press("F1");
  if (g_file_test(manual, G_FILE_TEST_EXISTS)) {
    wait_until(g_file_test("read.md", G_FILE_TEST_EXISTS));
    g_autofree char *text = harness_dup_contents("read.md");
    assert_contains(text, "# The workbench");
  } else {
    /* A build that lies elsewhere than just under the source has no manual. */
    test_window_wait_for("*workbench.md is missing*");
  }
  test_window_close();
}

/* The desktop's program for text only copies the file that it is given. */
static void add_reader(void) {
  g_assert_no_errno(g_mkdir_with_parents("applications", 0700));
  harness_write("reader", "cp \"$1\" reading && mv reading read.md\n", -1);
  harness_write("applications/reader.desktop", "[Desktop Entry]\nType=Application\nName=Reader\nExec=sh reader %f\n",
                -1);
  harness_write("mimeapps.list", "[Default Applications]\ntext/markdown=reader.desktop\ntext/plain=reader.desktop\n",
                -1);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  add_reader();
  test_window_start();
  make_inputs(5000);
  g_test_add_func("/shell/the-sidebar-hides-and-folds", test_the_sidebar_hides_and_folds);
  g_test_add_func("/shell/escape-clears-before-it-stops", test_escape_clears_before_it_stops);
  g_test_add_func("/shell/help-opens-the-manual", test_help_opens_the_manual);
  return harness_run();
}
