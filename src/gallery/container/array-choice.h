/* Which array of a file is meant, where its path names none. */
#pragma once

#include "gallery/read-options.h"

/* What an input is for. */
typedef enum {
  ROLE_RECORDS, /* so it is the only 2-D array */
  ROLE_LIST,    /* labels or row numbers, so it is the only 1-D array */
  ROLE_ANSWERS, /* so it is `neighbors`, or else the only 2-D array of integers */
} ArrayRole;

/* Where opening `path` would ask which array is meant, returns the names to offer and sets `error` to the question.
 * Otherwise it returns NULL and sets no error. */
GStrv array_dup_choices(const char *path, ArrayRole role, const ReadOptions *options, GCancellable *cancellable,
                        GError **error);
