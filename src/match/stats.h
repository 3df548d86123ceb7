/* The JSON of --stats. */
#pragma once

#include "match/report.h"

#include <stdio.h>

/* `passes` holds at least one PassReport. */
void stats_write(const PlacementReport *placement, const GArray *passes, guint64 dropped_passes, FILE *stream);
