/* Each failure shows in place, and the next run works. */
#include "test-window.h"

#include "model/option-words.h"
#include "page/page-save.h"
#include "widgets/notices.h"

#include <glib/gstdio.h>

#define INPUTS "gallery.npy probes.npy --metric hamming"

static void shell(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("%s", line);
  assert_outcome(outcome, 0, "");
}

static void expect_failure(RiffleError code, const char *pattern) {
  test_window_expect(RUN_FAILED);
  g_assert_error(run_get_facts(test_window_get_run())->error, RIFFLE_ERROR, (int)code);
  g_assert_nonnull(test_window_find("Failed*"));
  g_autofree char *message = message_dup_for_window(run_get_facts(test_window_get_run())->error->message);
  test_window_await_file_check();
  g_assert_true(g_pattern_match_simple(pattern, message));
  g_assert_nonnull(test_window_find(message));
}

static void expect_next_run_to_work(void) {
  static char *expected;
  if (!expected) {
    shell("riffle match " INPUTS " -o expected.tsv");
    expected = harness_dup_contents("expected.tsv");
  }
  test_window_run(RUN_FINISHED);
  g_assert_null(test_window_find_type(notices_get_type()));
  g_assert_nonnull(test_window_find("200 found"));
  g_autofree char *table = test_window_dup_table();
  assert_contains(expected, table);
  test_window_close();
}

static void test_missing_file(void) {
  test_window_open("late.npy probes.npy --metric hamming --run");
  expect_failure(RIFFLE_ERROR_INPUT, "*late.npy*No such file*");
  shell("cp gallery.npy late.npy");
  expect_next_run_to_work();
}

static void test_cut_off_file(void) {
  shell("head -c 9000 gallery.npy > cut.npy");
  test_window_open("cut.npy probes.npy --metric hamming --run");
  expect_failure(RIFFLE_ERROR_INPUT, "*cut.npy* *");
  test_window_drop("Gallery", "gallery.npy");
  test_window_click("hamming");
  expect_next_run_to_work();
}

static void test_probes_of_another_width(void) {
  shell("riffle generate narrow.npy --records 5 --bits 64");
  test_window_open("gallery.npy narrow.npy --metric hamming --run");
  expect_failure(RIFFLE_ERROR_INPUT, "*64 bits*256 bits*");
  test_window_drop("Probes", "probes.npy");
  expect_next_run_to_work();
}

static void test_mode_that_the_device_lacks(void) {
  test_window_open(INPUTS " --device cpu --transfer persistent --run");
  expect_failure(RIFFLE_ERROR_DEVICE, "*persistent*AMD*");
  test_window_click("Transfer");
  test_window_wait_for("pageable");
  test_window_press("End");
  GtkWidget *lacking = test_window_wait_for("persistent (unavailable)");
  assert_contains(gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(lacking))), "AMD");
  test_window_click_widget(lacking);
  g_assert_true(gtk_widget_get_mapped(lacking));
  test_window_press("Home");
  test_window_click("staged");
  expect_next_run_to_work();
}

static void test_budget_too_small(void) {
  test_window_open(INPUTS " --transfer staged --chunk 64K --device-memory 1K --run");
  expect_failure(RIFFLE_ERROR_MEMORY, "*Device memory*");
  test_window_fill("Device memory", "256M");
  expect_next_run_to_work();
}

static void test_full_disk(void) {
  shell("ln -s /dev/full full.tsv");
  test_window_open(INPUTS " -o full.tsv --run");
  expect_failure(RIFFLE_ERROR_OUTPUT, "*full.tsv*No space left*");
  g_assert_no_errno(g_unlink("full.tsv"));
  expect_next_run_to_work();
  assert_same_as_riffle("full.tsv", INPUTS);
}

static char *printed;

static void keep_printed(const char *text) {
  printed = g_strdup(text);
}

static void test_a_save_that_fails_after_closing_is_reported(void) {
  test_window_open("");
  g_autoptr(Trace) trace = trace_new(1);
  GPrintFunc usual = g_set_printerr_handler(keep_printed);
  page_save_trace(test_window_get_page("Match"), "absent/trace.json", trace);
  test_window_close();
  g_set_printerr_handler(usual);
  g_assert_nonnull(printed);
  assert_contains(printed, "absent/trace.json");
}

static void test_cancel_keeps_the_earlier_file(void) {
  harness_write("kept.tsv", "earlier", -1);
  test_window_open(INPUTS " -o kept.tsv --repeat 1000000 --run");
  test_window_wait_for("200 found");
  test_window_press("Escape");
  test_window_expect(RUN_CANCELLED);
  g_assert_nonnull(test_window_find("Cancelled"));
  shell("test \"$(cat kept.tsv)\" = earlier");
  test_window_fill("Repeat", "1");
  expect_next_run_to_work();
}

static void test_mistyped_value(void) {
  test_window_open(INPUTS);
  test_window_fill("Chunk", "<lots>");
  test_window_wait_for("*'<lots>' is not a size*");
  g_assert_null(test_window_find_type(notices_get_type()));
  test_window_press("ctrl+Return");
  wait_until(test_window_find_type(notices_get_type()));
  g_assert_null(test_window_get_run());
  test_window_fill("Chunk", "64k");
  expect_next_run_to_work();
}

/* The loader looks for platforms once a process. */
static void test_no_platform(void) {
  if (!g_test_subprocess()) {
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
    return;
  }
  test_window_open(INPUTS);
  test_window_wait_for("*no OpenCL platform*");
  test_window_run(RUN_FAILED);
  expect_failure(RIFFLE_ERROR_DEVICE, "*no OpenCL platform*");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  if (g_test_subprocess())
    g_setenv("OCL_ICD_VENDORS", ".", TRUE);
  test_window_start();
  make_inputs(5000);
  g_test_add_func("/failure/missing-file", test_missing_file);
  g_test_add_func("/failure/cut-off-file", test_cut_off_file);
  g_test_add_func("/failure/probes-of-another-width", test_probes_of_another_width);
  g_test_add_func("/failure/mode-that-the-device-lacks", test_mode_that_the_device_lacks);
  g_test_add_func("/failure/budget-too-small", test_budget_too_small);
  g_test_add_func("/failure/full-disk", test_full_disk);
  g_test_add_func("/failure/save-after-closing", test_a_save_that_fails_after_closing_is_reported);
  g_test_add_func("/failure/cancel-keeps-the-earlier-file", test_cancel_keeps_the_earlier_file);
  g_test_add_func("/failure/mistyped-value", test_mistyped_value);
  g_test_add_func("/failure/no-platform", test_no_platform);
  return harness_run();
}
