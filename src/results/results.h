/* Writes matches in the format that a file's extension names. */
#pragma once

#include "gallery/gallery.h"
#include "results/score-text.h"

typedef struct {
  const char *path;        /* NULL: TSV on standard output */
  const char *scores_path; /* NULL: none */
  gboolean scores_only;    /* writes nothing for `path` */
  RiffleGallery *gallery, *probes;
  guint64 k; /* 0: any number of matches a probe */
  ScoreType score_type;
} ResultsSpec;

typedef struct Results Results;

/* Opens the files at once, so that a path or format that cannot work is refused before the search. */
Results *results_new(const ResultsSpec *spec, GError **error);
/* Without a commit, leaves no file behind. */
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* A RiffleResultsFunc whose data is the Results. One probe's matches may continue over several calls. */
gboolean results_write(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **error);
/* Ends the files and writes them out; `results_commit` then gives them their names. */
gboolean results_finish(Results *results, GError **error);
gboolean results_commit(Results *results, GError **error);
