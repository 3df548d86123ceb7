/* The JSON of --stats. */
#pragma once

#include "engine/report.h"

#include <stdio.h>

/* `passes` holds at least one PassReport. */
void stats_write(const PlacementReport *placement, const GArray *passes, guint64 dropped_passes, FILE *stream);
