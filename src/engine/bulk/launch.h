/* Enqueues the kernels of one bulk scan, and waits for none of them. */
#pragma once

#include "engine/bulk/space.h"
#include "engine/bulk/stages.h"
#include "engine/scan/call.h"

typedef struct {
  const BulkLayout *layout;
  Part part;
  guint64 first_in_part; /* where the scan's records start */
  Stages stages;         /* none where the candidates go straight to the host */
} BulkScan;

/* `call` is what a direct scan of the same pairs would be. Returns the last command. */
CommandId bulk_launch(BulkSpace *space, const ScanProgram *program, const ScanCall *call, const BulkScan *scan,
                      GError **error);
