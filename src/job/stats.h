/* The JSON of --stats. */
#pragma once

#include "riffle.h"

#include <stdio.h>

/* `passes` holds at least one RifflePassStats. */
void stats_write(const RifflePlacementStats *placement, const GArray *passes, guint64 dropped_passes, FILE *stream);
