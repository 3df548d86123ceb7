/* What a trace's maps and unmaps moved, and when, so that the plots show the transfers that the verdict counts. */
#pragma once

#include "diagnose/profile.h"
#include "timeline/timeline.h"

/* The Traffic of each operation as the trace gives it, a byte each. Take it before a diagnosis replaces it. */
GByteArray *map_traffic_dup_recorded(const Profile *profile);
/* For `timeline_set_maps`, from a profile that has been diagnosed. */
TrafficLanes *map_traffic_dup_lanes(Profile *profile, const GByteArray *recorded);
