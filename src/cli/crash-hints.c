#include "cli/crash-hints.h"

#include "device/budget.h"
#include "device/cache.h"
#include "io/output.h"
#include "support/printable.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic gboolean is_prepared;
static char *cache_advice;

static void say(const char *line) {
  G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, line, strlen(line));
}

static void blame_the_limit(int number) {
  say("riffle: the run was aborted, most likely for want of memory; raise 'ulimit -v'\n");
  _exit(EXIT_FAILURE);
}

static void blame_the_cache(int number) {
  say(cache_advice);
  raise(number);
}

/* PoCL's compiler calls exit where its disk is full. */
static void explain_exit(int status, void *unused) {
  if (!is_prepared || status == 0)
    return;
  outputs_abandon();
  g_autofree char *fault = cache_dup_fault();
  g_autofree char *printable = fault ? printable_dup(fault) : NULL;
  if (printable)
    fprintf(stderr, "%s\n", printable);
}

void crash_hints_claim_signals(void) {
  static const int fatal[] = {SIGABRT, SIGTRAP, SIGSEGV};
  sigaction(SIGABRT, &(struct sigaction){.sa_handler = blame_the_cache, .sa_flags = SA_RESETHAND}, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(fatal) && address_space_limit() < G_MAXUINT64; i++)
    signal(fatal[i], blame_the_limit);
}

void crash_hints_prepare(void) {
  g_autofree char *folder = printable_dup(g_get_user_cache_dir());
  cache_advice =
      g_strdup_printf("riffle: the run was aborted; if by PoCL, its cache may be damaged: delete %s/pocl\n", folder);
  crash_hints_claim_signals();
  is_prepared = TRUE;
  on_exit(explain_exit, NULL);
}

void crash_hints_withdraw(void) {
  is_prepared = FALSE;
}
