/* The process of a program that is traced or cured. */
#pragma once

#include "capture/capture.h"

typedef struct Program Program;

/* `spec` must outlive it. */
Program *program_start(const CaptureSpec *spec, GStrv environment, GError **error);
void program_free(Program *program);

/* Passes on its output, waiting this long for some, and ends it once cancelled. Returns whether it still runs. */
gboolean program_watch(Program *program, int milliseconds, GCancellable *cancellable);
GPid program_get_id(const Program *program);
int program_get_exit_code(const Program *program);
/* From its start to its end. */
double program_get_seconds(const Program *program);
/* The signal that ended it, or 0. */
int program_get_signal(const Program *program);
/* Whether it was cancelled, or the user told it to stop. */
gboolean program_was_stopped(const Program *program);
/* The OpenCL loader that it has mapped at this moment, or NULL. */
char *program_dup_loader(const Program *program);
