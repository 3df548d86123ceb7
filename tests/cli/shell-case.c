#include "shell-case.h"

/* As shell-case.sh's `skip` exits. */
#define EXIT_SKIPPED 77

void shell_cases_init(int *argc, char ***argv) {
  harness_init(argc, argv);
  g_autoptr(Outcome) made = harness_shell(
      "set -e; mkdir -p start/tmp; cd start; riffle generate other.npy --records 10000 --seed 1; "
      "riffle generate gallery.npy --records 10000 --probes probes.npy --probe-count 20; " SEARCH ">right.tsv; "
      "echo earlier | tee out.tsv >trace.json; touch -d yesterday *");
  assert_outcome(made, 0, "");
}

static Outcome *run_in_folder(const char *line) {
  return harness_shell("cd case; . \"$RIFFLE_CASE_SHELL\"; %s", line);
}

static void assert_holds(const char *check) {
  g_autofree char *strict = g_strconcat("set -ex -o pipefail; ", check, NULL);
  g_autoptr(Outcome) outcome = run_in_folder(strict);
  assert_outcome(outcome, 0, "");
}

static void test_shell_case(gconstpointer data) {
  const ShellCase *shell_case = data;
  g_autoptr(Outcome) reset = harness_shell("test ! -e case || chmod -R u+w case; rm -rf case; cp -a start case");
  assert_outcome(reset, 0, "");
  g_autoptr(Outcome) outcome = run_in_folder(shell_case->line);
  if (outcome->status == EXIT_SKIPPED) {
    g_test_skip(g_strchomp(outcome->err));
    return;
  }
  assert_outcome(outcome, shell_case->status, shell_case->message);
  harness_write("case/errors", outcome->err, -1);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(outcome->err), "\n", -1);
  if (shell_case->status != 0 && g_strv_length(lines) > 2)
    g_error("more than two lines: %s", outcome->err);
  assert_holds(shell_case->status == 0 ? "is_tidy; cmp out.tsv right.tsv || is_earlier out.tsv"
                                       : "is_tidy; is_earlier out.tsv");
  if (shell_case->check)
    assert_holds(shell_case->check);
}

void shell_cases_add(const char *suite, const ShellCase *shell_cases, gsize count) {
  for (gsize i = 0; i < count; i++) {
    g_autofree char *path = g_strdup_printf("/%s/%s", suite, shell_cases[i].name);
    g_test_add_data_func(path, &shell_cases[i], test_shell_case);
  }
}
