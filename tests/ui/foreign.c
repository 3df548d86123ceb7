/* The window in a locale with a decimal comma, and with file names that are not plain. */
#include "test-window.h"

#include "record/tracing.h"
#include "trace-view/trace-view.h"

#include <glib/gstdio.h>
#include <locale.h>

#define QUERY "gallery.npy probes.npy --metric tanimoto --threshold 0.45"
#define ODD_NAME "café <b>&_\xe9"
#define ODD_NAME_SHOWN "café <b>&_\uFFFD"

/* Digits in threes may follow a comma; no other number of them may. */
static void assert_no_decimal_comma(const char *text) {
  if (g_regex_match_simple("\\d,\\d(?!\\d\\d\\b)", text, 0, 0))
    g_error("a decimal comma in: %s", text);
}

static void assert_no_label_has_a_decimal_comma(void) {
  g_autoptr(GPtrArray) labels = test_window_list_shown(GTK_TYPE_LABEL);
  for (guint i = 0; i < labels->len; i++)
    assert_no_decimal_comma(gtk_label_get_text(labels->pdata[i]));
}

static void export_from_the_view(const char *action, const char *path, const char *toast) {
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  wait_until(trace_view_get_diagnosis(view));
  g_action_group_activate_action(trace_view_get_actions(view), action, NULL);
  test_window_choose(path);
  test_window_wait_for_toast(toast);
  g_autofree char *contents = harness_dup_contents(path);
  /* Commas part the numbers of SVG's colours and matrices. */
  g_autoptr(GRegex) brackets = g_regex_new("\\(.*?\\)", 0, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(brackets, contents, -1, 0, "", 0, NULL);
  assert_no_decimal_comma(rest);
}

static void test_numbers_keep_their_point(void) {
  test_window_open("gallery.npy probes.npy --metric tanimoto -o found.csv --stats stats.json");
  test_window_fill("Threshold", "0,45");
  test_window_wait_for("*'0,45'*");
  test_window_fill("Threshold", "0.45");
  test_window_run(RUN_FINISHED);
  assert_same_as_riffle("found.csv", QUERY);
  g_autofree char *table = test_window_dup_table();
  g_autoptr(Outcome) listed = harness_shell("riffle match " QUERY);
  assert_contains(table, "\t0.");
  assert_contains(listed->out, table);
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, " --threshold 0.45 ");
  assert_no_label_has_a_decimal_comma();

  test_window_press("ctrl+e");
  test_window_choose("exported.json");
  test_window_wait_for_toast("Matches exported");
  assert_same_as_riffle("exported.json", QUERY);
  test_window_press("ctrl+s");
  test_window_choose("saved.json");
  test_window_wait_for_toast("Trace saved");
  g_autoptr(Outcome) read = harness_shell("riffle diagnose saved.json && ! grep -E '[0-9],[0-9]' stats.json");
  assert_outcome(read, 0, "");
  export_from_the_view("export-findings", "findings.md", "Findings exported");
  export_from_the_view("export-svg", "timeline.svg", "Timeline exported");
  test_window_close();
}

static void test_ratios_keep_their_point(void) {
  test_window_open(QUERY " --device cpu");
  test_window_switch_to("Compare");
  test_window_press("ctrl+Return");
  test_window_await_task("Compare", RUN_FINISHED);
  test_window_wait_for("*.??×");
  assert_no_label_has_a_decimal_comma();
  test_window_switch_to("Trace");
  test_window_click("See an Example");
  test_window_click("Slow Beside Cured");
  test_window_wait_for("B is *.?? times as fast");
  assert_no_label_has_a_decimal_comma();
  test_window_close();
}

static void test_odd_names_are_matched_and_reopened(void) {
  g_assert_no_errno(link("gallery.npy", ODD_NAME ".npy"));
  test_window_open("'" ODD_NAME ".npy' probes.npy --metric hamming -o '" ODD_NAME ".tsv' --trace '" ODD_NAME
                   ".json' --run");
  test_window_await_task("Match", RUN_FINISHED);
  g_assert_nonnull(test_window_find(ODD_NAME_SHOWN ".npy\n5,000 rows of 256 bits"));
  g_assert_no_errno(g_rename(ODD_NAME ".tsv", "odd.tsv"));
  assert_same_as_riffle("odd.tsv", "gallery.npy probes.npy --metric hamming");
  test_window_press("ctrl+shift+c");
  test_window_wait_for("*not UTF-8*clipboard*");
  test_window_close();

  test_window_open("'" ODD_NAME ".json'");
  test_window_await_task("Trace", RUN_FINISHED);
  test_window_wait_for(ODD_NAME_SHOWN ".json");
  test_window_click("Open");
  test_window_click("Recent");
  test_window_click(ODD_NAME_SHOWN ".npy with probes.npy");
  test_window_wait_for("Ready to Match");
  test_window_run(RUN_FINISHED);
  g_assert_no_errno(g_unlink(ODD_NAME ".npy"));
  test_window_run(RUN_FAILED);
  test_window_wait_for("*" ODD_NAME_SHOWN ".npy*");
  test_window_close();
}

/* The settings give the command the same bytes as the file chooser would. */
static void test_an_odd_program_is_recorded(void) {
  g_assert_no_errno(symlink(g_getenv("RIFFLE_PROGRAM"), ODD_NAME));
  g_autoptr(Settings) settings = settings_load(NULL);
  settings_set_text(settings, "trace-command", "'./" ODD_NAME "'");
  g_clear_pointer(&settings, settings_free);
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_press("End");
  g_free(xdotool("type ' match gallery.npy probes.npy --metric hamming'"));
  test_window_press("Return");
  const Tracing *tracing = test_window_await_task("Trace", RUN_FINISHED);
  g_assert_cmpint(tracing->report.exit_code, ==, 0);
  g_assert_cmpuint(tracing->report.commands, >, 0);

  /* After a failure to open a trace, the heading describes the recording. */
  test_window_drop("Finished", "absent.json");
  test_window_wait_for("*absent.json*");
  test_window_wait_for(ODD_NAME_SHOWN ", recorded at *");
  g_assert_nonnull(test_window_find("* trace records · *" ODD_NAME_SHOWN "*"));
  test_window_close();
}

/* The C library leaks for as long as LOCPATH is set. */
static void use_a_decimal_comma(void) {
  g_autoptr(Outcome) made = harness_shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8");
  assert_outcome(made, 0, "");
  g_setenv("LOCPATH", ".", TRUE);
  g_assert_nonnull(setlocale(LC_ALL, "de_DE.UTF-8"));
  g_unsetenv("LOCPATH");
  gtk_disable_setlocale();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  use_a_decimal_comma();
  test_window_start();
  make_inputs(5000);
  g_assert_cmpstr(localeconv()->decimal_point, ==, ",");
  g_test_add_func("/locale/numbers-keep-their-point", test_numbers_keep_their_point);
  g_test_add_func("/locale/ratios-keep-their-point", test_ratios_keep_their_point);
  g_test_add_func("/names/matched-and-reopened", test_odd_names_are_matched_and_reopened);
  g_test_add_func("/names/an-odd-program-is-recorded", test_an_odd_program_is_recorded);
  return harness_run();
}
