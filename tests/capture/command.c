/* `riffle trace`, as a user meets it. */
#include "harness.h"
#include "perfetto.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define SUBJECT "\"$RIFFLE_SUBJECT\""
#define UNTIL(condition) "until " condition "; do ((SECONDS < 120)) || exit; sleep 0.05; done; "

static void test_exit_codes(void) {
  const struct {
    const char *arguments;
    int status;
    const char *message;
  } cases[] = {
      {"-o t.json -- " SUBJECT " many 2", 0, "and 2 commands in 1 process"},
      {"-o t.json sh -c 'exit 7'", 7, "nothing was recorded"},
      {"-o t.json -- sh -c 'kill -SEGV $$'", 128 + SIGSEGV, ""},
      {"-o t.json -- no-such-program", 127, "cannot find the program no-such-program"},
      {"-o t.json -- /", 126, "Permission denied"},
      {"-o t.json", 125, "name the program"},
      {"-- true", 125, "name a file for the trace"},
      {"-o - -- true", 125, "standard output is the program's"},
      {"--wrong -o t.json -- true", 125, "--wrong"},
      {"-o absent/t.json -- touch ran", 125, "cannot write absent/t.json"},
      {"-o /dev/full -- " SUBJECT " many 2", 125, "No space left"},
      {"-o t.json -- cat t.json", 125, "would overwrite"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = harness_shell("riffle trace %s", cases[i].arguments);
    assert_outcome(outcome, cases[i].status, cases[i].message);
  }
  g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void test_a_failed_start_changes_no_file(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("mkdir scratch; export TMPDIR=scratch; echo earlier >old.json; "
                    "riffle trace -o old.json nothing; riffle trace -o new.json nothing; "
                    "riffle trace -o t.json " SUBJECT " many 1; cat old.json; ls new* scratch/*");
  g_assert_cmpstr(outcome->out, ==, "earlier\n");
}

static void test_the_program_keeps_its_files_and_arguments(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("echo in | riffle trace -o t.json -- sh -c 'cat; echo \"$@\" >&5' - --help -- -o $'\\xff a' 5>&1");
  g_assert_cmpstr(outcome->out, ==, "in\n--help -- -o \xff a\n");
  assert_fit_for_perfetto("t.json");
}

/* People share traces. The secret is an argument, a variable, a folder and the name that the process gives itself. */
static void test_a_trace_holds_no_secret(void) {
  g_autoptr(Outcome) outcome = harness_shell(
      "set -e; mkdir hunter2; cd hunter2; ln -s \"$(command -v bash)\" 'my shell'; "
      "KEY=hunter2 riffle trace -o layer.json -- \"$PWD/my shell\" -c 'exec -a \"app -p $0\" " SUBJECT
      " many 2' hunter2; "
      "riffle generate hunter2.npy --records 100 >/dev/null; "
      "KEY=hunter2 riffle match \"$PWD/hunter2.npy\" --self --metric hamming -o hunter2.tsv --trace engine.json; "
      "riffle diagnose layer.json | grep ^Program; ! grep hunter2 layer.json engine.json");
  assert_outcome(outcome, 0, "and 2 commands");
  g_assert_cmpstr(outcome->out, ==, "Program  my shell\n");
}

static void test_the_program_keeps_its_signal_settings(void) {
  g_autoptr(Outcome) bare = harness_shell("nohup grep -E 'Sig(Ign|Blk)' /proc/self/status");
  g_autoptr(Outcome) traced = harness_shell("nohup riffle trace -o t.json -- grep -E 'Sig(Ign|Blk)' /proc/self/status");
  assert_contains(bare->out, "SigIgn");
  g_assert_cmpstr(traced->out, ==, bare->out);
}

static void test_signals_are_passed_on(void) {
  const char *const names[] = {"TERM", "INT", "HUP", "USR1"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(Outcome) outcome =
        harness_shell("rm -f ready; riffle trace -o t.json -- sh -c 'trap \"exit 9\" %s; sleep 0.1; touch ready; "
                      "while :; do sleep 0.05; done' & " //
                      UNTIL("test -e ready") "kill -%s $!; wait $!",
                      names[i], names[i]);
    assert_outcome(outcome, 9, "");
    assert_fit_for_perfetto("t.json");
  }
}

static void test_a_killed_launcher_leaves_a_readable_trace(void) {
  g_autoptr(Outcome) outcome = harness_shell(
      "set -m; TMPDIR=. riffle trace -o cut.json -- " SUBJECT " killed 600000 & " //
      UNTIL("[[ $(grep -cs '\"ph\":\"f\"' cut.json) == 10 ]]") "kill -KILL -$!; wait $!; echo ] >>cut.json");
  assert_outcome(outcome, 0, "");
  assert_fit_for_perfetto("cut.json");
}

static void test_commands_behind_blocked_ones_are_kept(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle trace -o behind.json -- " SUBJECT " behind-blocked 6000 & trap \"kill $!\" EXIT; " //
                    UNTIL("[[ $(grep -cs '\"cat\":\"command\"' behind.json) == 10 ]]") "trap - EXIT; kill $!; wait $!");
  assert_outcome(outcome, 128 + SIGTERM, "and 10 commands");
}

static void test_a_log_keeps_what_it_holds(void) {
  const char *const places[] = {"log >>log", "/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/5 5>>log"};
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autoptr(Outcome) outcome = harness_shell("set -e; echo earlier >log; riffle trace --quiet -o %s -- " SUBJECT
                                               " many 2; head -n 1 log; tail -n +2 log >t.json",
                                               places[i]);
    assert_outcome(outcome, 0, "");
    g_assert_cmpstr(outcome->out, ==, "earlier\n");
    assert_fit_for_perfetto("t.json");
  }
  /* Without O_APPEND, the trace must still go on from where the shell stands. */
  g_autoptr(Outcome) outcome = harness_shell(
      "{ echo before; riffle trace --quiet -o /dev/stdout true; echo after; } >log; sed -n '1,2p; $p' log");
  g_assert_cmpstr(outcome->out, ==, "before\n[\nafter\n");
}

static void assert_folders_after_a_run(const char *count) {
  g_autoptr(Outcome) outcome = harness_shell("TMPDIR=left riffle trace -o t.json true; ls left | wc -l");
  g_assert_cmpstr(outcome->out, ==, count);
}

/* The folder stays while the program lives, and one of the user's own stays for good. */
static void test_a_later_run_removes_an_abandoned_folder(void) {
  g_assert_no_errno(prctl(PR_SET_CHILD_SUBREAPER, 1));
  g_autoptr(Outcome) killed =
      harness_shell("mkdir -p left/riffle-trace-theirs; TMPDIR=left riffle trace -o t.json sleep 600 &>/dev/null & " //
                    UNTIL("readlink left/*/program-on-*") "kill -KILL $!; wait $!");
  pid_t program = (pid_t)g_ascii_strtoll(killed->out, NULL, 10);
  g_assert_cmpint(program, >, 1);
  assert_folders_after_a_run("2\n");
  g_assert_no_errno(kill(program, SIGKILL));
  g_assert_cmpint(waitpid(program, NULL, 0), ==, program);
  g_assert_no_errno(prctl(PR_SET_CHILD_SUBREAPER, 0));
  assert_folders_after_a_run("1\n");
}

static void test_the_layer_is_found_beside_the_program(void) {
  g_autoptr(Outcome) without = harness_shell("mkdir -p 'my prefix'/{bin,lib}; cp \"$RIFFLE_PROGRAM\" 'my prefix/bin'; "
                                             "'my prefix/bin/riffle' trace -o t.json true");
  assert_outcome(without, 125, "cannot find libriffle-capture.so");
  g_autoptr(Outcome) with = harness_shell("cp \"$RIFFLE_LAYER\" 'my prefix/lib'; "
                                          "'my prefix/bin/riffle' trace -o t.json " SUBJECT " many 2");
  assert_outcome(with, 0, "and 2 commands");
}

static void test_a_trace_inside_a_trace(void) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle trace -o outer.json riffle trace -o inner.json " SUBJECT " many 2");
  assert_outcome(outcome, 0, "and 2 commands");
}

/* Both producers see the same run. */
static void test_a_match_is_unchanged(void) {
  g_autoptr(Outcome) outcome = harness_shell(
      "set -e; riffle generate g.npy --records 50000 --probes p.npy --probe-count 3 >/dev/null; "
      "export OPENCL_LAYERS=$RIFFLE_SIMCARD; match='riffle match g.npy p.npy --metric hamming --chunk 256K --transfer "
      "map'; "
      "$match >bare.tsv; riffle trace -o layer.json -- $match --trace engine.json >traced.tsv; cmp bare.tsv "
      "traced.tsv; "
      "calls() { grep -E '\"clEnqueue.*\"cat\":\"call\"' $1 | grep -o '\"clEnqueue[A-Za-z]*\"' | sort; }; "
      "calls layer.json >layer.txt; calls engine.json | comm -13 layer.txt -");
  assert_outcome(outcome, 0, "recorded");
  g_assert_cmpstr(outcome->out, ==, "");
  g_assert_null(strstr(outcome->err, "simcard:"));
  assert_fit_for_perfetto("layer.json");
  assert_fit_for_perfetto("engine.json");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/trace-command/exit-codes", test_exit_codes);
  g_test_add_func("/trace-command/a-failed-start-changes-no-file", test_a_failed_start_changes_no_file);
  g_test_add_func("/trace-command/files-and-arguments", test_the_program_keeps_its_files_and_arguments);
  g_test_add_func("/trace-command/no-secret", test_a_trace_holds_no_secret);
  g_test_add_func("/trace-command/signal-settings", test_the_program_keeps_its_signal_settings);
  g_test_add_func("/trace-command/signals-are-passed-on", test_signals_are_passed_on);
  g_test_add_func("/trace-command/a-killed-launcher", test_a_killed_launcher_leaves_a_readable_trace);
  g_test_add_func("/trace-command/behind-blocked-commands", test_commands_behind_blocked_ones_are_kept);
  g_test_add_func("/trace-command/a-log-keeps-what-it-holds", test_a_log_keeps_what_it_holds);
  g_test_add_func("/trace-command/an-abandoned-folder", test_a_later_run_removes_an_abandoned_folder);
  g_test_add_func("/trace-command/the-layer-is-found-beside-the-program", test_the_layer_is_found_beside_the_program);
  g_test_add_func("/trace-command/a-trace-inside-a-trace", test_a_trace_inside_a_trace);
  g_test_add_func("/trace-command/a-match-is-unchanged", test_a_match_is_unchanged);
  return harness_run();
}
