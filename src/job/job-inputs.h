/* The files that a job reads. */
#pragma once

#include "engine/query-options.h"
#include "job/job.h"
#include "job/pair-reader.h"

typedef struct {
  RiffleGallery *gallery, *probes; /* the same under --self */
  QueryOptions query;              /* loaded */
  Scoring scoring;
  GPtrArray *warnings;  /* of strings */
  gboolean reads_pairs; /* set it before reading the updates, to have them kept in `updates` */
  NewIds *updates;
} Inputs;

/* `gallery` is NULL, or the spec's gallery as an earlier run opened it. */
gboolean inputs_open(Inputs *inputs, const JobSpec *spec, RiffleGallery *gallery, GCancellable *cancellable,
                     GError **error);
void inputs_clear(Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

/* Opens a file whose records must stand among the gallery's, and so take its type. */
RiffleGallery *inputs_open_beside(Inputs *inputs, const char *path, ReadOptions reading, GCancellable *cancellable,
                                  GError **error);
/* Reads the query's groups and subset. Call it after any updates have been read, since they may change ids. */
gboolean inputs_load_query(Inputs *inputs, const RiffleOptions *options, GCancellable *cancellable, GError **error);
/* What the loaded query's results will be. It borrows from `inputs`, and has no paths. */
ResultsSpec inputs_describe_results(const Inputs *inputs);
/* Reads pairs as the search will see them. Call it once, after any updates have been read. */
PairReader *inputs_new_pair_reader(Inputs *inputs);
/* Gives them to the matcher, which has yet to place the gallery. */
gboolean inputs_read_updates(Inputs *inputs, const RiffleOptions *options, RiffleMatcher *matcher,
                             GCancellable *cancellable, GError **error);

/* Refuses a spec whose files and options cannot go together, before anything is read. */
gboolean inputs_check(const JobSpec *spec, GError **error);
/* Every file that the spec reads. */
GStrv inputs_dup_paths(const JobSpec *spec);
