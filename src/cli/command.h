/* What the commands share. Each runs on the main thread, while another handles signals and draws progress. */
#pragma once

#include "cluster/ranks.h"
#include "support/progress.h"

#include <gio/gio.h>

typedef struct {
  GStrv arguments; /* the first is "riffle COMMAND"; parsing leaves only it and the operands */
  GCancellable *cancellable;
  Progress progress; /* drawn on a terminal, unless it is quiet */
  _Atomic gboolean is_quiet;
  _Atomic gboolean has_files_to_save; /* so that a signal waits for them */
  int exit_code;                      /* in place of the one that the outcome implies, where it is not 0 */
  const Ranks *ranks;                 /* NULL, unless this process is one of several */
} Invocation;

gboolean command_match(Invocation *invocation, GError **error);
gboolean command_trace(Invocation *invocation, GError **error);
gboolean command_cure(Invocation *invocation, GError **error);
gboolean command_diagnose(Invocation *invocation, GError **error);
gboolean command_compare(Invocation *invocation, GError **error);
gboolean command_devices(Invocation *invocation, GError **error);
gboolean command_info(Invocation *invocation, GError **error);
gboolean command_generate(Invocation *invocation, GError **error);
gboolean command_bench(Invocation *invocation, GError **error);

/* A file's name as an operand in a command that the user may paste. */
char *command_dup_operand(const char *path);
/* Prints a line to standard error, clear of the progress bar, with its control characters escaped. */
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
