/* A file is checked as soon as it is opened, and its questions are answered in place. */
#include "test-window.h"

#include "match/match-page.h"
#include "page/file-check.h"

#include <sys/stat.h>

static void test_a_file_draws_a_question(void) {
  test_window_open("");
  test_window_drop("Match Probes Against a Gallery", "gallery.npy probes.npy");
  test_window_wait_for("*gallery.npy holds integers*; set Metric to hamming or tanimoto for bits*");
  g_assert_nonnull(test_window_find("gallery.npy\nNeeds an answer"));
  g_assert_null(test_window_find("Ready to Match"));
  g_assert_null(test_window_find("*--*"));
  test_window_click("tanimoto");
  test_window_wait_for("Gallery: 5,000 rows of 256 bits");
  g_assert_nonnull(test_window_find("Read as npy, with no ids, for tanimoto"));
  g_assert_nonnull(test_window_find("Probes: 20 rows of 256 bits"));
  g_assert_nonnull(test_window_find("Ready to Match"));
  g_assert_null(test_window_find_type(notices_get_type()));
  g_assert_null(test_window_get_run());
  test_window_run(RUN_FINISHED);
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.metric, ==, "tanimoto");
  test_window_close();
}

static gboolean can_run(void) {
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(test_window_get_page("Match")));
  return g_action_group_get_action_enabled(G_ACTION_GROUP(window), "run");
}

static void test_run_waits_for_an_answer(void) {
  test_window_open("gallery.npy probes.npy");
  test_window_wait_for("*gallery.npy holds integers*");
  wait_until(!can_run());

  /* The user may have saved the file anew, so closing the question lets a run read it again. */
  test_window_dismiss_notice();
  wait_until(can_run());
  test_window_run(RUN_FAILED);
  test_window_wait_for("*gallery.npy holds integers*");
  wait_until(!can_run());

  /* An answer in the sidebar counts at once, and the page stops speaking of a failure. */
  job_panel_set_option(match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match"))), "metric", "hamming");
  g_assert_true(can_run());
  test_window_wait_for("Ready to Match");
  g_assert_null(test_window_find_type(notices_get_type()));
  test_window_close();
}

static void test_a_picture_is_refused_and_a_table_previewed(void) {
  harness_write("cat.png", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16);
  harness_write("frame.csv", "0,1,2\n50,6,7\n8,90,3\n", -1);
  harness_write("named.csv", "id,x,y\n<b>one,0.5,2\ntwo,3,-4\n", -1);
  test_window_open("cat.png");
  test_window_wait_for("*cat.png: is a PNG image*");
  g_assert_nonnull(test_window_find("cat.png\nCannot be read"));
  test_window_drop("Gallery", "frame.csv");
  test_window_wait_for("*could be a header or a record*");
  g_assert_null(test_window_find("*PNG*"));
  g_assert_nonnull(test_window_find("0,1,2\n50,6,7\n8,90,3"));
  test_window_drop("Gallery", "named.csv");
  test_window_wait_for("0  <b>one  0.5 2\n1  two  3 -4");
  g_assert_null(test_window_find_type(notices_get_type()));
  test_window_close();
}

static void test_buttons_pick_arrays(void) {
  g_autoptr(Outcome) made = harness_shell(
      "/usr/bin/python3 -c \"import numpy as np; rows = np.arange(12.).reshape(6, 2)\n"
      "np.savez('ann.npz', train=rows, test=rows[4:], neighbors=[[4], [5]], names=list('abcdef'), sizes=range(6))\"");
  assert_outcome(made, 0, "");
  test_window_open("ann.npz --metric cosine --record-ids ann.npz");
  test_window_wait_for("*ann.npz: holds several arrays; pick one from 'train' (6 x 2 float64), *");
  g_assert_nonnull(test_window_find("ann.npz\nNeeds an answer"));
  g_assert_null(test_window_find("names"));
  test_window_click("train");
  test_window_click("names");
  test_window_wait_for("ann.npz:test\n2 rows of 2 x float64");
  g_assert_nonnull(test_window_find("Read as npz, with ids, for cosine"));
  g_assert_null(test_window_find_type(notices_get_type()));
  test_window_run(RUN_FINISHED);
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "ann.npz:train");
  assert_contains(command, "ann.npz:neighbors");
  assert_contains(command, "ann.npz:names");

  /* A file of updates is asked about when it is opened, and its question goes with it. */
  JobPanel *panel = match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match")));
  test_window_await_file_check();
  job_panel_set_option(panel, "update-records", "ann.npz");
  test_window_wait_for("*ann.npz: holds several arrays*");
  job_panel_set_option(panel, "update-records", NULL);
  wait_until(!test_window_find_type(notices_get_type()));
  test_window_close();
}

static FileCheck *check_gallery(const char *path) {
  g_autoptr(JobSpec) spec = job_spec_new();
  spec->galleries = g_strsplit(path, " ", -1);
  return file_check_new(spec, NULL);
}

/* Opening this pipe would never return, since nothing writes to it. */
static void test_a_pipe_is_left_for_the_run(void) {
  g_assert_no_errno(mkfifo("pipe.fps", 0600));
  g_autoptr(FileCheck) check = check_gallery("pipe.fps");
  g_assert_no_error(check->problem);
  g_assert_null(check->gallery.detail);
}

/* The zeros that lengthen the file are a fault, which only reading it whole would meet. */
static void test_large_text_is_only_sampled(void) {
  g_autoptr(Outcome) made =
      harness_shell("{ echo '#FPS1'; yes 'ff00\tname' | head -n 200000; } >large.fps && truncate -s 40M large.fps");
  assert_outcome(made, 0, "");
  g_autoptr(FileCheck) check = check_gallery("large.fps");
  g_assert_no_error(check->problem);
  g_assert_cmpstr(check->gallery.detail, ==, "At least 10,000 rows of 16 bits");
}

static void test_a_size_has_presets(void) {
  test_window_open("gallery.npy probes.npy --metric hamming");
  GtkWidget *row = gtk_widget_get_ancestor(test_window_wait_for("How much is sent at a time"), ADW_TYPE_ACTION_ROW);
  test_window_click_widget(gtk_widget_get_next_sibling(adw_action_row_get_activatable_widget(ADW_ACTION_ROW(row))));
  test_window_click("16 MiB");
  wait_until(!test_window_find("64 MiB"));
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "--chunk 16M");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(5000);
  g_test_add_func("/file-check/a-file-draws-a-question", test_a_file_draws_a_question);
  g_test_add_func("/file-check/run-waits-for-an-answer", test_run_waits_for_an_answer);
  g_test_add_func("/file-check/a-picture-and-a-table", test_a_picture_is_refused_and_a_table_previewed);
  g_test_add_func("/file-check/buttons-pick-arrays", test_buttons_pick_arrays);
  g_test_add_func("/file-check/a-pipe-is-left", test_a_pipe_is_left_for_the_run);
  g_test_add_func("/file-check/large-text-is-sampled", test_large_text_is_only_sampled);
  g_test_add_func("/file-check/a-size-has-presets", test_a_size_has_presets);
  return harness_run();
}
