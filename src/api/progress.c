#include "support/progress.h"

#include "riffle.h"

RiffleProgress *riffle_progress_new(void) {
  return g_new0(RiffleProgress, 1);
}

void riffle_progress_free(RiffleProgress *progress) {
  g_free(progress);
}

const char *riffle_progress_get_stage(RiffleProgress *progress) {
  g_return_val_if_fail(progress != NULL, NULL);
  return progress->stage;
}

double riffle_progress_get_fraction(RiffleProgress *progress) {
  g_return_val_if_fail(progress != NULL, -1);
  return progress_get_fraction(progress);
}
