/* Turns the rows of a search's probes into the probes that the kernels get: those in the subset, group by group, each
 * in all its rotations. */
#pragma once

#include "engine/score/probes.h"
#include "engine/select/query.h"

typedef struct {
  const Query *query;
  const Feed *feed;
  guint64 rows;
  guint64 *order; /* of the rows, where groups are scattered; else NULL */
  guint64 next;   /* place in that order */
} ProbeWalk;

gboolean probe_walk_init(ProbeWalk *walk, const Query *query, const Feed *feed, guint64 rows, GError **error);
void probe_walk_clear(ProbeWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProbeWalk, probe_walk_clear)

/* Loads the next probes of the lists from `first_list` up to `end_list`: at most `most`, unless one row has more
 * rotations. It sets `probes` to NULL once those lists have no more. */
gboolean probe_walk_load(ProbeWalk *walk, const Scoring *scoring, guint64 first_list, guint64 end_list, guint64 most,
                         Probes **probes, GError **error);
