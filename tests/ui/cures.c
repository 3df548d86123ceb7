/* Try Fix on the Trace page, which runs a traced program again under the cures. */
#include "test-window.h"

#include "record/cure-trial.h"
#include "support/units.h"
#include "trace-view/trace-view.h"

#include <signal.h>

#define QUESTION "Run the Program Again?"
/* Building one source over and over takes nearly all of this program's run. */
#define REBUILDER "\"$RIFFLE_FAULT_PROGRAM\" repeated-build faulty 64 2 1"

/* The script notes each of its runs in a file, as a side effect that a test can count. */
static void write_program(const char *lines) {
  g_autofree char *script = g_strconcat("echo >> runs\n", lines, "\n", NULL);
  harness_write("program", script, -1);
  harness_write("runs", "", -1);
}

static gsize count_runs(void) {
  g_autofree char *runs = harness_dup_contents("runs");
  return strlen(runs);
}

static Page *get_page(void) {
  return test_window_get_page("Trace");
}

/* It uses the keyboard, since a notice or an earlier result may have pushed the button out of the pointer's reach. */
static void press_try_fix(void) {
  gtk_widget_grab_focus(gtk_widget_get_parent(test_window_wait_for("Try Fix")));
  test_window_press("Return");
  wait_until(test_window_find_question());
  test_window_give_focus(GTK_WINDOW(test_window_find_question()));
}

static void open_stored_trace(void) {
  test_window_open("stored.json");
  test_window_wait_for("Try Fix");
}

/* Answers the question with a command, and with one timed run each way. */
static void try_command(const char *command) {
  g_autoptr(Task) earlier = task_ref(page_get_task(get_page()));
  press_try_fix();
  test_window_fill("Command", command);
  test_window_fill("Timed Runs Each Way", "1");
  test_window_answer(QUESTION, "Run");
  wait_until(page_get_task(get_page()) != earlier);
}

static void assert_time_shows(const char *name, double seconds) {
  g_autofree char *text = g_strjoin(" ", name, duration_text(seconds).text, NULL);
  test_window_wait_for(text);
}

static void assert_both_timelines_show(const Trace *before, const Trace *cured) {
  test_window_wait_for("Change");
  g_autoptr(GPtrArray) timelines = test_window_list_shown(timeline_view_get_type());
  g_assert_cmpuint(timelines->len, ==, 2);
  g_assert_true(trace_model_get_trace(timeline_view_get_model(timelines->pdata[0])) == before);
  g_assert_true(trace_model_get_trace(timeline_view_get_model(timelines->pdata[1])) == cured);
}

static void test_a_recorded_program_is_cured_and_checked(void) {
  write_program("test \"$WORD\" = 'a b' && " REBUILDER);
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Environment", "WORD='a b'");
  test_window_fill("Command", "sh program");
  test_window_press("Return");
  g_autoptr(Trace) before = trace_ref(((Tracing *)test_window_await_task("Trace", RUN_FINISHED))->trace);
  test_window_wait_for("Cure: builds covers *");
  /* What runs again is what was recorded, whatever the sidebar says by now. */
  test_window_fill("Command", "false");

  press_try_fix();
  test_window_wait_for("*repeats the program’s side effects*");
  test_window_wait_for("The program will run 7 times*");
  test_window_press("Return");
  wait_until(!test_window_find_question());
  g_assert_null(task_as_cure_trial(page_get_task(get_page())));

  press_try_fix();
  test_window_answer(QUESTION, "Run");
  wait_until(task_as_cure_trial(page_get_task(get_page())));
  const CureTrial *trial = test_window_await_task("Trace", RUN_FINISHED);
  g_assert_cmpuint(count_runs(), ==, 1 + 7);
  CheckGain gain = check_report_get_gain(&trial->check);
  double predicted = cure_trial_get_result(trial).predicted_seconds;
  g_assert_cmpfloat(predicted, >=, 0);
  g_assert_cmpfloat(predicted, <, gain.plain_seconds);
  assert_time_shows("Before", gain.plain_seconds);
  assert_time_shows("Predicted", predicted);
  assert_time_shows("Measured", gain.cured_seconds);
  test_window_wait_for("With the cures, the program is * times as fast (*");
  test_window_wait_for("*were the same*");
  test_window_wait_for("stage: *\nbuilds: saved ? build*");
  assert_both_timelines_show(before, trial->tracing.trace);
  g_autofree char *command = test_window_dup_command();
  g_assert_cmpstr(command, ==, "env 'WORD=a b' riffle cure -- sh program");

  test_window_click("Save Cured Trace…");
  test_window_choose("cured.json");
  test_window_wait_for_toast("Trace saved");
  g_autoptr(Outcome) saved = harness_shell("riffle diagnose cured.json");
  assert_outcome(saved, 0, "");

  test_window_click("Both Timelines");
  test_window_wait_for("repeated-build");
  assert_time_shows("Measured", gain.cured_seconds);
  FixTrial result = cure_trial_get_result(trial);
  TraceView *view = RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
  g_autofree char *markdown = findings_dup_markdown(trace_view_get_diagnosis(view), &result);
  assert_contains(markdown, "**Cure:** builds covers");
  assert_contains(markdown, "were the same");
  assert_contains(markdown, "- builds: saved");
  /* Saving the cured trace has not saved the first. */
  test_window_press("ctrl+q");
  test_window_answer("Save the Recording?", "Cancel");
  test_window_close();
}

static void test_a_stored_trace_asks_for_its_command(void) {
  write_program(REBUILDER);
  g_autoptr(Outcome) cut = harness_shell("head -c -20 stored.json > cut.json");
  assert_outcome(cut, 0, "");
  test_window_open("cut.json");
  press_try_fix();
  AdwMessageDialog *question = test_window_find_question();
  test_window_wait_for("This trace is of “fault-program”. *holds no command*");
  g_assert_false(adw_message_dialog_get_response_enabled(question, "run"));
  test_window_fill("Command", "sh program | wc");
  test_window_wait_for("Command: | needs a shell*");
  test_window_press("Return");
  g_assert_true(test_window_find_question() == question);
  test_window_fill("Timed Runs Each Way", "1");
  test_window_fill("Command", "sh program");
  test_window_wait_for("The program will run 3 times*");
  test_window_press("Return");
  test_window_wait_for("*were the same*");
  g_assert_cmpuint(count_runs(), ==, 3);
  /* A trace that is cut off does not say what the whole program loses. */
  test_window_wait_for("Predicted unknown");

  test_window_drop("Finished", "stored.json");
  test_window_wait_for("Try Fix");
  g_assert_null(test_window_find("Measured *"));
  g_assert_null(test_window_find("Both Timelines"));
  test_window_close();
}

static void test_results_that_differ_are_told_apart(void) {
  open_stored_trace();
  write_program(REBUILDER "; test -z \"$RIFFLE_CURES\"");
  try_command("sh program");
  test_window_wait_for("Do not use the cures on this program");
  test_window_wait_for("The results changed under the cures. *exit code*");
  test_window_click("Both Timelines");

  write_program(REBUILDER "; test $(wc -l < runs) -lt 3");
  try_command("sh program");
  test_window_wait_for("The program varies by itself*");
  g_assert_cmpuint(count_runs(), ==, 4);
  test_window_close();
}

static void test_failures_say_why_and_waste_no_runs(void) {
  static const struct {
    const char *command, *lines, *message;
    gsize runs;
  } cases[] = {
      {"./absent", "", "cannot find the program ./absent*", 0},
      {"sh program", "exit 4", "The program failed with exit code 4 before it used OpenCL*", 1},
      {"sh program", "true", "The program made no OpenCL call*", 1},
      {"sh program", "\"$RIFFLE_FAULT_PROGRAM\" repeated-build cured 64 1 1", "No cure acted*\nbuilds: found no*", 1},
      {"sh program", "\"$RIFFLE_FAULT_PROGRAM\" repeated-build cured 64 1 1; exit 5",
       "The program failed with exit code 5, with and without the cures*", 3},
  };
  open_stored_trace();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    write_program(cases[i].lines);
    try_command(cases[i].command);
    test_window_await_task("Trace", RUN_FAILED);
    test_window_wait_for(cases[i].message);
    g_assert_cmpuint(count_runs(), ==, cases[i].runs);
    /* The program's output stays in front, since it may say why. */
    trace_view_show_pane(RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type())), "findings");
    g_assert_null(test_window_find("Measured *"));
  }
  /* A signal may end the window while the question stands. */
  press_try_fix();
  test_window_close();
  g_assert_null(test_window_find_question());
}

/* Returns the id of the program, once it has come to the run in which it waits for ever. */
static pid_t try_until_it_waits(guint run) {
  g_autofree char *lines = g_strdup_printf(
      "if [ $(wc -l < runs) = %u ]; then echo $$ > pid.new; mv pid.new pid%u; exec sleep 1000; fi; " REBUILDER, run,
      run);
  g_autofree char *name = g_strdup_printf("pid%u", run);
  write_program(lines);
  try_command("sh program");
  wait_until(g_file_test(name, G_FILE_TEST_EXISTS));
  g_autofree char *pid = harness_dup_contents(name);
  return (pid_t)g_ascii_strtoll(pid, NULL, 10);
}

static void test_cancelling_and_closing_end_the_program(void) {
  open_stored_trace();
  pid_t program = try_until_it_waits(1);
  test_window_wait_for("Recording with the cures · run 1 of 3");
  g_assert_null(test_window_find("Try Fix"));
  test_window_drop("Trying the Cures", "stored.json");
  test_window_wait_for_toast("Cancel Try Fix before you open a trace");
  test_window_click("Cancel");
  test_window_await_task("Trace", RUN_CANCELLED);
  g_assert_cmpint(kill(program, 0), ==, -1);
  g_assert_cmpuint(count_runs(), ==, 1);

  program = try_until_it_waits(2);
  test_window_press("ctrl+q");
  test_window_answer("End the Program?", "Cancel");
  g_assert_no_errno(kill(program, 0));
  test_window_press("ctrl+q");
  test_window_answer("End the Program?", "End It");
  wait_until(!test_window_is_open());
  test_window_close();
  g_assert_cmpint(kill(program, 0), ==, -1);
  g_assert_cmpuint(count_runs(), ==, 2);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  test_window_keep_no_runs();
  g_autoptr(Outcome) stored = harness_shell("riffle trace -o stored.json -- " REBUILDER);
  assert_outcome(stored, 0, "");
  g_test_add_func("/cures/a-recorded-program-is-cured", test_a_recorded_program_is_cured_and_checked);
  g_test_add_func("/cures/a-stored-trace-asks-for-its-command", test_a_stored_trace_asks_for_its_command);
  g_test_add_func("/cures/results-that-differ", test_results_that_differ_are_told_apart);
  g_test_add_func("/cures/failures-say-why", test_failures_say_why_and_waste_no_runs);
  g_test_add_func("/cures/cancelling-and-closing", test_cancelling_and_closing_end_the_program);
  return harness_run();
}
