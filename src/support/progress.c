#include "support/progress.h"

void progress_start(Progress *progress, const char *stage, guint64 total) {
  if (!progress)
    return;
  progress->done = 0;
  progress->total = total;
  progress->stage = stage;
}

void progress_advance(Progress *progress, guint64 amount) {
  if (progress)
    progress->done += amount;
}

double progress_get_fraction(Progress *progress) {
  guint64 total = progress->total;
  guint64 done = progress->done;
  return total > 0 ? (double)MIN(done, total) / (double)total : -1;
}
