/* Traces that are compiled in: each example is a slow run, and the same run cured. */
#pragma once

#include "model/recording.h"

/* The list of data/examples/examples.ini: a group an example, with a "title" and a "card". */
GKeyFile *examples_dup_list(void);
/* Blocks. */
Recording *example_load(const char *name, gboolean cured, GCancellable *cancellable, GError **error);
