/* The Trace page: recording another program, and stored traces. */
#include "test-window.h"

#include "record/loading.h"
#include "record/tracing.h"
#include "trace-view/trace-view.h"

#include <signal.h>

#define MATCH "match ../gallery.npy ../probes.npy --metric hamming --transfer staged --chunk 32K -o found.tsv"

static gboolean output_holds(const char *part) {
  wait_until(test_window_find_type(GTK_TYPE_TEXT_VIEW));
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(test_window_find_type(GTK_TYPE_TEXT_VIEW)));
  g_autofree char *text = NULL;
  g_object_get(buffer, "text", &text, NULL);
  return strstr(text, part) != NULL;
}

static TraceView *get_view(void) {
  wait_until(test_window_find_type(trace_view_get_type()));
  return RIFFLE_TRACE_VIEW(test_window_find_type(trace_view_get_type()));
}

static const Diagnosis *await_diagnosis(void) {
  wait_until(trace_view_get_diagnosis(get_view()));
  return trace_view_get_diagnosis(get_view());
}

static gboolean timeline_has_events(void) {
  const Timeline *timeline = timeline_view_get_timeline(trace_view_get_timeline(get_view()));
  return timeline && timeline_get_end(timeline) > 0;
}

static void record(const char *command) {
  test_window_fill("Command", command);
  test_window_press("Return");
}

static void test_record_save_and_reopen(void) {
  g_assert_no_errno(g_mkdir_with_parents("its folder", 0700));
  harness_write("its folder/run",
                "echo \"$GREETING from ${PWD##*/}\"; \"$RIFFLE_PROGRAM\" " MATCH "\n"
                "until [ -e go ]; do sleep 0.05; done; echo 'last words' >&2; exit 3\n",
                -1);
  test_window_open("");
  test_window_switch_to("Trace");
  test_window_fill("Folder", "its folder");
  test_window_fill("Environment", "GREETING='<b>hello</b> $HOME'");
  test_window_click_widget(test_window_find_type(GTK_TYPE_SWITCH));
  wait_until(gtk_switch_get_active(GTK_SWITCH(test_window_find_type(GTK_TYPE_SWITCH))));
  record("sh run");
  wait_until(output_holds("<b>hello</b> $HOME from its folder"));
  wait_until(timeline_has_events());
  g_assert_nonnull(test_window_find("Recording"));
  harness_write("its folder/go", "", -1);
  const Tracing *tracing = test_window_await_task("Trace", RUN_FINISHED);
  g_assert_true(output_holds("last words"));
  g_assert_nonnull(test_window_find("Exit code 3 *"));
  guint64 commands = await_diagnosis()->commands;
  g_assert_cmpuint(commands, >, 0);
  g_assert_cmpuint(commands, <=, tracing->report.commands);

  g_autofree char *command = test_window_dup_command();
  assert_contains(command, "riffle trace --contents -o");
  g_autoptr(Outcome) again = harness_shell("PATH=\"$(dirname \"$RIFFLE_PROGRAM\"):$PATH\"; %s", command);
  assert_outcome(again, 3, "last words");
  assert_contains(again->out, "<b>hello</b> $HOME from its folder");

  test_window_click("Save…");
  test_window_choose("saved.json.gz");
  test_window_wait_for_toast("Trace saved");
  test_window_close();
  g_autoptr(Outcome) unpacked = harness_shell("gzip -t saved.json.gz");
  assert_outcome(unpacked, 0, "");

  test_window_open("");
  test_window_switch_to("Trace");
  g_assert_true(gtk_switch_get_active(GTK_SWITCH(test_window_find_type(GTK_TYPE_SWITCH))));
  test_window_press("ctrl+t");
  test_window_choose("saved.json.gz");
  test_window_await_task("Trace", RUN_FINISHED);
  g_assert_nonnull(test_window_find("* records · sh"));
  g_assert_null(test_window_find("Output"));
  g_assert_cmpuint(await_diagnosis()->commands, ==, commands);
  g_assert_true(await_diagnosis()->facts.has_contents);
  test_window_close();
}

static void test_what_cannot_run_says_why(void) {
  static const char *const cases[][2] = {
      {"./absent", "*absent*"},
      {"sh -c 'open", "Command: *quote*"},
      {"ls | wc", "Command: | needs a shell*"},
      {"A=1 ls", "Command: put A=1 under Environment"},
      {"true", "Exit code 0 · 0 calls*"},
  };
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Folder", "~");
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    wait_until(!page_is_busy(test_window_get_page("Trace")));
    record(cases[i][0]);
    test_window_wait_for(cases[i][1]);
  }
  test_window_await_task("Trace", RUN_FINISHED);
  test_window_close();
}

static void test_closing_ends_a_program_that_floods_its_output(void) {
  test_window_open("");
  test_window_press("ctrl+shift+t");
  test_window_fill("Folder", ".");
  record("sh -c 'echo $$ > pid; exec yes flood'");
  wait_until(output_holds("[…]"));
  test_window_drop("Recording", "saved.json");
  test_window_wait_for("Stop recording before*");
  test_window_close();
  g_autofree char *pid = harness_dup_contents("pid");
  g_assert_cmpint(kill((pid_t)g_ascii_strtoll(pid, NULL, 10), 0), ==, -1);
}

static void test_a_runs_trace_is_saved_named_and_dropped(void) {
  test_window_open("gallery.npy probes.npy --metric hamming --trace written.json --run");
  test_window_await_task("Match", RUN_FINISHED);
  test_window_press("ctrl+s");
  test_window_choose("own.json");
  test_window_wait_for_toast("Trace saved");
  test_window_close();

  test_window_open("own.json --run");
  test_window_await_task("Trace", RUN_FINISHED);
  g_assert_true(await_diagnosis()->is_own);
  harness_write("other.json", "{\"format\": 1}", -1);
  test_window_drop("own.json", "other.json");
  test_window_await_task("Trace", RUN_FAILED);
  test_window_wait_for("*other.json*");
  g_assert_nonnull(test_window_find("own.json"));

  test_window_drop("own.json", "own.json written.json");
  test_window_wait_for("A and B take the same time");
  test_window_close();
}

static void test_json_is_told_from_a_trace_by_its_contents(void) {
  harness_write("hashes.json", "{\"cat.jpg\": \"c2924c5532bddfc8\", \"dog.jpg\": \"c2924c5532bddfc9\"}", -1);
  test_window_open("hashes.json hashes.json --trace events.json --run");
  test_window_await_task("Match", RUN_FINISHED);
  test_window_drop("Finished", "events.json");
  test_window_await_task("Trace", RUN_FINISHED);
  test_window_close();
}

static void test_an_example_opens_beside_its_cure(void) {
  test_window_open("");
  test_window_click("Open");
  test_window_click("Examples");
  test_window_wait_for("Recorded on *");
  test_window_click("One Buffer: Slow");
  test_window_wait_for("One Buffer, slow, on *");
  await_diagnosis();
  g_assert_null(test_window_find("Try Fix"));
  test_window_click("Slow Beside Cured");
  test_window_wait_for("One Buffer, cured, on *");
  test_window_wait_for("Change");
  test_window_close();
}

static void test_each_example_shows_its_fault_and_then_none(void) {
  static const char *const faults[][2] = {{"heap", "pageable-transfer"},
                                          {"turns", "no-overlap"},
                                          {"chunks", "small-transfers"},
                                          {"program", "pageable-transfer"}};
  for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
    Loading *loading = loading_new_example(faults[i][0]);
    g_autoptr(Task) task = &loading->task;
    task_execute(task, NULL);
    g_assert_no_error(task->error);
    Recording *slow = loading->recordings->pdata[0], *cured = loading->recordings->pdata[1];
    recording_study(slow);
    recording_study(cured);
    wait_until(slow->diagnosis && cured->diagnosis);
    g_assert_cmpuint(slow->diagnosis->findings->len, >, 0);
    g_assert_cmpstr(diagnosis_get_finding(slow->diagnosis, 0)->rule, ==, faults[i][1]);
    g_assert_cmpuint(cured->diagnosis->findings->len, ==, 0);
    g_assert_cmpint(span_length(cured->lead), <, span_length(slow->lead));
    assert_contains(slow->title, slow->diagnosis->devices);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  test_window_start();
  make_inputs(5000);
  g_test_add_func("/traces/record-save-and-reopen", test_record_save_and_reopen);
  g_test_add_func("/traces/what-cannot-run-says-why", test_what_cannot_run_says_why);
  g_test_add_func("/traces/closing-ends-the-program", test_closing_ends_a_program_that_floods_its_output);
  g_test_add_func("/traces/saved-named-and-dropped", test_a_runs_trace_is_saved_named_and_dropped);
  g_test_add_func("/traces/an-example-opens-beside-its-cure", test_an_example_opens_beside_its_cure);
  g_test_add_func("/traces/json-is-told-from-a-trace-by-its-contents", test_json_is_told_from_a_trace_by_its_contents);
  g_test_add_func("/traces/each-example-shows-its-fault", test_each_example_shows_its_fault_and_then_none);
  return harness_run();
}
