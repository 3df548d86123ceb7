#include "harness.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

static char *scratch;

void harness_init(int *argc, char ***argv) {
  g_test_init(argc, argv, NULL);
  scratch = g_dir_make_tmp("riffle-test-XXXXXX", NULL);
  g_assert_nonnull(scratch);
  g_assert_no_errno(g_chdir(scratch));
}

int harness_run(void) {
  int status = g_test_run();
  const char *remove[] = {"rm", "-rf", scratch, NULL};
  g_spawn_sync("/", (char **)remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
  g_free(scratch);
  return status;
}

char *harness_dup_sample(const char *name) {
  const char *folder = g_getenv("RIFFLE_SAMPLES");
  g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
  if (path && g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  g_test_skip_printf("no sample %s under RIFFLE_SAMPLES", name);
  return NULL;
}

gboolean harness_is_sanitized(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return TRUE;
#else
  return FALSE;
#endif
}

gboolean harness_skips_sanitized(const char *reason) {
  if (harness_is_sanitized())
    g_test_skip(reason);
  return harness_is_sanitized();
}

char *harness_dup_data(const char *name) {
  return g_build_filename(g_getenv("RIFFLE_TEST_DATA"), name, NULL);
}

char *harness_dup_contents(const char *path) {
  g_autoptr(GError) error = NULL;
  char *contents = NULL;
  g_file_get_contents(path, &contents, NULL, &error);
  g_assert_no_error(error);
  return contents;
}

void harness_write(const char *path, const void *contents, gssize length) {
  g_autoptr(GError) error = NULL;
  g_file_set_contents_full(path, contents, length, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error);
  g_assert_no_error(error);
}

Outcome *harness_shell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *script = g_strconcat("PATH=${RIFFLE_PROGRAM%/*}:$PATH; ", line, NULL);
  const char *command[] = {"bash", "-c", script, NULL};

  g_autoptr(GError) error = NULL;
  Outcome *outcome = g_new0(Outcome, 1);
  int status = 0;
  g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome->out, &outcome->err, &status,
               &error);
  g_assert_no_error(error);
  outcome->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

void outcome_free(Outcome *outcome) {
  g_free(outcome->out);
  g_free(outcome->err);
  g_free(outcome);
}

void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    g_error("expected '%s' in: %s", part, text);
}

void assert_outcome(const Outcome *outcome, int status, const char *message) {
  if (outcome->status != status)
    g_error("expected exit code %d, got %d: %s", status, outcome->status, outcome->err);
  assert_contains(outcome->err, message);
}
