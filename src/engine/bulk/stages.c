#include "engine/bulk/stages.h"

#include "engine/scan/estimate.h"
#include "engine/scan/workspace.h"

#include <math.h>

#define SHIFT_A_STAGE 4

static guint rank_in_sample(guint wanted, guint shift) {
  /* The best `wanted` of a sample are no better than those of all the records, so that rank is always safe. */
  return (guint)MIN(estimate_safe_rank(ldexp(wanted, -(int)shift), MAX_SCAN_PROBES), wanted);
}

guint64 stages_expect(guint wanted) {
  return (guint64)rank_in_sample(wanted, SHIFT_A_STAGE) << SHIFT_A_STAGE;
}

Stages stages_plan(guint64 records, guint wanted, double passing_share, guint most_unfiltered) {
  Stages stages = {.count = 1, .stages = {{.shift = 0, .rank = wanted}}};
  for (guint shift = SHIFT_A_STAGE; stages.count < MAX_STAGES; shift += SHIFT_A_STAGE) {
    guint rank = rank_in_sample(wanted, shift);
    guint64 next_records = records >> (shift - SHIFT_A_STAGE);
    /* A sample that would not halve the next stage's candidates is not worth its launches. */
    if (next_records <= most_unfiltered || passing_share * (double)next_records <= 2.0 * (rank << SHIFT_A_STAGE))
      break;
    stages.stages[stages.count++] = (Stage){.shift = shift, .rank = rank};
  }
  return stages;
}
