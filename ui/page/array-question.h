/* An input that holds several arrays, and whose path does not say which is meant. */
#pragma once

#include "job/job.h"

typedef struct {
  const char *input; /* "gallery", "probes", or an option's name */
  char *path;
  GStrv names; /* the answers to offer */
  GError *error;
} ArrayQuestion;

/* The first such input of a job, or NULL. Blocks. Without `has_doubt`, the gallery and the probes are known to open. */
ArrayQuestion *array_question_find(const JobSpec *spec, gboolean has_doubt, GCancellable *cancellable);
void array_question_free(ArrayQuestion *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArrayQuestion, array_question_free)

/* FILE:NAME, for the file in question. */
char *array_question_dup_path(const ArrayQuestion *question, const char *name);
/* `paths` with the answer in them. Shards of the same kind that name no array get it too. */
GStrv array_question_dup_answered(const ArrayQuestion *question, const char *const *paths, const char *name);
