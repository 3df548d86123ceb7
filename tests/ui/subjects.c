/* Groups, clusters, subsets, masks and rotations in the window. */
#include "test-window.h"

#include "compare/comparison.h"
#include "match/export.h"
#include "match/match-page.h"
#include "model/option-words.h"
#include "page/file-check.h"
#include "results/threshold/threshold-pane.h"
#include "shell/launch.h"

/* Two frames of the clip lie a bit from two of the three of the park, and two from the two of the beach. */
#define PARK "#FPS1\n00000000\tann\nffff0000\tann\n0f0f0f0f\t<b>bob\n"
#define BEACH "#FPS1\nffffffff\t<b>bob\n00000003\tcy\n"
#define CLIP "#FPS1\n00000001\tone\nfffe0000\ttwo\nfffffffe\tthree\n33333333\tfour\n"
#define OTHER_CLIP "#FPS1\n55aa55aa\tfive\n"
#define LIBRARY "park.fps beach.fps --metric hamming "
#define CLIPS "--probes clip.fps --probes other.fps "
#define BY_FILES "--record-groups files --probe-groups files "
#define COVERAGE LIBRARY CLIPS BY_FILES "--group-score coverage --threshold 1"

/* The eye is record 1 rolled back by two steps, with five bits flipped. Its mask and that record's hide 32 bits each.
 */
#define MAKE_IRISES                                                                                                    \
  "import numpy as np; codes = np.random.default_rng(1).integers(0, 2, (3, 4, 64)).astype(bool)\n"                     \
  "masks = np.ones_like(codes); masks[1, :, :8] = 0\n"                                                                 \
  "eye, mask = codes[1:2].copy(), np.ones_like(codes[:1]); eye[0, 2, 20:25] ^= True; mask[0, :, 40:48] = 0\n"          \
  "eye, mask = np.roll(eye, 6, 2), np.roll(mask, 6, 2)\n"                                                              \
  "for name, bits in dict(codes=codes, masks=masks, eye=eye, mask=mask).items(): np.save(name, bits.reshape(-1, 256))"
#define IRISES                                                                                                         \
  "codes.npy eye.npy --record-masks masks.npy --probe-masks mask.npy --shifts 3 --shift-bits 3 --row-bits 64"

static void open_and_run(const char *arguments) {
  g_autofree char *line = g_strconcat(arguments, " --run", NULL);
  test_window_open(line);
  test_window_expect(RUN_FINISHED);
}

static void assert_exports_as_riffle(const char *arguments) {
  static const char *const names[] = {"export.tsv", "export.json"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(GError) error = NULL;
    export_matches(run_get_facts(test_window_get_run())->matches, names[i], &error);
    g_assert_no_error(error);
    assert_same_as_riffle(names[i], arguments);
  }
}

static gboolean tables_hold(const char *rows) {
  g_autofree char *shown = test_window_dup_table();
  return g_str_equal(shown + 1, rows);
}

static void set_option(const char *name, const char *text) {
  job_panel_set_option(match_page_get_panel(RIFFLE_MATCH_PAGE(test_window_get_page("Match"))), name, text);
}

static void assert_results_fit_a_small_window(void) {
  GtkRequisition least;
  gtk_widget_get_preferred_size(GTK_WIDGET(test_window_get_page("Results")), &least, NULL);
  g_assert_cmpint(least.width, <=, 710);
  g_assert_cmpint(least.height, <=, 540);
}

static void test_groups_show_their_labels(void) {
  open_and_run(COVERAGE);
  wait_until(tables_hold("clip.fps\t1\tpark.fps\t0.5\t0.666667\nclip.fps\t2\tbeach.fps\t0.5\t1\n"));
  assert_exports_as_riffle(COVERAGE);
  test_window_switch_to("Results");
  test_window_wait_for("2 matches for 2 probe groups in park.fps and 1 more");
  test_window_wait_for("50% of “clip.fps” has a match in “park.fps”, and 66.6% the other way round.");
  wait_until(test_window_table_starts_with("clip.fps\tpark.fps\t0.5\t0\t2\nother.fps\tnone\t\t\t0\n"));
  g_assert_null(test_window_find_type(threshold_pane_get_type()));
  g_assert_null(test_window_find("Show Chunk"));
  g_assert_nonnull(test_window_find("There is no picture, since a run with groups keeps no pairs*"));
  assert_results_fit_a_small_window();

  /* The best pair's score is in the threshold's unit, so there the tool is right. */
  set_option("group-score", NULL);
  set_option("threshold", NULL);
  set_option("record-groups", "ids");
  test_window_run(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("The best pair of “clip.fps” and “ann” scores 1.");
  test_window_fill("Threshold", "1");
  test_window_wait_for("3 of 6 matches pass. Probe groups with no match: 1.");
  test_window_press("ctrl+f");
  g_free(xdotool("type '<b>'"));
  test_window_wait_for("The best pair of “clip.fps” and “<b>bob” scores 1.");

  /* The threshold that was tried must not be held against the votes. */
  set_option("group-score", "votes");
  test_window_run(RUN_FINISHED);
  assert_exports_as_riffle(LIBRARY CLIPS "--record-groups ids --probe-groups files --group-score votes");
  test_window_switch_to("Results");
  test_window_wait_for("“<b>bob” has the vote of 1 row of “clip.fps”.");
  g_assert_nonnull(test_window_find("Group clip.fps: 3 matches"));
  g_assert_null(test_window_find_type(threshold_pane_get_type()));

  set_option("ratio", "0.5");
  set_option("record-groups", NULL);
  test_window_wait_for("*Now: Record groups none, Ratio 0.5");
  test_window_run(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("*its best match, counting only pairs that pass the ratio test.");
  test_window_close();
}

static void test_a_label_of_many_lines_shows_on_one(void) {
  g_autoptr(Outcome) made =
      harness_shell("/usr/bin/python3 -c \"import numpy as np; np.save('poem', ['la' + 60 * chr(10) + 'di'])\"");
  assert_outcome(made, 0, "");
  const char *job = LIBRARY "--probes other.fps --probe-groups poem.npy";
  open_and_run(job);
  assert_exports_as_riffle(job);
  test_window_switch_to("Results");
  test_window_wait_for("The best pair of “la * di” and *");
  assert_results_fit_a_small_window();
  test_window_close();
}

static void test_clusters_are_listed_by_size(void) {
  const char *job = "hashes.fps --metric hamming --self --threshold 1 --clusters";
  harness_write("hashes.fps", "#FPS1\n00ff\tcat\n0000\t<i>sea\nf0f0\tlone\n0001\tsea-2\n01ff\tcat-2\n0003\tsea-3\n",
                -1);
  open_and_run(job);
  wait_until(tables_hold("0\t0\t2\tcat\n1\t1\t3\t<i>sea\n3\t1\t3\tsea-2\n4\t0\t2\tcat-2\n5\t1\t3\tsea-3\n"));
  g_assert_nonnull(test_window_find("2 clusters"));
  assert_exports_as_riffle(job);
  test_window_switch_to("Results");
  test_window_wait_for("5 records in 2 clusters in hashes.fps");
  test_window_wait_for("Records 1 and 3: 1 of 16 bits differ");
  wait_until(tables_hold("1\t3\t<i>sea\n0\t2\tcat\n1\t<i>sea\n3\tsea-2\n5\tsea-3\n"));
  g_assert_nonnull(test_window_find("Cluster 1: 3 records"));
  g_assert_null(test_window_find_type(threshold_pane_get_type()));
  assert_results_fit_a_small_window();
  test_window_press("ctrl+f");
  g_free(xdotool("type cat-2"));
  test_window_wait_for("Records 0 and 4: 1 of 16 bits differ");

  /* A record that is left out is no probe, so it is not one without a match. */
  harness_write("lone.txt", "2\n", -1);
  set_option("clusters", NULL);
  set_option("k", "1");
  set_option("except", "lone.txt");
  test_window_run(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("5 matches for 5 probes in hashes.fps");
  test_window_wait_for("5 of 5 matches pass. Probes with no match: 0.");
  test_window_close();
}

/* Record 3 is two bits from record 1, and is listed only under it. The subset leaves nothing of the third group. */
static void test_a_pair_that_is_listed_once_says_so(void) {
  harness_write("twins.fps", "#FPS1\n00ff\ta\n0000\tb\nf0f0\tc\n0003\td\n", -1);
  harness_write("third.txt", "2\n", -1);
  open_and_run("twins.fps --metric hamming --self --threshold 2 --record-groups ids --except third.txt");
  test_window_switch_to("Results");
  test_window_wait_for("1 match for 3 probe groups in twins.fps");
  test_window_wait_for("1 of 1 matches pass. Probe groups with no later match: 2.");
  test_window_wait_for("Group a: no later match");
  g_assert_nonnull(test_window_find("Each pair is listed once*"));
  assert_results_fit_a_small_window();
  set_option("k", "5");
  test_window_run(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("2 of 2 matches pass. Probe groups with no match: 1.");
  g_assert_null(test_window_find("Each pair is listed once*"));
  test_window_close();
}

static void test_a_picture_has_the_masks_and_the_best_shift(void) {
  open_and_run(IRISES);
  g_assert_cmpfloat(match_list_get(run_get_facts(test_window_get_run())->matches, 0)->score, ==, 5.0 / 192);
  wait_until(test_window_table_starts_with("0\t1\t1\t0.026041666666666668\t-2\n"));
  assert_exports_as_riffle(IRISES);
  test_window_switch_to("Results");
  test_window_wait_for("Record 1, at shift -2: 5 of 192 bits differ. The masks hide 64 more, in blue");
  assert_results_fit_a_small_window();
  test_window_close();
}

/* FPS puts the first bit lowest in its byte, so this probe is the record moved down by one. */
static void test_bits_rotate_in_their_own_order(void) {
  harness_write("bits.fps", "#FPS1\n0501\tx\n", -1);
  harness_write("moved.fps", "#FPS1\n8280\ty\n", -1);
  open_and_run("bits.fps moved.fps --metric hamming --shifts 2");
  test_window_switch_to("Results");
  test_window_wait_for("Record 0, at shift 1: 0 of 16 bits differ");
  test_window_close();
}

static void test_the_sidebar_sets_up_groups_of_several_files(void) {
  harness_write("short.txt", "a\nb\n", -1);
  harness_write("people.txt", "a\nb\na\nb\nc\n", -1);
  test_window_open(LIBRARY "--probes other.fps");
  test_window_drop("Probes", "clip.fps other.fps");
  test_window_wait_for("clip.fps and 1 more\n5 rows of 32 bits");
  test_window_click("Groups");
  test_window_click("Probe groups");
  test_window_click("a file");
  test_window_wait_for("Labels");
  test_window_press("ctrl+Return");
  test_window_wait_for("Probe groups is set to a file, but none is open*");
  g_assert_null(test_window_get_run());
  test_window_dismiss_notice();
  test_window_click("Probe groups");
  test_window_click("every N");
  test_window_fill("N", "2");
  test_window_drop("Record groups", "short.txt");
  test_window_wait_for("*short.txt: has 2 labels for 5 records*");
  set_option("record-groups", "people.txt");
  set_option("group-score", "coverage");
  test_window_wait_for("Group score coverage needs Threshold, which says what a match is");
  test_window_fill("Threshold", "1");
  test_window_wait_for("Ready to Match");
  g_assert_null(test_window_find_type(notices_get_type()));
  test_window_run(RUN_FINISHED);

  /* The command holds whole paths, so it runs in any folder. */
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "/other.fps --threshold 1 ");
  assert_contains(command, "/people.txt --probe-groups every:2 --group-score coverage");
  assert_exports_as_riffle(command + strlen("riffle match "));
  test_window_wait_for("Run 1");
  test_window_reopen("");
  GListModel *runs = run_store_get_entries(page_get_session(test_window_get_page("Match"))->runs);
  wait_until(g_list_model_get_n_items(runs) == 1);
  g_autoptr(RunEntry) kept = g_list_model_get_item(runs, 0);
  g_assert_true(g_path_is_absolute(options_get_text(kept->spec->options, "record-groups")));
  match_page_restore(RIFFLE_MATCH_PAGE(test_window_get_page("Match")), kept->spec);
  g_autofree char *restored = test_window_dup_command();
  g_assert_cmpstr(restored, ==, command);

  /* A file of labels goes with its gallery. */
  test_window_drop("Gallery", "park.fps");
  g_autofree char *changed = test_window_dup_command();
  g_assert_null(strstr(changed, "--record-groups"));
  assert_contains(changed, "--probe-groups every:2");
  test_window_close();
}

static void test_the_check_finds_what_a_run_would_refuse(void) {
  static const char *const cases[][2] = {
      {LIBRARY CLIPS "--only far.txt", "far.txt"},
      {LIBRARY CLIPS "--probe-groups every:0", "the N of every:N"},
      {LIBRARY "--self --clusters", "needs Self and Threshold"},
      {"park.fps --group-score votes", "set Record groups or Probe groups"},
      {"park.fps clip.fps --ratio 0.7", "Ratio compares distances"},
      {LIBRARY CLIPS BY_FILES "--truth answers.csv", "with groups the results are groups"},
      {IRISES " --truth answers.csv", "Truth cannot tell ties under rotations"},
      {IRISES " --row-bits 100", "Row bits 100 does not divide"},
  };
  harness_write("far.txt", "5\n", -1);
  harness_write("answers.csv", "probe,record\n0,1\n", -1);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(StartupRequest) launch = {0};
    g_assert_true(launch_parse_line(&launch, cases[i][0], NULL));
    g_autoptr(FileCheck) check = file_check_new(launch.spec, NULL);
    g_assert_nonnull(check->problem);
    g_autofree char *words = message_dup_for_window(check->problem->message);
    assert_contains(words, cases[i][1]);
    g_assert_null(strstr(words, "--"));
  }
}

static void await_first_match(gint64 record) {
  wait_until(run_get_facts(test_window_get_run())->matches &&
             match_list_get(run_get_facts(test_window_get_run())->matches, 0)->record == record);
}

static void test_a_live_run_takes_another_subset_with_the_gallery_in_place(void) {
  harness_write("second.txt", "1\n", -1);
  harness_write("first-two.txt", "0\n1\n", -1);
  test_window_open(LIBRARY "--probes clip.fps --probe-groups files -k 1");
  test_window_press("ctrl+shift+Return");
  wait_until(test_window_get_run());
  await_first_match(0);
  g_assert_false(run_get_facts(test_window_get_run())->placement.reused);
  test_window_click("Some of the Records");
  test_window_drop("Except", "first-two.txt");
  await_first_match(3);
  g_assert_true(run_get_facts(test_window_get_run())->placement.reused);
  set_option("except", NULL);
  test_window_drop("Only", "second.txt");
  await_first_match(1);
  g_assert_true(run_get_facts(test_window_get_run())->placement.reused);
  test_window_click("Stop");
  test_window_expect(RUN_FINISHED);
  test_window_close();
}

/* Each runs on a part of its gallery, while the files of ids, masks and rows speak of the whole. */
static void test_compare_runs_these_queries(void) {
  static const struct {
    const char *job;
    guint64 most_bytes;
  } cases[] = {{LIBRARY CLIPS "--record-ids names.txt --record-groups ids --group-score votes --except last.txt", 12},
               {"codes.npy eye.npy --metric hamming --probe-ids eye.txt --probe-groups ids", 64},
               {LIBRARY "--self --threshold 2 --clusters", 16},
               {IRISES, 128}};
  harness_write("names.txt", "a\nb\na\nb\nc\n", -1);
  harness_write("eye.txt", "left\n", -1);
  harness_write("last.txt", "4\n", -1);
  g_autoptr(Job) job = job_new();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(StartupRequest) launch = {0};
    g_assert_true(launch_parse_line(&launch, cases[i].job, NULL));
    Comparison *comparison = comparison_new(launch.spec, "buffers");
    comparison->most_bytes = cases[i].most_bytes;
    g_autoptr(Task) task = &comparison->task;
    task_execute(task, job);
    g_assert_no_error(task->error);
    g_assert_cmpuint(comparison->part.records, <, comparison->part.all_records);
    for (guint trial = 0; trial < comparison->planned; trial++) {
      g_assert_no_error(comparison->trials[trial].error);
      g_assert_false(comparison->trials[trial].disagrees);
    }
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  harness_write("park.fps", PARK, -1);
  harness_write("beach.fps", BEACH, -1);
  harness_write("clip.fps", CLIP, -1);
  harness_write("other.fps", OTHER_CLIP, -1);
  g_autoptr(Outcome) made = harness_shell("/usr/bin/python3 -c \"" MAKE_IRISES "\"");
  assert_outcome(made, 0, "");
  g_test_add_func("/subjects/groups", test_groups_show_their_labels);
  g_test_add_func("/subjects/label-of-many-lines", test_a_label_of_many_lines_shows_on_one);
  g_test_add_func("/subjects/clusters", test_clusters_are_listed_by_size);
  g_test_add_func("/subjects/pairs-once", test_a_pair_that_is_listed_once_says_so);
  g_test_add_func("/subjects/masks-and-shift", test_a_picture_has_the_masks_and_the_best_shift);
  g_test_add_func("/subjects/bit-order", test_bits_rotate_in_their_own_order);
  g_test_add_func("/subjects/sidebar", test_the_sidebar_sets_up_groups_of_several_files);
  g_test_add_func("/subjects/file-check", test_the_check_finds_what_a_run_would_refuse);
  g_test_add_func("/subjects/live-subset", test_a_live_run_takes_another_subset_with_the_gallery_in_place);
  g_test_add_func("/subjects/compare", test_compare_runs_these_queries);
  return harness_run();
}
