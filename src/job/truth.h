/* Holds a search's matches against the known answers of --truth. One thread counts; after that, any may ask. */
#pragma once

#include "api/options.h"
#include "gallery/known-answers.h"

/* Declared here, so that every user of a job need not include the engine's scoring. See pair-reader.h. */
typedef struct PairReader PairReader;

typedef struct {
  guint64 k;     /* 0 where the search had only a threshold */
  guint64 known; /* the answers that it could have returned: at most k for a probe */
  guint64 found; /* with ties */
} Recall;

typedef enum {
  MATCH_WRONG, /* as is every match of a probe that has no known answer */
  MATCH_TIED,  /* it took the place of a known answer that has the same score, and so counts as right */
  MATCH_RIGHT,
} Judgement;

typedef struct Truth Truth;

/* Reads the file that `options` name. */
Truth *truth_open(const RiffleOptions *options, PairReader *pairs, GCancellable *cancellable, GError **error);
Truth *truth_ref(Truth *truth);
void truth_unref(Truth *truth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Truth, truth_unref)

/* Takes the batches of one pass, in order. */
void truth_count(Truth *truth, const RiffleBatch *batch);
/* Follows the last batch. It reads and scores the answers that were missed, to find those that lost only a tie. */
gboolean truth_finish(Truth *truth, GCancellable *cancellable, GError **error);

Recall truth_get_recall(const Truth *truth);
Judgement truth_judge(const Truth *truth, guint64 probe, guint64 record);
/* The probe's answers, by record. Sets `count`. */
const ProbeRecord *truth_get_answers(const Truth *truth, guint64 probe, guint *count);

/* From 0 to 1, or NAN where no answer is known. */
double recall_get_share(Recall recall);
/* "99.5% at k = 10: 995 of 1,000 known answers". Only a search that missed nothing reads 100%. */
char *recall_dup_text(Recall recall);
