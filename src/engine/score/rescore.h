/* Scores on the host the pairs that a device without doubles could not: those of a float64 search that its estimate
 * did not rule out, and those whose sums overflow or underflow float32. */
#pragma once

#include "engine/select/collector.h"

typedef struct {
  const Scoring *scoring;
  const Feed *gallery;
  const Probes *probes;
  const PairRange *span;
  Key threshold;
} Rescoring;

/* Gives every candidate its true key, and then drops from the array those that miss the threshold. */
gboolean rescore_candidates(const Rescoring *rescoring, Candidate *candidates, guint32 *count, GError **error);
