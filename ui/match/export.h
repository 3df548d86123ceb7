/* Writes a run's matches to a file, as `riffle match -o` would. */
#pragma once

#include "match/run.h"

/* Refuses a list that does not hold every match. Blocks. */
gboolean export_matches(const MatchList *list, const char *path, GError **error);

/* What it takes to export from another thread. The run must have matches. */
gpointer export_new(Run *run);
/* Also refuses a path that the run reads. Blocks. */
gboolean export_write(gpointer export, const char *path, GError **error);
void export_free(gpointer export);
