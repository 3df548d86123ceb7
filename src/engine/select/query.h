/* What one search of pairs looks for, with keys in place of scores.
 *
 * Its results are a list of matches for each probe, or for each group of probes. Where groups or rotations give a list
 * several pairs with one record or group, they are folded: only the best of them is a match. */
#pragma once

#include "engine/score/rotator.h"
#include "engine/select/forest.h"
#include "engine/select/ranking.h"
#include "gallery/sets/groups.h"

/* Every pointer may be NULL. */
typedef struct {
  guint64 k;                                 /* 0: all that pass */
  Key threshold;                             /* KEY_ANYTHING: none */
  gboolean self;                             /* the probes are the gallery's records, and none matches itself */
  gboolean both_ways;                        /* with `self` and no k, a pair is wanted in both orders */
  const RiffleGroups *own_groups;            /* with `self`, no record matches another of its group */
  const RiffleSubset *subset, *probe_subset; /* the other records and probes match nothing */
  const RiffleGroups *record_groups, *probe_groups;
  const Rotator *rotator;
  Forest *forest; /* each pair joins its records here, and the lists stay empty */
} Query;

/* Whether each pair is wanted once, with probe < record. */
static inline gboolean query_wants_pairs(const Query *query) {
  return query->self && query->k == 0 && !query->both_ways;
}

static inline gboolean query_folds(const Query *query) {
  return query->record_groups || query->probe_groups || query->rotator;
}

/* Whether every row of the probes is one probe, with a list of its own, and every record may be a match of its own. */
static inline gboolean query_is_plain(const Query *query) {
  return !query_folds(query) && !query->own_groups && !query->subset && !query->probe_subset && !query->forest;
}

/* A match's `record` is that of its record or group times this, plus its rotation. Groups do not keep the rotation. */
static inline guint32 query_count_kept_rotations(const Query *query) {
  return query->record_groups || query->probe_groups ? 1 : rotator_count(query->rotator);
}

/* Leaves the best match of each record or group, in order, and returns how many those are. */
gsize query_fold(const Query *query, Match *matches, gsize count);
/* The worst key that could better a folded list in one of the `present` groups, or KEY_ANYTHING if the list lacks one
 * of them. The group `own` is never a match; it is G_MAXUINT64 where there is none. */
Key folded_list_get_limit(const Match *matches, gsize count, GHashTable *present, guint64 own);
