/* Tables of shell lines that meet some trouble. Each runs in a folder of its own, with the functions of shell-case.sh
 * and:
 *
 *   gallery.npy, probes.npy   10,000 and 20 records
 *   other.npy                 another gallery of the same size
 *   right.tsv                 what SEARCH prints
 *   out.tsv, trace.json       files of an earlier run
 *   tmp/                      TMPDIR
 *
 * Afterwards no temporary file may be left, and out.tsv must be the earlier one or, after a success, the right one. */
#pragma once

#include "harness.h"

#define SEARCH "riffle match gallery.npy probes.npy --metric hamming "
#define MATCH SEARCH "-o out.tsv "
#define IS_RIGHT "cmp out.tsv right.tsv"
#define NO_LEAK_CHECK "export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0; "
#define FOR_EVER "--repeat 1e15 "

typedef struct {
  const char *name, *line;
  int status;
  const char *message; /* on standard error, which has at most two lines after a failure */
  const char *check;   /* shell that must succeed afterwards, with standard error in the file `errors`; or NULL */
} ShellCase;

/* In place of `harness_init`. */
void shell_cases_init(int *argc, char ***argv);
void shell_cases_add(const char *suite, const ShellCase *shell_cases, gsize count);
