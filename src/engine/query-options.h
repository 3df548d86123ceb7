/* What a matcher is asked to search for. Zero or NULL means the default. */
#pragma once

#include "engine/scan/variant.h"
#include "gallery/sets/groups.h"

typedef enum {
  GROUP_SCORE_BEST,
  GROUP_SCORE_VOTES,
  GROUP_SCORE_COVERAGE,
} GroupScore;

/* Rows of Answer, whose values are GroupScore. */
extern const Choices group_score_choices;

/* Each shift adds two probes for every one. */
#define MAX_SHIFTS 4096

typedef struct QueryOptions {
  guint64 k;
  gboolean has_threshold;
  double threshold; /* in the score's own unit */
  gboolean self;    /* the gallery is its own probes */
  const Metric *metric;
  const Variant *kernel;
  gboolean has_shifts;
  Rotations rotations;

  gboolean has_ratio, mutual, clusters;
  double ratio;
  const Answer *group_score;

  /* Loading turns these names into the three counted objects below. */
  const char *only, *except, *record_group_source, *probe_group_source;
  RiffleSubset *subset;
  RiffleGroups *record_groups, *probe_groups;
} QueryOptions;

/* A copy with references of its own. It borrows the names. */
QueryOptions query_options_copy(const QueryOptions *query);
void query_options_clear(QueryOptions *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryOptions, query_options_clear)

/* 0 where the query wants all that pass its threshold. */
guint64 query_options_get_k(const QueryOptions *query);
gboolean query_options_has_groups(const QueryOptions *query);
GroupScore query_options_get_group_score(const QueryOptions *query);
/* The metric asked for, or else the gallery's own. Fails where there is none, or it does not suit the gallery. */
const Metric *query_options_get_metric(const QueryOptions *query, const RiffleGallery *gallery, GError **error);

/* Refuses options that have no meaning together, on any gallery. */
gboolean query_options_check_meaning(const QueryOptions *query, GError **error);

/* What a query is to be loaded for. */
typedef struct {
  const RiffleGallery *gallery;
  const RiffleGallery *probes; /* paired with it; NULL where they are not known yet, and under --self */
  GCancellable *cancellable;
} QueryTarget;

/* Checks the whole query, reads its files, and fills in what the gallery's format implies. It borrows nothing
 * afterwards. Loading it again costs nothing. */
gboolean query_options_load(QueryOptions *query, const QueryTarget *target, GError **error);

/* These are for a loaded query. */
const RiffleGroups *query_options_get_probe_groups(const QueryOptions *query);
/* Whether its matches say which rotation was best. */
gboolean query_options_gives_shifts(const QueryOptions *query);
