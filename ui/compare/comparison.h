/* The task that runs one job with each value of one option. */
#pragma once

#include "compare/gallery-part.h"
#include "model/recording.h"
#include "model/task.h"

/* Rows of Choice: the options that can be varied, each with what it is called. */
extern const Choices comparison_choices;

typedef struct {
  char *value;
  /* The rest is set once the trial is done. */
  GError *error;                  /* where it failed, and then nothing below holds */
  RifflePlacementStats placement; /* as it was first set up */
  Timing timing;                  /* of its passes, split as the median one is */
  Trace *trace;                   /* of that pass */
  gboolean disagrees;             /* with the matches of the first trial that worked */
  Recording *recording;           /* the main thread makes it of `trace`, once it has seen the trial */
} Trial;

typedef struct {
  Task task;
  JobSpec *spec;
  JobSpec *asked; /* as it was given, and for the main thread */
  const char *option;
  guint64 most_bytes; /* of the gallery; 0 leaves it to the kind of device */

  /* The main thread may read these once `planned` is above 0, and the first `done` trials. */
  Trial *trials;
  GalleryPart part; /* that the trials use */
  _Atomic guint planned, done;
  guint seen; /* the main thread's count of `done` */
} Comparison;

/* Copies `spec`, less its outputs, labels and updates. `option` must be static. */
Comparison *comparison_new(const JobSpec *spec, const char *option);
/* "Chunk 16 MiB" */
char *trial_dup_setting(const Comparison *comparison, const Trial *trial);
/* Its first `done` trials, the fastest first and those that failed last. */
GPtrArray *comparison_dup_ranked(const Comparison *comparison, guint done);
