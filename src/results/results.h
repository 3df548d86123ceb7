/* Writes matches in the format that a file's extension names. */
#pragma once

#include "gallery/gallery.h"
#include "gallery/sets/groups.h"
#include "results/score-text.h"

/* What a line of results is. */
typedef enum {
  RESULTS_PAIRS,    /* probe rank record score */
  RESULTS_GROUPS,   /* probe_group rank record_group score */
  RESULTS_CLUSTERS, /* record cluster; they arrive as a probe and its one match */
} ResultsKind;

typedef struct {
  const char *path;        /* NULL: TSV on standard output */
  const char *scores_path; /* NULL: none */
  gboolean scores_only;    /* writes nothing for `path` */
  RiffleGallery *gallery, *probes;
  guint64 k; /* 0: any number of matches a probe */
  ScoreType score_type;
  ResultsKind kind;
  RiffleGroups *record_groups, *probe_groups; /* NULL where that side has none */
  gboolean has_shifts, has_reverse_scores;
} ResultsSpec;

/* A copy without the paths, and with references of its own. */
ResultsSpec results_spec_copy(const ResultsSpec *spec);
void results_spec_clear(ResultsSpec *spec);
/* How many probes, or groups of them, the results are for. */
guint64 results_spec_count_lists(const ResultsSpec *spec);

typedef struct Results Results;

/* Opens the files at once, so that a path or format that cannot work is refused before the search. */
Results *results_new(const ResultsSpec *spec, GError **error);
/* Without a commit, leaves no file behind. */
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* A RiffleBatchFunc whose data is the Results. One probe's matches may continue over several calls. */
gboolean results_write(const RiffleBatch *batch, gpointer data, GError **error);
/* Ends the files and writes them out; `results_commit` then gives them their names. */
gboolean results_finish(Results *results, GError **error);
gboolean results_commit(Results *results, GError **error);
