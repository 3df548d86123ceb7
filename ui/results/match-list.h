/* The matches of one pass, kept for the table and for export. One thread fills it; then any may read it. */
#pragma once

#include "job/truth.h"
#include "results/results.h"

typedef struct {
  guint64 probe;
  gint64 record;
  double score;
} MatchRow;

typedef struct {
  RiffleGallery *gallery, *probes;
  ScoreType score_type;
  guint64 k;     /* 0: any number of matches a probe */
  GArray *rows;  /* of MatchRow: the first `most_rows` matches, by probe and then rank */
  guint64 total; /* with those that were not kept */
  guint most_rows;
  PairReader *pairs; /* NULL until it has its inputs */
  Truth *truth;      /* or NULL */
} MatchList;

MatchList *match_list_new(RiffleGallery *gallery, RiffleGallery *probes, ScoreType score_type, guint64 k,
                          guint most_rows);
MatchList *match_list_ref(MatchList *list);
void match_list_unref(MatchList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MatchList, match_list_unref)

/* Keeps references to what a job's `on_inputs` hook gets. */
void match_list_set_inputs(MatchList *list, PairReader *pairs, Truth *truth);
/* Takes a batch as a RiffleResultsFunc gets it. */
void match_list_append(MatchList *list, guint64 first_probe, gsize probe_count, const guint64 *offsets,
                       const gint64 *records, const double *scores);

static inline const MatchRow *match_list_get(const MatchList *list, guint index) {
  return &g_array_index(list->rows, MatchRow, index);
}

guint match_list_get_rank(const MatchList *list, guint index);
/* "Score (hamming)" */
char *match_list_dup_score_title(const MatchList *list);
