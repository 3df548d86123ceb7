/* riffle-workbench as a process: its arguments, its outputs and how it ends. */
#include "screen.h"

#include <signal.h>

#define INPUTS "gallery.npy probes.npy --metric hamming"

static gboolean focus_window(const char *state) {
  g_autofree char *found = xdotool("search --onlyvisible --name '^%s .*Riffle' windowfocus --sync", state);
  return found != NULL;
}

/* Returns once the window's title shows `state`. */
static GSubprocess *start_program(const char *program, const char *arguments, const char *state) {
  g_autofree char *line = g_strjoin(" ", "exec", program, arguments, NULL);
  GSubprocess *process = g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, "sh", "-c", line, NULL);
  wait_until(!g_subprocess_get_identifier(process) || focus_window(state));
  return process;
}

static GSubprocess *start(const char *arguments, const char *state) {
  return start_program("\"$RIFFLE_WORKBENCH\"", arguments, state);
}

static void assert_exits(GSubprocess *process, int status) {
  wait_until(!g_subprocess_get_identifier(process));
  g_assert_true(g_subprocess_wait(process, NULL, NULL));
  g_assert_true(g_subprocess_get_if_exited(process));
  g_assert_cmpint(g_subprocess_get_exit_status(process), ==, status);
}

static void quit(GSubprocess *process) {
  g_free(xdotool("key ctrl+q"));
  assert_exits(process, 0);
}

static void test_demo_runs_once_and_writes(void) {
  g_autoptr(GSubprocess) process = start("--demo --run -k 1 -o demo.tsv", "Finished");
  quit(process);
  /* A few of the 64 probes are so noisy that another record is nearer than their own. The header is a line too. */
  g_autoptr(Outcome) outcome = harness_shell(
      "test \"$(cut -f 1,3 demo.tsv | grep -cxFf '%s/riffle/demo-truth.tsv')\" = 60", g_get_user_cache_dir());
  assert_outcome(outcome, 0, "");
}

static void test_closing_the_demo_in_mid_run(void) {
  g_autoptr(GSubprocess) process = start("--demo", "Matching");
  quit(process);
}

/* Until it is whole, the file has no name. */
static gboolean output_is_begun(GSubprocess *process) {
  g_autoptr(Outcome) outcome = harness_shell("ls -l /proc/%s/fd | grep -q /out/", g_subprocess_get_identifier(process));
  return outcome->status == 0;
}

static void test_ending_in_mid_run_damages_no_file(gconstpointer signal_number) {
  g_assert_no_errno(g_mkdir_with_parents("out", 0700));
  harness_write("out/kept.tsv", "earlier", -1);
  g_autoptr(GSubprocess) process = start(INPUTS " -o out/kept.tsv --repeat 1000000 --run", "Matching");
  wait_until(output_is_begun(process));
  if (signal_number) {
    g_subprocess_send_signal(process, GPOINTER_TO_INT(signal_number));
    assert_exits(process, 128 + GPOINTER_TO_INT(signal_number));
  } else {
    quit(process);
  }
  g_autoptr(Outcome) outcome = harness_shell("ls -A out; cat out/kept.tsv");
  g_assert_cmpstr(outcome->out, ==, "kept.tsv\nearlier");
}

static void test_a_signal_saves_the_recording(void) {
  g_autoptr(Outcome) made = harness_shell("echo '\"$RIFFLE_PROGRAM\" match " INPUTS " -q -o found.tsv' > run");
  assert_outcome(made, 0, "");
  /* A recording that is kept among the runs needs no rescue. */
  g_assert_no_errno(g_mkdir_with_parents("riffle", 0700));
  harness_write("riffle/workbench.ini", "[workbench]\nruns-size=0\n", -1);
  g_autoptr(GSubprocess) process =
      start_program("env XDG_STATE_HOME=\"$PWD/state\" \"$RIFFLE_WORKBENCH\"", "absent.json", "Failed");
  g_free(xdotool("key ctrl+shift+t type 'sh run'"));
  g_free(xdotool("key Return"));
  wait_until(focus_window("Finished"));
  g_subprocess_send_signal(process, SIGTERM);
  assert_exits(process, 128 + SIGTERM);
  g_autoptr(Outcome) saved =
      harness_shell("riffle diagnose state/riffle/unsaved-*.trace.json && grep ^recent riffle/workbench.ini");
  assert_outcome(saved, 0, "");
  assert_contains(saved->out, "state/riffle/unsaved-");
}

/* Returns the size of the window that a copy of the program opens, as xdotool prints it. */
static char *dup_geometry_of_copy(void) {
  g_autoptr(Outcome) copied =
      harness_shell("rm -rf riffle; mkdir -p 'a prefix/bin' && cp \"$RIFFLE_WORKBENCH\" 'a prefix/bin/'");
  assert_outcome(copied, 0, "");
  g_autoptr(GSubprocess) process = start_program("'a prefix/bin/riffle-workbench'", INPUTS " --run", "Finished");
  char *geometry = xdotool("getwindowfocus getwindowgeometry");
  quit(process);
  return geometry;
}

static void test_a_lone_copy_runs(void) {
  g_autofree char *geometry = dup_geometry_of_copy();
  assert_contains(geometry, "Geometry");
}

static void test_the_schema_of_the_prefix_is_used(void) {
  g_autoptr(Outcome) outcome = harness_shell(
      "mkdir -p 'a prefix/" SCHEMA_FOLDER "' && cd \"$_\" && cp \"$RIFFLE_SOURCE\"/data/desktop/*.gschema.xml . && "
      "printf '[" APPLICATION_ID "]\\nwidth=1111\\n' >site.gschema.override && glib-compile-schemas --strict .");
  assert_outcome(outcome, 0, "");
  g_autofree char *geometry = dup_geometry_of_copy();
  assert_contains(geometry, "1111x");
}

static void test_without_a_display(void) {
  static const struct {
    const char *arguments;
    int status;
    const char *message;
  } cases[] = {
      {"--help >&2", 0, "--demo"},
      {"--version >&2", 0, RIFFLE_VERSION},
      {"--transfer sideways", 2, "staged"},
      {"--run gallery.npy", 2, "--run needs"},
      {"--demo gallery.npy", 2, "--demo brings"},
      {"--run --open gallery.npy", 2, "--open comes first"},
      {"--demo", 1, "cannot open a display"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Outcome) outcome = harness_shell("env -u DISPLAY \"$RIFFLE_WORKBENCH\" %s", cases[i].arguments);
    assert_outcome(outcome, cases[i].status, cases[i].message);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  screen_start();
  make_inputs(5000);
  g_test_add_func("/program/demo-runs-once-and-writes", test_demo_runs_once_and_writes);
  g_test_add_func("/program/closing-the-demo-in-mid-run", test_closing_the_demo_in_mid_run);
  g_test_add_data_func("/program/closing-damages-no-file", NULL, test_ending_in_mid_run_damages_no_file);
  g_test_add_data_func("/program/interrupt-damages-no-file", GINT_TO_POINTER(SIGINT),
                       test_ending_in_mid_run_damages_no_file);
  g_test_add_func("/program/a-signal-saves-the-recording", test_a_signal_saves_the_recording);
  g_test_add_func("/program/a-lone-copy-runs", test_a_lone_copy_runs);
  g_test_add_func("/program/the-schema-of-the-prefix-is-used", test_the_schema_of_the_prefix_is_used);
  g_test_add_func("/program/without-a-display", test_without_a_display);
  return harness_run();
}
