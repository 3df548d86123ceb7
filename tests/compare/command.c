/* `riffle compare`, on made-up stats and traces. */
#include "../diagnose/made-up-run.h"

#include <signal.h>

/* `times` has the seconds of each pass, with spaces between. */
static void write_stats(const char *path, guint records, const char *times) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_auto(GStrv) passes = g_strsplit(times, " ", -1);
  g_string_printf(text, "{\"format\": 1, \"devices\": [\"Card\"], \"records\": %u, \"passes\": [", records);
  for (GStrv pass = passes; *pass; pass++)
    g_string_append_printf(text, "%s{\"seconds\": %s}", pass == passes ? "" : ", ", *pass);
  g_string_append(text, "]}");
  harness_write(path, text->str, -1);
}

/* Checks the exit code, and that the report holds `part`, wherever its lines were wrapped. */
static void assert_report(const char *arguments, int status, const char *part) {
  g_autoptr(Outcome) outcome = harness_shell("set -o pipefail; riffle compare %s | tr -s ' \n' ' '", arguments);
  assert_contains(outcome->out, part);
  assert_outcome(outcome, status, "");
}

static void assert_refused(const char *arguments, const char *message) {
  g_autoptr(Outcome) outcome = harness_shell("riffle compare %s", arguments);
  assert_outcome(outcome, 2, message);
}

static void test_gate(void) {
  write_stats("a", 100, "1 1.001 0.999");
  write_stats("b", 100, "1.2 1.201 1.199");
  write_stats("noisy", 100, "0.7 1.2 2.1");
  assert_report("a b", 0, "Result Slower: +20.0% in time");
  assert_report("a b --fail-over 10", 3, "Gate failed: slower by more than 10%");
  assert_report("a b --fail-over 25%", 0, "Gate passed");
  assert_report("a b --fail-over 20", 0, "Gate open");
  assert_report("b a --fail-over 0", 0, "Result Faster: -16.7% in time");
  assert_report("a noisy --fail-over 10", 0, "noise, which leaves the answer open");
  assert_report("<(cat a) <(gzip <b) --fail-over 10 --json", 3, "\"gate\": \"failed\", \"change_percent\": 20.0");
}

static void test_single_pass(void) {
  write_stats("a", 100, "1");
  write_stats("b", 100, "1.1");
  assert_report("a b --fail-over 5", 3, "Spread unknown, since each run is a single pass");
  assert_report("a b --fail-over 10 --json", 0, "\"least_percent\": null");
  assert_report("a a --fail-over 0", 0, "The same time");
}

static void test_different_work(void) {
  write_stats("a", 100, "1");
  write_stats("b", 50, "0.5");
  assert_report("a b", 0, "Warning the runs did different work: records 100 -> 50 Before");
}

/* Each turn uploads for 1 ms, and then runs the kernel. */
static MadeUpRun run_loop(guint turns, gint64 kernel_time, Memory memory) {
  MadeUpRun made_up = made_up_start(FALSE);
  trace_set_program(made_up.trace, "app");
  for (guint i = 0; i < turns; i++) {
    made_up_enqueue(&made_up, (Step){.activity = ACTIVITY_WRITE, .memory = memory, .bytes = MIB, .run = 1000});
    made_up_enqueue(&made_up, (Step){.activity = ACTIVITY_KERNEL, .label = "blur\033", .run = kernel_time});
    made_up_finish(&made_up, 0, 0);
  }
  return made_up;
}

static void save_loop(const char *path, guint turns, gint64 kernel_time, Memory memory) {
  g_auto(MadeUpRun) made_up = run_loop(turns, kernel_time, memory);
  made_up_save(&made_up, path);
}

static void test_traces(void) {
  save_loop("a", 20, 3000, MEMORY_ALLOC_HOST);
  save_loop("b", 20, 5000, MEMORY_HEAP);
  g_autoptr(Outcome) zipped = harness_shell("gzip b");
  assert_report("a b.gz --fail-over 40", 3,
                "between +50.0% and +50.0%, with 95% confidence, by the spread between turns");
  assert_report("a b.gz", 0, " blur\\u001b 60 ms 100 ms +40 ms +66.7% 20 ");
  assert_report("a b.gz", 0, " upload, alloc-host 20 ms - -20 ms gone 20 -> 0 20 MiB -> 0 B ");
  assert_report("a b.gz", 0, " pageable-transfer - ");
  assert_report("a b.gz", 0, " Call Before After Change Count wait 80 ms 120 ms +40 ms +50.0% 20 ");
  assert_report("a b.gz --json", 0, "\"kernels\": [ { \"name\": \"blur\\u001b\", \"change_seconds\": 0.04,");
  save_loop("short", 2, 3000, MEMORY_ALLOC_HOST);
  assert_report("a short", 0, "different work: kernel launches 20 -> 2 ");
  assert_report("a short", 0, "Spread unknown");
}

static void save_searches(const char *path, const char *phase, guint count, gint64 time, guint64 bytes) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  for (guint i = 0; i < count; i++) {
    gint64 begin = made_up.now;
    made_up_enqueue(
        &made_up, (Step){.activity = ACTIVITY_KERNEL, .label = "scan", .bytes = bytes, .run = time, .blocking = TRUE});
    made_up_phase(&made_up, phase, begin);
    made_up.now += 100;
  }
  made_up_save(&made_up, path);
}

static void test_searches(void) {
  save_searches("a", "search", 3, 2000, MIB);
  save_searches("b", "search", 6, 1000, MIB);
  save_searches("broken", "unfinished search", 1, 1000, MIB);
  assert_report("a b --fail-over 0", 0, "Faster: -50.0% in time Before a: 2 ms for the typical of 3 passes");
  assert_report("a b", 0, " scan 2 ms 1 ms -1 ms -50.0% 1 ");
  save_searches("larger", "search", 3, 2000, 2 * MIB);
  assert_report("a larger", 0, "different work: scanned in a pass 1 MiB -> 2 MiB");
  assert_report("a broken --fail-over 10", 3, "broken did not finish its search");
}

static void test_failed_runs(void) {
  save_loop("whole", 20, 3000, MEMORY_HEAP);
  g_auto(MadeUpRun) made_up = run_loop(10, 3000, MEMORY_HEAP);
  trace_set_exit_code(made_up.trace, 1);
  made_up_save(&made_up, "exited");
  trace_set_ending(made_up.trace, SIGSEGV, FALSE);
  made_up_save(&made_up, "crashed");
  g_auto(MadeUpRun) failing = run_loop(10, 3000, MEMORY_HEAP);
  made_up_call(&failing, (Step){.activity = ACTIVITY_KERNEL, .status = -54});
  made_up_save(&failing, "failing");
  g_autoptr(Outcome) cut = harness_shell("head -n -2 whole >cut");

  assert_report("whole crashed --fail-over 10", 3, "cannot be compared: crashed died of signal 11");
  assert_report("whole crashed --json", 0, "\"change_percent\": null");
  assert_report("whole exited --fail-over 10", 3, "exited with code 1");
  assert_report("whole failing --fail-over 10", 3, "failing has 1 failed call, against 0");
  assert_report("whole cut --fail-over 10", 3, "cut is cut off");
  assert_report("failing failing --fail-over 10", 0, "with 1 failed call");
  assert_report("exited exited --fail-over 10", 0, "and exit code 1");
  assert_refused("crashed whole --fail-over 10", "needs a whole run to compare with, but crashed died");
}

static void test_bad_input(void) {
  write_stats("stats", 100, "1");
  write_stats("zero", 100, "1 0");
  write_stats("text", 100, "\"1\"");
  save_loop("trace", 5, 1000, MEMORY_HEAP);
  save_searches("own", "search", 1, 1000, MIB);
  harness_write("later", "{\"format\": 2, \"passes\": []}", -1);
  harness_write("empty", "", -1);
  assert_refused("stats", "name two traces");
  assert_refused("stats missing", "missing");
  assert_refused("stats empty", "empty");
  assert_refused("stats trace", "stats holds the stats of 'riffle match', but trace holds a trace");
  assert_refused("own trace", "compare two of one kind");
  assert_refused("stats zero", "zero is not what 'riffle match --stats' writes");
  assert_refused("text stats", "text is not what");
  assert_refused("stats later", "a later Riffle");
  assert_refused("stats <(head -c -3 stats)", "damaged or cut short");
  assert_refused("trace <(cat trace)", "must be a file");
  assert_refused("stats stats --fail-over=-1", "--fail-over: '-1' is not a percentage");
}

static void test_real_files(void) {
  g_autofree char *stored = harness_dup_data("stats-1.json");
  g_autofree char *quoted = g_shell_quote(stored);
  g_autoptr(Outcome) outcome =
      harness_shell("set -e; cp %s old; riffle generate g.npy --records 10000 --probes p.npy --probe-count 8;"
                    "riffle match g.npy p.npy --metric hamming --repeat 3 --stats new --trace t -o r.tsv",
                    quoted);
  assert_outcome(outcome, 0, "");
  assert_report("old new", 0, "probes 20 -> 8");
  assert_report("old old", 0, "old: 3.9 ms, after 57.8 ms of set-up");
  assert_report("t t --fail-over 0", 0, "for the typical of 3 passes");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/compare/gate", test_gate);
  g_test_add_func("/compare/single-pass", test_single_pass);
  g_test_add_func("/compare/different-work", test_different_work);
  g_test_add_func("/compare/traces", test_traces);
  g_test_add_func("/compare/searches", test_searches);
  g_test_add_func("/compare/failed-runs", test_failed_runs);
  g_test_add_func("/compare/bad-input", test_bad_input);
  g_test_add_func("/compare/real-files", test_real_files);
  return harness_run();
}
