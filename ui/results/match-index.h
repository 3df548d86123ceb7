/* A run's matches, arranged so that any probe, and any count under any threshold, is found at once. It never changes.
 *
 * A key is a score that is turned so that the lowest is best. A threshold's key is its limit.
 *
 * Of clusters, the index has a list of its own, in which a probe is a cluster and its matches are its members. */
#pragma once

#include "job/pair-reader.h"
#include "results/match-list.h"

/* Probes with no match get rows only while there are fewer rows than this. */
#define MAX_PROBE_ROWS 10000000

typedef struct {
  guint64 probe;
  guint first, count; /* among the list's rows */
} ProbeRow;

typedef struct {
  double *keys; /* sorted */
  guint count;
} KeySet;

typedef enum {
  SCOPE_BEST, /* each probe's first match */
  SCOPE_ALL,
  SCOPE_COUNT
} MatchScope;

typedef struct {
  KeySet right, others; /* with no truth, none is right */
  guint64 known;        /* how many could have been right */
} Distribution;

typedef struct {
  MatchList *list;
  const Scoring *scoring;
  GArray *probes; /* of ProbeRow */
  /* The probes that the list speaks for: all, unless it was cut short. */
  guint64 probe_count;
  Distribution distributions[SCOPE_COUNT]; /* empty unless the scores are those of pairs */
} MatchIndex;

/* The list must have its inputs. Blocks, and returns NULL once cancelled. */
MatchIndex *match_index_new(MatchList *list, GCancellable *cancellable);
MatchIndex *match_index_ref(MatchIndex *index);
void match_index_unref(MatchIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MatchIndex, match_index_unref)

static inline const ProbeRow *match_index_get_probe(const MatchIndex *index, guint row) {
  return &g_array_index(index->probes, ProbeRow, row);
}

/* Turns a score into its key, or a key into its score. */
static inline double match_index_turn(const MatchIndex *index, double number) {
  return index->scoring->metric->direction * number + 0.0;
}

/* Just the keys up to this limit would pass the threshold in a search. */
double match_index_get_limit(const MatchIndex *index, double threshold);
guint match_index_count_passing(const MatchIndex *index, const ProbeRow *probe, double limit);
Judgement match_index_judge(const MatchIndex *index, guint match);

guint key_set_count_passing(const KeySet *set, double limit);
guint distribution_count_passing(const Distribution *distribution, double limit);
/* Returns FALSE where there are no keys. */
gboolean distribution_get_range(const Distribution *distribution, double *lowest, double *highest);
/* Every limit from `*lowest` up to, but not at, `*next` makes the fewest errors, counting right matches that fail and
 * wrong ones that pass alike. `*next` is infinite where all should pass. There must be a right match. */
void distribution_find_fewest_errors(const Distribution *distribution, double *lowest, double *next);
