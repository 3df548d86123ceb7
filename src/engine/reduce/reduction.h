/* Answers a query with one or more searches of pairs.
 *
 *   search → merging the ranks → picking by ratio and mutual → tallying groups → the caller
 *
 * A query takes only the steps that it needs. Those after the merge need all of a probe's matches, so only rank 0 takes
 * them. Clusters have searches of their own. */
#pragma once

#include "engine/reduce/rank-merger.h"
#include "engine/search.h"

typedef struct {
  Search search;               /* has the devices and the probes; each step gives a copy its own query and recipient */
  const QueryOptions *options; /* loaded and checked */
  Scoring scoring;
  guint64 records; /* of all the ranks */
  Shape probe_shape;
  const Rotator *rotator; /* or NULL */
  Exchange exchange;
  RiffleWarningFunc on_warning;
  gpointer warning_data;
} Reduction;

/* Delivers to the recipient of `search`, and counts its matches and unscorable probes there. */
gboolean reduction_run(Reduction *reduction, GError **error);

/* The rest is for the steps. */

/* The query that they all start from: the subset, the threshold and the rotations, and no k. */
Query reduction_get_base_query(const Reduction *reduction);
/* Chooses the devices' programs for a search, and runs it. */
gboolean reduction_search(const Reduction *reduction, Scoring scoring, Search *search, GError **error);
/* A search of the placed gallery, whose matches reach `recipient` merged. Other ranks than 0 get none. */
gboolean reduction_find_pairs(Reduction *reduction, const Query *query, Recipient *recipient, GError **error);

/* Each probe's best match, if it passes the threshold, the ratio test and the mutual test. */
gboolean picks_find(Reduction *reduction, Recipient *recipient, GError **error);
gboolean clusters_find(Reduction *reduction, Recipient *recipient, GError **error);
