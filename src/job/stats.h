/* The JSON of --stats. */
#pragma once

#include "job/truth.h"

#include <stdio.h>

/* `passes` holds at least one RifflePassStats. `truth` may be NULL. */
void stats_write(const RifflePlacementStats *placement, const GArray *passes, guint64 dropped_passes,
                 const Truth *truth, FILE *stream);
