/* How a program ended: its signal, and the calls that never returned. */
#include "recording.h"
#include "trace/import/import.h"

#include <signal.h>

static guint count_unreturned(const CapturedRun *run) {
  guint count = 0;
  for (guint i = 0; i < run->records->len; i++)
    count += g_array_index(run->records, TraceRecord, i).unreturned;
  return count;
}

static void test_a_hang_shows_what_it_waited_for(void) {
  g_autoptr(CapturedRun) run = record("subject hang 14");
  g_assert_cmpint(run->facts.signal, ==, SIGALRM);
  g_assert_false(run->facts.was_stopped);
  g_assert_cmpuint(count_unreturned(run), ==, 2);
  const TraceRecord *held = find_call(run, "clEnqueueWriteBuffer", 7);
  const TraceRecord *finish = find_call(run, "clFinish", 0);
  g_assert_true(finish->unreturned && finish->blocking);
  g_assert_cmpuint(finish->queue, ==, held->queue);
  g_assert_cmpint(finish->begin, >=, held->end);
  g_assert_cmpint(finish->end, ==, run->facts.end);
  g_assert_cmpstr(stack_get_site(side_tables_get_stack(run->tables, finish->stack))->module, ==, "capture-subject");
  const TraceRecord *wait = find_call(run, "clWaitForEvents", 0);
  g_assert_true(wait->unreturned);
  g_assert_cmpuint(wait->waits[0], ==, held->id);
  g_assert_cmpuint(wait->thread, !=, finish->thread);
}

static void test_a_child_that_dies_inside_a_call(void) {
  g_autoptr(CapturedRun) run = record("sh -c '\"$0\" crash-in-callback; \"$0\" unknown-svm' subject");
  g_assert_cmpint(run->facts.signal, ==, 0);
  g_assert_cmpuint(count_unreturned(run), ==, 1);
  g_assert_true(find_call(run, "clBuildProgram", 0)->unreturned);
  g_assert_false(find_call(run, "clFlush", 0)->unreturned);
}

static void test_a_process_that_runs_on_may_yet_return(void) {
  g_autoptr(CapturedRun) run =
      record("sh -c '\"$0\" hang >said & echo $!; until grep -qs stuck said; do sleep 0.02; done' subject");
  g_assert_no_errno(kill((pid_t)g_ascii_strtoll(run->output->str, NULL, 10), SIGKILL));
  g_assert_true(run->facts.was_stopped);
  g_assert_cmpuint(count_unreturned(run), ==, 0);
}

static void test_polls_outlast_a_signal(void) {
  g_autoptr(CapturedRun) run = record("subject killed-polling");
  g_assert_cmpint(run->facts.signal, ==, SIGKILL);
  g_assert_cmpuint(count_records(run, RECORD_CALL, "clGetEventInfo"), ==, 1);
  const TraceRecord *polls = find_call(run, "clGetEventInfo", 0);
  g_assert_false(polls->unreturned);
  g_assert_cmpuint(polls->waits[0], ==, find_call(run, "clEnqueueWriteBuffer", 7)->id);
  g_assert_cmpint(polls->end - polls->begin, >=, 2000000);
  g_assert_cmpint(run->facts.end - polls->end, >=, 2000000);
}

static void test_the_layer_cancels_no_thread(void) {
  g_autoptr(CapturedRun) run = record_cleanly("subject cancelled");
  g_assert_cmpuint(count_unreturned(run), ==, 0);
}

static void test_an_exit_from_a_signal_handler(void) {
  g_autoptr(CapturedRun) run = record("subject exit-in-handler");
  g_assert_cmpint(run->facts.exit_code, ==, 0);
  g_assert_cmpint(run->facts.signal, ==, 0);
  g_assert_cmpuint(count_records(run, RECORD_CALL, "clFlush"), ==, 1);
}

static void add_unreturned(const TraceRecord *event, gpointer count) {
  *(guint *)count += event->unreturned;
}

static void test_a_signal_to_the_launcher_is_a_stop(void) {
  g_autoptr(Outcome) outcome = harness_shell("riffle trace -o stopped.json -- \"$RIFFLE_SUBJECT\" hang >heard & "
                                             "until grep -qs stuck heard; do sleep 0.02; done; kill $!; wait $!");
  assert_outcome(outcome, 128 + SIGTERM, "");
  TraceFacts facts;
  guint unreturned = 0;
  g_autoptr(SideTables) tables = side_tables_new();
  g_assert_true(trace_import("stopped.json", add_unreturned, &unreturned, &facts, tables, NULL, NULL, NULL));
  g_assert_true(facts.was_stopped && facts.has_details);
  g_assert_cmpint(facts.signal, ==, SIGTERM);
  g_assert_cmpuint(unreturned, ==, 2);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/endings/a-hang-shows-what-it-waited-for", test_a_hang_shows_what_it_waited_for);
  g_test_add_func("/endings/a-child-that-dies-inside-a-call", test_a_child_that_dies_inside_a_call);
  g_test_add_func("/endings/a-process-that-runs-on-may-yet-return", test_a_process_that_runs_on_may_yet_return);
  g_test_add_func("/endings/a-signal-to-the-launcher-is-a-stop", test_a_signal_to_the_launcher_is_a_stop);
  g_test_add_func("/endings/the-layer-cancels-no-thread", test_the_layer_cancels_no_thread);
  g_test_add_func("/endings/an-exit-from-a-signal-handler", test_an_exit_from_a_signal_handler);
  g_test_add_func("/endings/polls-outlast-a-signal", test_polls_outlast_a_signal);
  return harness_run();
}
