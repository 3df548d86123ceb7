/* The options that belong to a file go with it, however another is opened. */
#include "test-window.h"

#include "match/match-page.h"

#include <glib/gstdio.h>

#define TUNED                                                                                                          \
  "gallery.npy probes.npy --metric hamming --threshold 90 --limit 4000 -k 2 --buffers 3 --update-rows rows.txt "       \
  "--update-records new.npy"

static JobPanel *get_panel(void) {
  return match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match")));
}

static const char *some_value_of(const Option *option) {
  if (option->kind == VALUE_CHOICE)
    return ((const Choice *)choices_get(option->choices, option->choices->count - 1))->name;
  return option->kind == VALUE_FLAG ? "true" : "1";
}

static void set_every_reading_option(void) {
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    if (option->group == OPTIONS_READING)
      job_panel_set_option(get_panel(), option->choice.name, some_value_of(option));
  }
}

/* The copied command line, less the folder of its files. */
static char *dup_short_command(void) {
  g_autofree char *command = test_window_dup_command();
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *prefix = g_strconcat(folder, "/", NULL);
  GString *text = g_string_new(command);
  g_string_replace(text, prefix, "", 0);
  return g_string_free(text, FALSE);
}

static void assert_command(const char *expected) {
  g_autofree char *command = dup_short_command();
  g_assert_cmpstr(command, ==, expected);
}

static void choose_gallery(void) {
  test_window_press("ctrl+o");
  test_window_choose("other.npy");
}

static void drop_on_the_row(void) {
  test_window_drop("Gallery", "other.npy");
}

static void drop_on_the_window(void) {
  test_window_drop("Ready to Match", "other.npy probes.npy");
}

static void clear_and_drop(void) {
  file_row_set_paths(job_panel_get_gallery(get_panel()), NULL);
  test_window_drop("Match Probes Against a Gallery", "other.npy");
}

static void test_another_gallery_starts_afresh(void) {
  void (*const ways[])(void) = {choose_gallery, drop_on_the_row, drop_on_the_window, clear_and_drop};
  for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
    test_window_open(TUNED);
    set_every_reading_option();
    ways[i]();
    assert_command("riffle match other.npy probes.npy -k 2 --buffers 3");
    test_window_close();
  }
}

static void test_other_probes_take_only_their_own(void) {
  test_window_open(TUNED);
  set_every_reading_option();
  g_autofree char *before = dup_short_command();
  test_window_drop("Gallery", "gallery.npy");
  test_window_drop("Probes", "probes.npy");
  assert_command(before);

  test_window_drop("Probes", "other.npy");
  g_autofree char *after = dup_short_command();
  assert_contains(after, "--threshold 90 --metric hamming");
  for (gsize i = 0; i < option_choices.count; i++) {
    const Option *option = choices_get(&option_choices, i);
    g_autofree char *flag = g_strdup_printf(" --%s ", option->choice.name);
    if (option->group == OPTIONS_READING)
      g_assert_cmpint(strstr(after, flag) == NULL, ==, g_str_has_prefix(flag, " --probe-"));
  }
  test_window_close();
}

static void test_options_given_before_any_file_stay(void) {
  test_window_open("--metric hamming");
  test_window_drop("Match Probes Against a Gallery", "gallery.npy probes.npy");
  assert_command("riffle match gallery.npy probes.npy --metric hamming");
  test_window_close();
}

static void test_leaving_the_demo(void) {
  harness_write("gallery.fps", "#FPS1\nff00\tnear\n0ff0\tfar\n", -1);
  harness_write("query.fps", "#FPS1\nff00\tquery\n", -1);
  test_window_open("");
  job_panel_set_demo(get_panel());
  test_window_fill("Buffers", "3");
  test_window_drop("Ready to Match", "gallery.fps");
  test_window_drop("Now Open the Probes", "query.fps");
  assert_command("riffle match gallery.fps query.fps --buffers 3");
  test_window_run(RUN_FINISHED);
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.metric, ==, "tanimoto");
  test_window_close();

  test_window_open(TUNED);
  test_window_click("Open");
  test_window_click("Recent");
  test_window_click("gallery.fps with query.fps");
  assert_command("riffle match gallery.fps query.fps --buffers 3");
  test_window_close();
}

static gboolean is_wholly_in_view(GtkWidget *widget) {
  GtkWidget *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t bounds;
  return gtk_widget_get_height(widget) > 0 && gtk_widget_compute_bounds(widget, scroller, &bounds) &&
         bounds.origin.y >= 0 && bounds.origin.y + bounds.size.height <= (float)gtk_widget_get_height(scroller);
}

/* The folders' names make a message of many lines. */
static void test_a_question_shows_whole_beside_its_option(void) {
  g_autofree char *name = g_strnfill(200, 'w');
  g_autofree char *folder = g_build_filename(name, name, NULL);
  g_autofree char *path = g_build_filename(folder, "rows", NULL);
  g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
  harness_write(path, "\x80\x81\x01\x02\x80\x81\x01\x03", -1);
  g_autofree char *arguments = g_strconcat(path, " --self --metric hamming --format raw --run", NULL);
  test_window_open(arguments);
  test_window_expect(RUN_FAILED);
  test_window_await_file_check();
  wait_until(is_wholly_in_view(test_window_wait_for("*rows*needs Record bytes*")));
  wait_until(is_wholly_in_view(test_window_wait_for("Record bytes")));
  test_window_fill("Record bytes", "4");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("rows\n2 rows of 32 bits"));
  test_window_close();
}

static void test_a_readers_questions_are_answered_in_the_sidebar(void) {
  harness_write("frame.csv", "0,1,2\n50,6,7\n8,90,3\n50,7,7\n", -1);
  harness_write("query.txt", "50 6 8\n", -1);
  test_window_open("frame.csv query.txt --metric l2 -k 1 --probe-separator ' ' --run");
  test_window_expect(RUN_FAILED);
  test_window_await_file_check();
  wait_until(is_wholly_in_view(test_window_wait_for("frame.csv*set Header to*")));
  wait_until(is_wholly_in_view(test_window_wait_for("Header")));
  test_window_click("yes");
  test_window_wait_for("query.txt*set Probe header to*");
  wait_until(is_wholly_in_view(test_window_wait_for("Probe header")));
  test_window_click("no");
  test_window_run(RUN_FINISHED);
  g_assert_nonnull(test_window_find("frame.csv\n3 rows of 3 *"));
  g_autofree char *table = test_window_dup_table();
  g_assert_cmpstr(table, ==, "\n0\t1\t0\t1\n");
  assert_command(
      "riffle match frame.csv query.txt -k 1 --metric l2 --header yes --probe-header no --probe-separator ' '");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(5000);
  g_assert_no_errno(link("gallery.npy", "other.npy"));
  g_test_add_func("/file-options/another-gallery-starts-afresh", test_another_gallery_starts_afresh);
  g_test_add_func("/file-options/other-probes-take-only-their-own", test_other_probes_take_only_their_own);
  g_test_add_func("/file-options/given-before-any-file", test_options_given_before_any_file_stay);
  g_test_add_func("/file-options/leaving-the-demo", test_leaving_the_demo);
  g_test_add_func("/file-options/a-question-shows-whole", test_a_question_shows_whole_beside_its_option);
  g_test_add_func("/file-options/a-readers-question", test_a_readers_questions_are_answered_in_the_sidebar);
  return harness_run();
}
