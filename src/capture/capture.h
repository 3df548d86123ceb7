/* Runs an unmodified OpenCL program under the loader layer, and gathers what it does into a trace. */
#pragma once

#include "trace/store.h"

#include <gio/gio.h>
#include <stdio.h>

/* The hooks may be NULL, and are called on the thread that runs the capture. */
typedef struct {
  const char *const *arguments;   /* NULL-terminated; the first is looked for on the environment's PATH */
  const char *folder;             /* to run in; NULL for ours */
  const char *const *environment; /* NULL for ours */
  const char *json_path;          /* written as the program runs, whole if the trace holds 8,192 records; or NULL */
  FILE *json_stream;              /* to write in place of that file, which is then only named in errors; or NULL */
  const char *json_name;    /* what the file will be called, if not that. A name that ends in ".gz" has it compressed */
  gboolean hashes_contents; /* of transfers, as `riffle trace --contents` does */

  /* Standard output and error as they come, in no particular encoding. With this hook the program has no input and a
   * process group of its own. Without it, it shares our files and terminal. */
  void (*on_output)(const char *bytes, gsize length, gpointer data);
  /* With the program's process id once it has started, and with 0 once that may no longer be signalled. */
  void (*on_program)(GPid program, gpointer data);
  /* Asked once the program has ended: whether the user sent it a signal to stop, such as that of Ctrl+C. */
  gboolean (*was_told_to_stop)(gpointer data);
  /* Why the trace is empty or incomplete. */
  void (*on_warning)(const char *text, gpointer data);
  gpointer data;
} CaptureSpec;

typedef struct {
  int exit_code;   /* 128 + n for signal n */
  guint processes; /* that loaded OpenCL */
  guint64 calls, commands, failed_calls;
} CaptureReport;

/* Blocks until the program has ended and its records are in the trace, which other threads may read meanwhile.
 *
 * A program that fails or is killed is no error; one that cannot start is G_SPAWN_ERROR, and leaves an earlier JSON
 * file untouched. Cancelling is no error either: it ends the program with SIGTERM, then SIGKILL, and keeps its records,
 * or, where the program has already ended, leaves out those that are still unread. */
gboolean capture_run(const CaptureSpec *spec, Trace *trace, CaptureReport *report, GCancellable *cancellable,
                     GError **error);
