/* Finds out what memory the plans of a device set lack, so that the next plans can ask for less of just that. */
#pragma once

#include "engine/plan/planner.h"

/* Plans that were made for `request`, with each array by device. */
typedef struct {
  const PlanRequest *request;
  guint count;
  Device *devices[MAX_DEVICES];
  const DeviceInfo *infos[MAX_DEVICES];
  Shortage shortages[MAX_DEVICES];
  Plan plans[MAX_DEVICES];
} Attempt;

/* Adds to the shortages what drivers say of their free memory. Returns whether a plan needs more than that. */
gboolean step_down_before_placing(Attempt *attempt);
/* Call it once the refused placement has been freed. Adds to the shortages what it finds by allocating. Returns FALSE
 * where no smaller plan could help. */
gboolean step_down_after_refusal(Attempt *attempt);
