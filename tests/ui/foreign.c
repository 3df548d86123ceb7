/* The window in a locale with a decimal comma, and with file names that are not plain. */
#include "desk.h"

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
  g_autoptr(GPtrArray) labels = desk_list_shown(GTK_TYPE_LABEL);
  for (guint i = 0; i < labels->len; i++)
    assert_no_decimal_comma(gtk_label_get_text(labels->pdata[i]));
}

static void export_from_the_view(const char *action, const char *path, const char *toast) {
  TraceView *view = RIFFLE_TRACE_VIEW(desk_find_type(trace_view_get_type()));
  wait_until(trace_view_get_diagnosis(view));
  g_action_group_activate_action(trace_view_get_actions(view), action, NULL);
  desk_choose(path);
  desk_wait_for_toast(toast);
  g_autofree char *contents = harness_dup_contents(path);
  /* Commas part the numbers of SVG's colours and matrices. */
  g_autoptr(GRegex) brackets = g_regex_new("\\(.*?\\)", 0, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal(brackets, contents, -1, 0, "", 0, NULL);
  assert_no_decimal_comma(rest);
}

static void test_numbers_keep_their_point(void) {
  desk_open("gallery.npy probes.npy --metric tanimoto -o found.csv --stats stats.json");
  desk_fill("Threshold", "0,45");
  desk_wait_for("*'0,45'*");
  desk_fill("Threshold", "0.45");
  desk_run(RUN_FINISHED);
  assert_same_as_riffle("found.csv", QUERY);
  g_autofree char *table = desk_dup_table();
  g_autoptr(Outcome) listed = harness_shell("riffle match " QUERY);
  assert_contains(table, "\t0.");
  assert_contains(listed->out, table);
  g_autofree char *command = desk_dup_command();
  assert_contains(command, " --threshold 0.45 ");
  assert_no_label_has_a_decimal_comma();

  desk_press("ctrl+e");
  desk_choose("exported.json");
  desk_wait_for_toast("Matches exported");
  assert_same_as_riffle("exported.json", QUERY);
  desk_press("ctrl+s");
  desk_choose("saved.json");
  desk_wait_for_toast("Trace saved");
  g_autoptr(Outcome) read = harness_shell("riffle diagnose saved.json && ! grep -E '[0-9],[0-9]' stats.json");
  assert_outcome(read, 0, "");
  export_from_the_view("export-findings", "findings.md", "Findings exported");
  export_from_the_view("export-svg", "timeline.svg", "Timeline exported");
  desk_close();
}

static void test_ratios_keep_their_point(void) {
  desk_open(QUERY " --device cpu");
  desk_switch_to("Compare");
  desk_press("ctrl+Return");
  desk_await_task("Compare", RUN_FINISHED);
  desk_wait_for("*.??×");
  assert_no_label_has_a_decimal_comma();
  desk_switch_to("Trace");
  desk_click("See an Example");
  desk_click("Slow Beside Cured");
  desk_wait_for("B is *.?? times as fast");
  assert_no_label_has_a_decimal_comma();
  desk_close();
}

static void test_odd_names_are_matched_and_reopened(void) {
  g_assert_no_errno(link("gallery.npy", ODD_NAME ".npy"));
  desk_open("'" ODD_NAME ".npy' probes.npy --metric hamming -o '" ODD_NAME ".tsv' --trace '" ODD_NAME ".json' --run");
  desk_await_task("Match", RUN_FINISHED);
  g_assert_nonnull(desk_find(ODD_NAME_SHOWN ".npy\n5,000 rows of 256 bits"));
  g_assert_no_errno(g_rename(ODD_NAME ".tsv", "odd.tsv"));
  assert_same_as_riffle("odd.tsv", "gallery.npy probes.npy --metric hamming");
  desk_press("ctrl+shift+c");
  desk_wait_for("*not UTF-8*clipboard*");
  desk_close();

  desk_open("'" ODD_NAME ".json'");
  desk_await_task("Trace", RUN_FINISHED);
  desk_wait_for(ODD_NAME_SHOWN ".json");
  desk_click("Open");
  desk_click("Recent");
  desk_click(ODD_NAME_SHOWN ".npy with probes.npy");
  desk_wait_for("Ready to Match");
  desk_run(RUN_FINISHED);
  g_assert_no_errno(g_unlink(ODD_NAME ".npy"));
  desk_run(RUN_FAILED);
  desk_wait_for("*" ODD_NAME_SHOWN ".npy*");
  desk_close();
}

/* The settings give the command the same bytes as the file chooser would. */
static void test_an_odd_program_is_recorded(void) {
  g_assert_no_errno(symlink(g_getenv("RIFFLE_PROGRAM"), ODD_NAME));
  g_autoptr(Settings) settings = settings_load(NULL);
  settings_set_text(settings, "trace-command", "'./" ODD_NAME "'");
  g_clear_pointer(&settings, settings_free);
  desk_open("");
  desk_press("ctrl+shift+t");
  desk_press("End");
  g_free(xdotool("type ' match gallery.npy probes.npy --metric hamming'"));
  desk_press("Return");
  const Tracing *tracing = desk_await_task("Trace", RUN_FINISHED);
  g_assert_cmpint(tracing->report.exit_code, ==, 0);
  g_assert_cmpuint(tracing->report.commands, >, 0);

  /* After a failure to open a trace, the heading describes the recording. */
  desk_drop("Finished", "absent.json");
  desk_answer("Save the Recording?", "Discard");
  desk_wait_for(ODD_NAME_SHOWN ", recorded at *");
  g_assert_nonnull(desk_find("* trace records · *" ODD_NAME_SHOWN "*"));
  desk_close();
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
  desk_start();
  make_inputs(5000);
  g_assert_cmpstr(localeconv()->decimal_point, ==, ",");
  g_test_add_func("/locale/numbers-keep-their-point", test_numbers_keep_their_point);
  g_test_add_func("/locale/ratios-keep-their-point", test_ratios_keep_their_point);
  g_test_add_func("/names/matched-and-reopened", test_odd_names_are_matched_and_reopened);
  g_test_add_func("/names/an-odd-program-is-recorded", test_an_odd_program_is_recorded);
  return harness_run();
}
