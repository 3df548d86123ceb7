/* What `riffle trace` and `riffle cure` share in running the user's program, which is their subject: its signals, the
 * file for its trace, and exit codes that are clear of its own. */
#pragma once

#include "capture/capture.h"
#include "cli/command.h"
#include "io/output.h"

#define SUBJECT_EXIT_CODES                                                                                             \
  "Exits with the program's code, or with 125 for a failure of its own, 126 for a program that\n"                      \
  "cannot be run, and 127 for a missing one.\n"

/* A program that shares our terminal, and gets our signals while it runs. `progress` may be NULL. */
CaptureSpec subject_describe(const char *const *arguments, Progress *progress);
/* Runs the command, and gives a failure its exit code. */
gboolean subject_run_command(gboolean (*command)(Invocation *invocation, GError **error), Invocation *invocation,
                             GError **error);
/* Says how much was recorded, if anything was. */
void subject_say_recorded(const CaptureReport *report, const char *path);

typedef struct {
  const char *path;
  Output *output; /* NULL where the file is written under its own name */
  Trace *trace;
} TraceFile;

/* With `is_for_later`, a place that cannot be written is refused now, before the runs that come first. */
gboolean trace_file_open(TraceFile *file, const char *path, gboolean is_for_later, GCancellable *cancellable,
                         GError **error);
/* Has a run write the file. This thread then gives way to the program for good, so no other run may follow. */
void trace_file_attach(const TraceFile *file, CaptureSpec *spec);
gboolean trace_file_commit(TraceFile *file, GError **error);
void trace_file_clear(TraceFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceFile, trace_file_clear)
