/* Writes a run's matches to a file, as `riffle match -o` would, away from the main thread. */
#pragma once

#include "model/run.h"

/* Refuses a list that does not hold every match. Blocks. */
gboolean export_matches(const MatchList *list, const char *path, GError **error);
/* The run must have matches. The callback gets a GTask that returns a boolean. */
void export_start(Run *run, const char *path, gpointer source, GAsyncReadyCallback callback, gpointer data);
