/* What tests of every part need: scratch files, samples, and the riffle program. */
#pragma once

#include "riffle.h"

/* Starts GTest, and works in a scratch folder that `harness_run` removes, so that tests use bare file names. */
void harness_init(int *argc, char ***argv);
int harness_run(void);

/* Marks the test as skipped, and returns NULL, where the outside samples are absent. */
char *harness_dup_sample(const char *name);
gboolean harness_is_sanitized(void);
/* Marks the test as skipped, and returns TRUE, in a build with a sanitizer. */
gboolean harness_skips_sanitized(const char *reason);
/* A file of tests/data. */
char *harness_dup_data(const char *name);
char *harness_dup_contents(const char *path);
/* A length of -1 means text. */
void harness_write(const char *path, const void *contents, gssize length);

typedef struct {
  int status; /* the exit code, or 128 + the signal */
  char *out, *err;
} Outcome;

/* Runs a line of shell, in which `riffle` is the program under test. */
Outcome *harness_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

void assert_contains(const char *text, const char *part);
/* Checks the exit code, and that standard error holds `message`. */
void assert_outcome(const Outcome *outcome, int status, const char *message);
