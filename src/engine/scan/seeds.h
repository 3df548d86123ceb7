/* Proven bounds from a few records spread over the whole gallery, for searches that its own order would slow down. */
#pragma once

#include "engine/scan/worker.h"

/* For `Work.on_flood`. */
gboolean seeds_tighten_after_flood(const Work *work, GError **error);
/* A list has no bound until it has k groups, so every pair of the first k groups would reach the host. Where those are
 * many, this gives the lists bounds beforehand, and sets `head_start` to the number of seeds. */
gboolean seeds_tighten_for_groups(const Work *work, guint64 *head_start, GError **error);
