/* The Compare page. */
#include "test-window.h"

#include "compare/comparison.h"
#include "model/option-words.h"
#include "shell/launch.h"
#include "support/units.h"
#include "trace-view/timeline-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming --device cpu"

static const Trial *find_trial(const Comparison *comparison, const char *value) {
  for (guint i = 0; i < comparison->done; i++) {
    if (g_str_equal(comparison->trials[i].value, value))
      return &comparison->trials[i];
  }
  g_error("there is no trial of %s", value);
}

/* The trials in the order of their rows. */
static GPtrArray *list_ranked(const Comparison *comparison) {
  g_autoptr(GPtrArray) labels = test_window_list_shown(GTK_TYPE_LABEL);
  GPtrArray *ranked = g_ptr_array_new();
  for (guint i = 0; i < labels->len; i++) {
    GtkWidget *label = labels->pdata[i];
    if (gtk_widget_has_css_class(label, "heading") && !gtk_widget_has_css_class(label, "numeric"))
      g_ptr_array_add(ranked, (gpointer)find_trial(comparison, gtk_label_get_text(GTK_LABEL(label))));
  }
  return ranked;
}

static void assert_every_mode_is_ranked(const Comparison *comparison) {
  g_autoptr(GArray) devices = devices_list(NULL);
  g_auto(GStrv) modes = options_dup_supported("transfer", devices_select(devices, "cpu", NULL));
  for (GStrv mode = modes + 1; *mode; mode++) {
    const Trial *trial = find_trial(comparison, *mode);
    g_assert_no_error(trial->error);
    g_assert_cmpstr(trial->placement.transfer, ==, *mode);
    g_assert_false(trial->placement.reused || trial->disagrees);
    g_assert_nonnull(test_window_find(duration_text(trial->placement.setup_seconds).text));
  }
  g_autoptr(GPtrArray) ranked = list_ranked(comparison);
  g_assert_cmpuint(ranked->len, ==, g_strv_length(modes) - 1);
  for (guint i = 1; i < ranked->len; i++)
    g_assert_cmpfloat(((Trial *)ranked->pdata[i - 1])->timing.typical, <=, ((Trial *)ranked->pdata[i])->timing.typical);
}

static void assert_timelines_move_together(void) {
  g_autoptr(GPtrArray) views = test_window_list_shown(timeline_view_get_type());
  g_assert_cmpuint(views->len, ==, 2);
  gint64 whole = span_length(timeline_view_get_span(views->pdata[0]));
  g_assert_cmpint(span_length(timeline_view_get_span(views->pdata[1])), ==, whole);
  gtk_widget_grab_focus(views->pdata[0]);
  test_window_press("w");
  wait_until(span_length(timeline_view_get_span(views->pdata[1])) < whole);
}

static void assert_ranking_is_exported(const GPtrArray *ranked) {
  test_window_click("Export…");
  test_window_choose("ranking.xlsx");
  test_window_wait_for("*ranking.xlsx: end the name in .csv, .tsv or .json");
  test_window_press("ctrl+s");
  test_window_choose("ranking.csv");
  test_window_wait_for_toast("Ranking exported");
  g_autofree char *text = harness_dup_contents("ranking.csv");
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, ranked->len + 1);
  assert_contains(lines[0], "transfer,standing,passes,seconds,low_seconds,high_seconds,ratio,least_ratio,most_ratio,"
                            "transfer_seconds,both_seconds,kernel_seconds,host_seconds,");
  assert_contains(lines[1], ",fastest,");
  for (guint i = 0; i < ranked->len; i++) {
    const Trial *trial = ranked->pdata[i];
    g_auto(GStrv) cells = g_strsplit(lines[i + 1], ",", -1);
    double parts = 0;
    for (guint column = 9; column < 13; column++)
      parts += g_ascii_strtod(cells[column], NULL);
    g_assert_cmpstr(cells[0], ==, trial->value);
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(cells[3], NULL), trial->timing.typical, 1e-6);
    g_assert_cmpfloat_with_epsilon(parts, trial->timing.typical, 1e-6);
  }
}

/* Whatever the machine's speed, a cancel then comes before the end. */
static void cancel_after_a_trial(void) {
  const Comparison *comparison = (Comparison *)page_get_task(test_window_get_page("Compare"));
  wait_until(comparison->done > 0);
  test_window_press("Escape");
}

static void test_compare_cancel_and_run_again(void) {
  make_inputs(1000000);
  harness_write("kept.tsv", "earlier", -1);
  test_window_open(INPUTS " --chunk 64K -o kept.tsv");
  test_window_switch_to("Compare");
  test_window_press("ctrl+Return");
  wait_until(page_is_busy(test_window_get_page("Compare")));
  cancel_after_a_trial();
  const Comparison *comparison = test_window_await_task("Compare", RUN_CANCELLED);
  g_assert_cmpuint(comparison->done, <, comparison->planned);
  g_assert_nonnull(test_window_find("* were run*"));
  g_assert_nonnull(test_window_find("fastest"));

  make_inputs(20000);
  test_window_press("ctrl+Return");
  wait_until(page_get_state(test_window_get_page("Compare")) != RUN_CANCELLED);
  comparison = test_window_await_task("Compare", RUN_FINISHED);
  g_assert_nonnull(test_window_find("All 20,000 records*"));
  assert_every_mode_is_ranked(comparison);
  g_autofree char *kept = harness_dup_contents("kept.tsv");
  g_assert_cmpstr(kept, ==, "earlier");

  g_autoptr(GPtrArray) ranked = list_ranked(comparison);
  const Trial *fastest = ranked->pdata[0], *third = ranked->pdata[2];
  test_window_click(third->value);
  g_autofree char *first_title = g_strconcat("Compared: Transfer ", third->value, ", gallery.npy", NULL);
  g_autofree char *second_title = g_strconcat("Compared: Transfer ", fastest->value, ", gallery.npy", NULL);
  test_window_wait_for(first_title);
  test_window_wait_for(second_title);
  test_window_wait_for("Change");
  g_autofree char *spread = timing_dup_spread(&third->timing);
  g_autofree char *bar = g_strdup_printf("%s (%s)", duration_text(third->timing.typical).text, spread);
  g_assert_nonnull(test_window_find(bar));
  assert_timelines_move_together();

  test_window_click("Ranking");
  assert_ranking_is_exported(ranked);
  test_window_click("Use the Fastest");
  test_window_switch_to("Match");
  test_window_run(RUN_FINISHED);
  g_assert_cmpstr(run_get_facts(test_window_get_run())->placement.transfer, ==, fastest->value);
  test_window_fill("Buffers", "3");
  test_window_switch_to("Compare");
  test_window_wait_for("These results are of earlier settings. Now: Buffers 3");
  test_window_close();
}

static void test_chunk_sizes_stop_an_endless_run_and_show_a_failure(void) {
  make_inputs(140000);
  test_window_open(INPUTS " --transfer staged --device-memory 6M");
  test_window_press("ctrl+shift+Return");
  test_window_wait_for("200 found");
  test_window_switch_to("Compare");
  test_window_click("Transfer modes");
  test_window_click("Chunk sizes");
  test_window_press("ctrl+Return");
  const Comparison *comparison = test_window_await_task("Compare", RUN_FINISHED);
  test_window_await_task("Match", RUN_FINISHED);
  g_assert_cmpuint(find_trial(comparison, "64K")->placement.chunk_bytes, ==, 64 * KIB);
  g_assert_cmpuint(find_trial(comparison, "256K")->placement.chunk_bytes, ==, 256 * KIB);
  g_autoptr(GPtrArray) ranked = list_ranked(comparison);
  const Trial *last = ranked->pdata[ranked->len - 1];
  g_assert_error(last->error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  g_autofree char *cause = message_dup_for_window(last->error->message);
  g_assert_nonnull(test_window_find(cause));
  test_window_close();
}

static void test_a_missing_file_fails_the_comparison(void) {
  test_window_open("absent.npy probes.npy");
  test_window_switch_to("Compare");
  test_window_press("ctrl+Return");
  test_window_await_task("Compare", RUN_FAILED);
  test_window_wait_for("*absent.npy*No such file*");
  test_window_close();
}

static void test_a_big_gallery_is_cut_short(void) {
  make_inputs(20000);
  g_autoptr(JobSpec) spec = job_spec_new();
  spec->galleries = g_strsplit("gallery.npy", " ", -1);
  spec->probes = g_strsplit("probes.npy", " ", -1);
  riffle_options_set(spec->options, "metric", "hamming", NULL);
  Comparison *comparison = comparison_new(spec, "buffers");
  g_autoptr(Task) task = &comparison->task;
  comparison->most_bytes = 64 * KIB;
  g_autoptr(Job) job = job_new();
  task_execute(task, job);
  g_assert_no_error(task->error);
  g_assert_cmpuint(comparison->part.all_records, ==, 20000);
  g_assert_cmpuint(comparison->part.records, ==, 2048);
  g_assert_cmpuint(find_trial(comparison, "4")->placement.records, ==, 2048);
}

static void test_a_part_fits_no_better_than_the_whole(void) {
  make_inputs(200000);
  g_auto(StartupRequest) launch = {0};
  g_assert_true(launch_parse_line(&launch, INPUTS " --device-memory 3M --host-memory 6M", NULL));
  Comparison *comparison = comparison_new(launch.spec, "transfer");
  g_autoptr(Task) task = &comparison->task;
  comparison->most_bytes = 512 * KIB;
  g_autoptr(Job) job = job_new();
  task_execute(task, job);
  g_assert_no_error(task->error);
  g_assert_error(find_trial(comparison, "zero-copy")->error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  const RifflePlacementStats *part = &find_trial(comparison, "resident")->placement;

  test_window_open(INPUTS " --device-memory 3M --host-memory 6M --transfer resident --run");
  test_window_expect(RUN_FINISHED);
  const RifflePlacementStats *whole = &run_get_facts(test_window_get_run())->placement;
  g_assert_cmpuint(whole->resident_records, <, whole->records);
  g_assert_cmpfloat_with_epsilon((double)part->resident_records / (double)part->records,
                                 (double)whole->resident_records / (double)whole->records, 0.02);
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  g_test_add_func("/compare/compare-cancel-and-run-again", test_compare_cancel_and_run_again);
  g_test_add_func("/compare/chunk-sizes", test_chunk_sizes_stop_an_endless_run_and_show_a_failure);
  g_test_add_func("/compare/missing-file", test_a_missing_file_fails_the_comparison);
  g_test_add_func("/compare/a-big-gallery-is-cut-short", test_a_big_gallery_is_cut_short);
  g_test_add_func("/compare/a-part-fits-no-better", test_a_part_fits_no_better_than_the_whole);
  return harness_run();
}
