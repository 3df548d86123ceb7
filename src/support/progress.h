/* How far a long task has come. One thread reports while any other watches. Starts as zeros. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

typedef struct RiffleProgress {
  _Atomic(const char *) stage; /* static text such as "Searching", or NULL between stages */
  _Atomic guint64 done, total; /* a total of 0 is unknown */
} Progress;

/* These two do nothing with a NULL progress. */
void progress_start(Progress *progress, const char *stage, guint64 total);
void progress_advance(Progress *progress, guint64 amount);
/* From 0 to 1, or below 0 where the total is unknown. */
double progress_get_fraction(Progress *progress);
