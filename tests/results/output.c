#include "io/output.h"

#include "gallery/files.h"

#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

static Output *open_with_text(const char *path) {
  g_autoptr(GError) error = NULL;
  Output *output = output_open(path, &error);
  g_assert_no_error(error);
  fputs("new", output_get_stream(output));
  return output;
}

static void assert_prints_only(const char *command, const char *expected) {
  g_autoptr(Outcome) outcome = harness_shell("%s", command);
  assert_outcome(outcome, 0, "");
  g_assert_cmpstr(outcome->out, ==, expected);
}

static void test_whole_or_not_at_all(void) {
  assert_prints_only("mkdir d; printf old > d/file; chmod 640 d/file; ln -s file d/link", "");
  Output *dropped = open_with_text("d/link");
  g_assert_true(output_flush(dropped, NULL));
  output_free(dropped);
  assert_prints_only("ls -A d; cat d/file", "file\nlink\nold");
  g_autoptr(Output) kept = open_with_text("d/link");
  g_assert_true(output_commit(kept, NULL));
  assert_prints_only("ls -A d; stat -c %a d/file; readlink d/link; cat d/file", "file\nlink\n640\nfile\nnew");
}

static void test_failures(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(output_open("absent/file", &error));
  assert_failure(&error, RIFFLE_ERROR_OUTPUT, "absent/file");
  g_assert_null(output_open(".", &error));
  assert_failure(&error, RIFFLE_ERROR_OUTPUT, "directory");
  g_autoptr(Output) full = open_with_text("/dev/full");
  g_assert_false(output_commit(full, &error));
  assert_failure(&error, RIFFLE_ERROR_OUTPUT, "No space left");
}

static void test_closed_pipe(void) {
  g_autoptr(GError) error = NULL;
  int ends[2];
  signal(SIGPIPE, SIG_IGN);
  g_assert_no_errno(pipe(ends));
  g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
  g_autoptr(Output) output = open_with_text(path);
  close(ends[0]);
  close(ends[1]);
  g_assert_false(output_commit(output, &error));
  assert_failure(&error, RIFFLE_ERROR_CLOSED_PIPE, path);
}

static gpointer count_bytes(gpointer end) {
  char bytes[512];
  gsize count = 0;
  for (gssize length; (length = read(GPOINTER_TO_INT(end), bytes, sizeof bytes)) > 0;)
    count += (gsize)length;
  return GSIZE_TO_POINTER(count);
}

static void test_standard_output_that_does_not_block(void) {
  int ends[2], kept = dup(STDOUT_FILENO);
  g_assert_no_errno(pipe(ends));
  g_assert_true(g_unix_set_fd_nonblocking(ends[1], TRUE, NULL));
  fflush(stdout);
  dup2(ends[1], STDOUT_FILENO);
  Output *output = output_open(NULL, NULL);
  dup2(kept, STDOUT_FILENO);
  close(kept);
  close(ends[1]);
  GThread *reader = g_thread_new("reader", count_bytes, GINT_TO_POINTER(ends[0]));
  fprintf(output_get_stream(output), "%4000000d", 1);
  g_assert_true(output_commit(output, NULL));
  output_free(output);
  g_assert_cmpuint(GPOINTER_TO_SIZE(g_thread_join(reader)), ==, 4000000);
  close(ends[0]);
}

static void test_distinct(void) {
  g_autoptr(GError) error = NULL;
  assert_prints_only("touch input; ln -s input alias", "");
  g_assert_true(outputs_check_distinct(PATHS("a", "b", "/dev/null", "/dev/null"), PATHS("input"), NULL));
  g_assert_false(outputs_check_distinct(PATHS("alias"), PATHS("input"), &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "overwrite the input");
  g_assert_false(outputs_check_distinct(PATHS("a", "./a"), PATHS("input"), &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "two outputs");
}

/* Runs last, since no file can be opened afterwards. */
static void test_abandon(void) {
  assert_prints_only("mkdir abandoned", "");
  g_autoptr(Output) output = open_with_text("abandoned/file");
  g_autoptr(Output) named = output_open_named("abandoned/named", NULL);
  g_assert_true(g_file_test(output_get_temporary_path(named), G_FILE_TEST_EXISTS));
  outputs_abandon();
  g_assert_false(output_commit(named, NULL));
  g_assert_false(output_commit(output, NULL));
  g_assert_null(output_open("abandoned/late", NULL));
  assert_prints_only("ls -A abandoned", "");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/output/whole-or-not-at-all", test_whole_or_not_at_all);
  g_test_add_func("/output/failures", test_failures);
  g_test_add_func("/output/closed-pipe", test_closed_pipe);
  g_test_add_func("/output/standard-output-that-does-not-block", test_standard_output_that_does_not_block);
  g_test_add_func("/output/distinct", test_distinct);
  g_test_add_func("/output/abandon", test_abandon);
  return harness_run();
}
