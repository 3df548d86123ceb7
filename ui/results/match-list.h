/* The matches of one pass, kept for the table and for export. One thread fills it; then any may read it. */
#pragma once

#include "engine/query-options.h"
#include "job/truth.h"
#include "results/results.h"

/* Of a column of votes, shares or sizes, in pixels. */
#define SHORT_SCORE_WIDTH 104

/* With groups, the numbers are those of groups. With clusters, `probe` is a record and `record` is its cluster. */
typedef struct {
  guint64 probe;
  gint64 record;
  double score;
} MatchRow;

typedef enum {
  SIDE_PROBE,
  SIDE_RECORD,
} MatchSide;

typedef struct {
  ResultsSpec spec;
  GArray *rows;           /* of MatchRow: the first `most_rows` matches, by probe and then rank */
  GArray *shifts;         /* of gint32, one for each row; empty where the results have none */
  GArray *reverse_scores; /* of double, in the same way */
  guint64 total;          /* with those that were not kept */
  guint64 cluster_count;
  guint most_rows;

  GroupScore group_score;
  gboolean has_ratio, mutual;
  gboolean lists_pairs_once;  /* under the earlier of the two, as a search of the gallery itself may */
  Rotations rotations;        /* all zeros where there are none */
  RiffleSubset *probe_subset; /* the rows that were probes, or NULL for all */
  guint64 *probe_group_sizes; /* how many rows of each group are in that subset, or NULL */
  guint64 probe_count;        /* how many probes, or groups of them, were sought */
  PairReader *pairs;          /* NULL until it has its inputs */
  Truth *truth;               /* or NULL */
} MatchList;

MatchList *match_list_new(const ResultsSpec *spec, guint most_rows);
MatchList *match_list_ref(MatchList *list);
void match_list_unref(MatchList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MatchList, match_list_unref)

/* These two keep what a job's `on_query` and `on_inputs` hooks get. */
void match_list_set_query(MatchList *list, const QueryOptions *query);
void match_list_set_inputs(MatchList *list, PairReader *pairs, Truth *truth);
void match_list_append(MatchList *list, const RiffleBatch *batch);

static inline const MatchRow *match_list_get(const MatchList *list, guint index) {
  return &g_array_index(list->rows, MatchRow, index);
}

/* Under --self, a record that the subset leaves out is no probe, and neither is a group of such records alone. */
gboolean match_list_was_probe(const MatchList *list, guint64 probe);

/* These two are 0 where the results have none. */
gint32 match_list_get_shift(const MatchList *list, guint index);
double match_list_get_reverse_score(const MatchList *list, guint index);
guint match_list_get_rank(const MatchList *list, guint index);

/* Replaces the text of `label` with a group's label, or a row's id, on one line. It may be empty, and need not be
 * UTF-8. */
void match_list_read_label(const MatchList *list, MatchSide side, guint64 number, GString *label);
char *match_list_dup_label(const MatchList *list, MatchSide side, guint64 number);

/* Whether each score is that of a pair, and so in the threshold's unit. Votes, shares and sizes are not. */
gboolean match_list_has_pair_scores(const MatchList *list);
/* "Score (hamming)" */
char *match_list_dup_score_title(const MatchList *list);
/* A score or a reverse score, as the tables show it. */
char *match_list_dup_score_text(const MatchList *list, double score);
/* In pixels, for a column of scores. */
int match_list_get_score_width(const MatchList *list);
