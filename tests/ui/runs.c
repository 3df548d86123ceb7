/* The list of runs, from one window to the next. */
#include "test-window.h"

#include "runs/run-row.h"
#include "trace-view/trace-view.h"

#define INPUTS "gallery.npy probes.npy --metric hamming"

static RunStore *get_store(void) {
  return page_get_session(test_window_get_page("Match"))->runs;
}

static void shell(const char *line) {
  g_autoptr(Outcome) outcome = harness_shell("%s", line);
  assert_outcome(outcome, 0, "");
}

static void choose_from_menu(const char *heading, const char *item) {
  wait_until(!run_store_is_writing(get_store()));
  GtkWidget *row = gtk_widget_get_ancestor(test_window_wait_for(heading), run_row_get_type());
  test_window_click_widget(gtk_widget_get_last_child(gtk_list_box_row_get_child(GTK_LIST_BOX_ROW(row))));
  test_window_click(item);
}

static void test_close_reopen_and_compare_with_an_earlier_run(void) {
  test_window_open(INPUTS " --transfer staged --chunk 32K --repeat 4 -o found.tsv --run");
  test_window_expect(RUN_FINISHED);
  Timing timing = pass_log_get_timing(run_get_passes(test_window_get_run()));
  choose_from_menu("Run 1", "Name and Keep…");
  wait_until(test_window_find_question());
  test_window_give_focus(GTK_WINDOW(test_window_find_question()));
  g_free(xdotool("type '<b>Small'"));
  test_window_answer("Name the Run", "Name");
  choose_from_menu("<b>Small", "Set as Baseline");

  test_window_reopen("");
  test_window_wait_for("baseline");
  test_window_wait_for("Transfer staged, Chunk 32 KiB, Repeat 4, Metric hamming · gallery.npy with probes.npy");
  test_window_wait_for(duration_text(timing.typical).text);
  test_window_wait_for("*-bound");
  choose_from_menu("<b>Small", "Restore Settings");
  test_window_wait_for("Ready to Match");
  g_autofree char *command = test_window_dup_command();
  g_assert_true(
      g_pattern_match_simple("*/probes.npy --metric hamming --transfer staged --chunk 32K --repeat 4", command));

  test_window_fill("Chunk", "64K");
  test_window_run(RUN_FINISHED);
  wait_until(test_window_find("*× as *") || test_window_find("within noise"));
  choose_from_menu("Run 2", "Compare with Baseline");
  test_window_wait_for("Allowing for noise, ? is * to * times as fast.");
  g_assert_null(test_window_find("They did different work*"));
  g_assert_nonnull(test_window_find("<b>Small"));
  g_assert_nonnull(test_window_find("Run 2: gallery.npy, Transfer staged, Chunk 64 KiB*"));
  g_autoptr(Recording) earlier =
      g_list_model_get_item(G_LIST_MODEL(page_get_session(test_window_get_page("Match"))->shelf), 0);
  g_assert_cmpuint(earlier->passes, ==, 4);
  g_assert_cmpfloat_with_epsilon(earlier->timing.typical, timing.typical, 1e-6);

  test_window_switch_to("Match");
  choose_from_menu("<b>Small", "Save Trace…");
  test_window_choose("small.json");
  test_window_wait_for_toast("Trace saved");
  shell("riffle diagnose small.json | grep -q bound");
  choose_from_menu("Run 2", "Delete…");
  test_window_answer("Delete the Run?", "Delete");
  wait_until(!test_window_find("Run 2"));
  test_window_click("<b>Small");
  wait_until(gtk_widget_get_mapped(GTK_WIDGET(test_window_get_page("Trace"))));
  test_window_wait_for("Median Pass");
  shell("test $(ls riffle/runs/run-* | wc -l) = 2");
  test_window_close();
}

static void test_a_new_window_offers_the_last_two_runs(void) {
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  test_window_fill("k", "3");
  test_window_run(RUN_FINISHED);
  test_window_wait_for("Run 2");
  wait_until(!run_store_is_writing(get_store()));

  test_window_reopen("");
  test_window_switch_to("Compare");
  test_window_click("Side by Side");
  test_window_click("Show the Last Two Runs");
  test_window_wait_for("They did different work: B has k 3.");
  test_window_close();
}

static void test_a_recording_is_kept_unasked_and_its_secrets_stay_behind(void) {
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Environment", "TOKEN=hush");
  test_window_fill("Command", "sh -c 'exec \"$RIFFLE_PROGRAM\" match " INPUTS " -q -o found.tsv'");
  test_window_press("Return");
  test_window_await_task("Trace", RUN_FINISHED);
  test_window_press("ctrl+q");
  wait_until(!test_window_is_open());

  test_window_reopen("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Environment", "OTHER=1");
  test_window_switch_to("Match");
  choose_from_menu("Recording 1", "Restore Settings");
  wait_until(gtk_widget_get_mapped(GTK_WIDGET(test_window_get_page("Trace"))));
  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "TOKEN=hush");
  g_assert_null(test_window_find("*hush*"));
  choose_from_menu("Recording 1", "Save Trace…");
  test_window_choose("shared.json");
  test_window_wait_for_toast("Trace saved");
  shell("riffle diagnose shared.json && ! grep -e hush -e found.tsv shared.json");
  test_window_click("Recording 1");
  test_window_wait_for("sh, recorded at ??:??:??");
  test_window_close();
}

static void test_two_windows_share_their_runs(void) {
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  wait_until(!run_store_is_writing(get_store()));
  /* A new process asks the owners of the clipboards what they hold, and GTK 4.8 then leaks on both sides. */
  gdk_clipboard_set_content(gdk_display_get_clipboard(gdk_display_get_default()), NULL);
  gdk_clipboard_set_content(gdk_display_get_primary_clipboard(gdk_display_get_default()), NULL);
  gdk_display_sync(gdk_display_get_default());
  g_autoptr(GSubprocess) other = g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, "sh", "-c",
                                                  "exec \"$RIFFLE_WORKBENCH\" " INPUTS " -k 3 --run", NULL);
  test_window_wait_for("k 3, *");
  g_subprocess_send_signal(other, SIGTERM);
  g_assert_true(g_subprocess_wait(other, NULL, NULL));
  /* A run that is never stopped is kept when its window closes. */
  gtk_widget_activate_action(GTK_WIDGET(test_window_get_page("Match")), "match.run-until-stopped", NULL);
  wait_until(run_get_facts(test_window_get_run())->passes > 1);
  test_window_reopen("");
  static const char *const headings[] = {"Run 1", "Run 2", "Run 3"};
  for (gsize i = 0; i < G_N_ELEMENTS(headings); i++)
    test_window_wait_for(headings[i]);
  test_window_close();
}

static void test_damage_and_a_failing_disk_are_said(void) {
  test_window_open(INPUTS " --run");
  test_window_expect(RUN_FINISHED);
  wait_until(!run_store_is_writing(get_store()));
  shell("cd riffle/runs && echo junk | gzip > $(ls *.gz) && echo '{' > run-0.json && rm lock && mkdir lock");
  test_window_reopen(INPUTS " --repeat 2 --run");
  test_window_wait_for("The latest run will not outlast the window: cannot lock *");
  test_window_wait_for("not kept");
  test_window_wait_for("Its file is damaged");
  test_window_click("Run 1");
  test_window_wait_for("The trace of “Run 1” cannot be read: *");
  choose_from_menu("Run 2", "Save Trace…");
  test_window_choose("rescued.json");
  test_window_wait_for_toast("Trace saved");
  test_window_close();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(5000);
  g_test_add_func("/runs/close-reopen-and-compare", test_close_reopen_and_compare_with_an_earlier_run);
  g_test_add_func("/runs/last-two", test_a_new_window_offers_the_last_two_runs);
  g_test_add_func("/runs/a-recording-is-kept", test_a_recording_is_kept_unasked_and_its_secrets_stay_behind);
  g_test_add_func("/runs/two-windows", test_two_windows_share_their_runs);
  g_test_add_func("/runs/damage-and-a-failing-disk", test_damage_and_a_failing_disk_are_said);
  return harness_run();
}
