/* Searches of a few records beside the gallery, in the workspace. */
#pragma once

#include "engine/scan/worker.h"

/* Runs `work`, whose placement is ignored, over the first `records` of `feed`. */
gboolean sample_search(const Work *work, const Feed *feed, guint64 records, GError **error);
/* Tightens the collector's bounds from records spread over the whole gallery. */
gboolean sample_seed_bounds(const Work *work, GError **error);
