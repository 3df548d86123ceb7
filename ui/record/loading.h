/* The task that reads stored traces. */
#pragma once

#include "model/recording.h"
#include "model/task.h"

typedef struct {
  Task task;
  GStrv paths;
  char *example;         /* in place of paths */
  GPtrArray *recordings; /* once it has finished; of an example, the slow one and then the cured */
} Loading;

Loading *loading_new(const char *const *paths);
Loading *loading_new_example(const char *name);
/* For one that has been read already. */
Loading *loading_new_of(Recording *recording);

/* Whether there are files, and each is named as a trace is and does not start as a gallery in JSON does. */
gboolean paths_are_traces(const char *const *paths);
