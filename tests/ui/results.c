/* The Results page. */
#include "test-window.h"

#include "results/browser/result-table.h"
#include "results/key-sort.h"
#include "results/threshold/score-chart.h"
#include "support/units.h"
#include "trace-view/timeline-view.h"

#include <math.h>

/* Probes 0, 1 and 3 lie 1, 2 and 0 bits from their records. Probe 2 lies 8 bits from its own, but 7 from another. */
#define GALLERY "#FPS1\n00000000\tash\nffff0000\tbirch\n0000ffff\tcedar\n00001fff\t<b>elm\nffffffff\tfir\n"
#define PROBES "#FPS1\n00000001\tp-ash\nfffc0000\tp-birch\n000f7ffc\tp-cedar\nffffffff\tp-fir\n"
#define TRUTH "probe,record\n0,0\n1,1\n2,3\n3,4\n"
#define JOB "trees.fps leaves.fps --metric hamming -k 2 --truth truth.csv --run"

static ResultTable *get_table(guint index) {
  g_autoptr(GPtrArray) tables = test_window_list_shown(result_table_get_type());
  return tables->pdata[index];
}

static void open_results(const char *arguments) {
  test_window_open(arguments);
  test_window_expect(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("Record *differ");
}

static void choose_filter(const char *from, const char *to) {
  test_window_click(from);
  test_window_click(to);
}

static void drag_threshold(double from, double to) {
  GtkWidget *chart = test_window_find_type(score_chart_get_type());
  double start = score_chart_get_x(RIFFLE_SCORE_CHART(chart), from);
  test_window_point_at(chart, start / gtk_widget_get_width(chart));
  g_free(xdotool("mousedown 1 mousemove_relative -- %d 0 mouseup 1",
                 (int)(score_chart_get_x(RIFFLE_SCORE_CHART(chart), to) - start)));
}

static void test_find_a_doubtful_match_and_choose_a_threshold(void) {
  open_results(JOB);
  g_assert_nonnull(test_window_find("Recall 100% at k = 2: 4 of 4 known answers"));
  g_assert_nonnull(test_window_find("Score (hamming)"));
  test_window_click("Margin");
  wait_until(test_window_table_starts_with("2\t2\t7\t1\twrong\t2\tp-cedar\tcedar\n"));
  test_window_wait_for("Probe 2: 2 matches, known answer 3");
  test_window_wait_for("Record 2: 7 of 32 bits differ");
  g_autoptr(GPtrArray) cells = test_window_list_shown(GTK_TYPE_INSCRIPTION);
  test_window_click_widget(cells->pdata[cells->len - 4]);
  test_window_wait_for("Record 3: 8 of 32 bits differ");
  g_autofree char *copied = test_window_dup_copied("ctrl+c");
  g_assert_cmpstr(copied, ==, "2\t3\t8\tright\t<b>elm\n");

  drag_threshold(12, 7);
  test_window_wait_for("4 of 8 matches pass: 3 right and 1 wrong. Answers missed: 1 of 4. Probes with no match: 0.");
  test_window_wait_for("Probe 2: 2 matches, 1 passes, known answer 3");
  test_window_press("Left");
  test_window_wait_for("3 of 8 matches pass: 3 right and 0 wrong. Answers missed: 1 of 4. Probes with no match: 1.");
  choose_filter("All", "No Match");
  test_window_wait_for("1 probe");
  test_window_click("Fewest Errors");
  test_window_click("Use for Next Run");
  test_window_wait_for_toast("Threshold set to 4");
  g_assert_nonnull(test_window_find("These matches are of earlier settings. Now: Threshold 4"));

  test_window_run(RUN_FINISHED);
  test_window_switch_to("Results");
  test_window_wait_for("3 matches for 4 probes in trees.fps");
  g_assert_null(test_window_find("*earlier settings*"));
  test_window_wait_for("Probe 2: no match, known answer 3");
  wait_until(test_window_table_starts_with("2\tnone\t\t\tmissed\t0\tp-cedar\t\n"));
  test_window_close();
}

static void test_search_sort_and_a_narrow_window(void) {
  open_results("trees.fps leaves.fps -k 2 --run");
  g_assert_nonnull(test_window_find("Score (tanimoto)"));
  g_assert_null(test_window_find("Fewest Errors"));
  test_window_click("Record");
  wait_until(test_window_table_starts_with("1\t1\t0.875\t"));
  /* GTK would take a second click so soon for a double one, and ignore it. */
  data_table_sort(result_table_get_table(get_table(0)), 1);
  wait_until(test_window_table_starts_with("3\t4\t1\t0.5\t2\tp-fir\tfir\n"));
  test_window_press("ctrl+f");
  g_free(xdotool("type BIRCH"));
  test_window_wait_for("2 probes");
  /* Probe 3 is listed for its second match, which is then the only one that shows. */
  test_window_wait_for("Record 1: 16 of 32 bits differ");
  g_assert_cmpuint(result_table_count_rows(get_table(1)), ==, 1);
  test_window_fill("Threshold", "70");
  test_window_wait_for("Threshold 70 is no score under Metric tanimoto*");
  test_window_fill("Threshold", "0.875");
  test_window_wait_for("2 of 8 matches pass. Probes with no match: 2.");
  GtkRequisition least;
  gtk_widget_get_preferred_size(GTK_WIDGET(test_window_get_page("Results")), &least, NULL);
  g_assert_cmpint(least.width, <=, 710);
  g_assert_cmpint(least.height, <=, 540);
  test_window_close();
}

/* A float32 score of 0.01 lies above the double 0.01, and a run lets it pass all the same. */
static void test_counts_are_those_of_a_run(void) {
  harness_write("points.csv", "0.1,0.5\n0.3,0.5\n", -1);
  harness_write("origin.csv", "0.0,0.5\n", -1);
  open_results("points.csv origin.csv --metric l2 --run");
  g_assert_nonnull(test_window_find("Record 0: 1 of 2 values differ"));
  test_window_fill("Threshold", "0.0100000007");
  test_window_wait_for("1 of 2 matches pass*");
  test_window_click("Use for Next Run");
  test_window_run(RUN_FINISHED);
  g_assert_cmpuint(run_get_facts(test_window_get_run())->matches->total, ==, 1);
  test_window_close();
}

static void test_a_match_leads_to_its_chunk(void) {
  make_inputs(5000);
  test_window_open("gallery.npy probes.npy --metric hamming --transfer staged --chunk 32K");
  test_window_press("ctrl+Return");
  wait_until(test_window_find_type(timeline_view_get_type()));
  TraceModel *model = timeline_view_get_model(RIFFLE_TIMELINE_VIEW(test_window_find_type(timeline_view_get_type())));
  test_window_press("alt+2");
  wait_until(trace_model_is_complete(model));
  test_window_wait_for("Record *differ");
  test_window_expect(RUN_FINISHED);
  guint64 chunk = (guint64)match_list_get(run_get_facts(test_window_get_run())->matches, 0)->record / 1024;
  g_autofree char *expected =
      g_strdup_printf("Chunk %s: records %s to *", count_text(chunk).text, count_text(chunk * 1024).text);
  test_window_click("Show Chunk");
  test_window_wait_for(expected);
  test_window_close();
}

static void test_keys_sort_stably(void) {
  const double keys[] = {NAN, 0.0, -INFINITY, 1e300, -0.0, -2.5, 1e-300, 0.0, -2.5000001};
  const guint expected[] = {2, 8, 5, 1, 4, 7, 6, 3, 0};
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(KeyedRow));
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    g_array_append_vals(rows, &(KeyedRow){.key = keys[i], .row = i}, 1);
  keyed_rows_sort(rows, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    g_assert_cmpuint(g_array_index(rows, KeyedRow, i).row, ==, expected[i]);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  harness_write("trees.fps", GALLERY, -1);
  harness_write("leaves.fps", PROBES, -1);
  harness_write("truth.csv", TRUTH, -1);
  g_test_add_func("/results/a-doubtful-match-and-a-threshold", test_find_a_doubtful_match_and_choose_a_threshold);
  g_test_add_func("/results/search-and-sort", test_search_sort_and_a_narrow_window);
  g_test_add_func("/results/counts-are-those-of-a-run", test_counts_are_those_of_a_run);
  g_test_add_func("/results/a-match-leads-to-its-chunk", test_a_match_leads_to_its_chunk);
  g_test_add_func("/results/keys-sort-stably", test_keys_sort_stably);
  return harness_run();
}
