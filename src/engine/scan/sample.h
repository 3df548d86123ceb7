/* Searches of a few records beside the gallery, in the workspace. */
#pragma once

#include "engine/scan/worker.h"

/* Runs `work`, whose placement is ignored, over the first `records` of `feed`. */
gboolean sample_search(const Work *work, const Feed *feed, guint64 records, GError **error);
/* Takes as each probe's bound its match of this rank, from 1, among the first `records` of `feed`. */
gboolean sample_tighten_bounds(const Work *work, const Feed *feed, guint64 records, guint64 rank, GError **error);
/* Steps of this size, around a ring of `count` places, visit each once and in a scattered order. */
guint64 sample_scattering_stride(guint64 count);
/* Tightens the collector's bounds from records spread over the whole gallery. */
gboolean sample_seed_bounds(const Work *work, GError **error);
