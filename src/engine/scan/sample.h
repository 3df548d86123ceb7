/* Searches of a few records beside the gallery, in the workspace. */
#pragma once

#include "engine/scan/worker.h"

/* Reading a record from anywhere in a file costs as much as merging so many candidates. */
#define CANDIDATES_A_READ 32

/* Some of the gallery's records, numbered anew. The subset and the groups go by those numbers, and may be NULL. */
typedef struct {
  Feed feed;
  guint64 records;
  const RiffleSubset *subset;
  const RiffleGroups *groups;
} Sample;

/* Runs `work`, whose placement is ignored, over the first `records` of `feed`. */
gboolean sample_search(const Work *work, const Feed *feed, guint64 records, GError **error);
/* Takes as each list's bound its match of this rank, from 1, in the sample. */
gboolean sample_tighten_bounds(const Work *work, const Sample *sample, guint64 rank, GError **error);
/* Steps of this size, around a ring of `count` places, visit each once and in a scattered order. */
guint64 sample_scattering_stride(guint64 count);
