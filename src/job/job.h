/* A whole `riffle match`, from file names to written outputs, as the command line and the window both run it. */
#pragma once

#include "api/options.h"
#include "job/truth.h"
#include "results/results.h"
#include "support/progress.h"
#include "trace/store.h"

typedef struct {
  GStrv galleries; /* NULL-terminated, or NULL */
  GStrv probes;    /* the same; NULL under --self */
  RiffleOptions *options;
} JobSpec;

JobSpec *job_spec_new(void);
JobSpec *job_spec_copy(const JobSpec *spec);
void job_spec_free(JobSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSpec, job_spec_free)

/* Adds match's options to `context`, then parses `arguments`, whose first is the program's name. Files may be missing:
 * `job_run` says so. */
gboolean job_spec_parse(JobSpec *spec, GOptionContext *context, GStrv *arguments, GError **error);

struct QueryOptions;

/* Every member may be zero. The functions run on the thread that called `job_run`, in this order. */
typedef struct {
  Trace *trace; /* NULL: one is made where --trace needs it */
  Progress *progress;
  gboolean prints_results;   /* to standard output, where there is no -o */
  gboolean until_cancelled;  /* searches again and again; a cancel after the first pass is then a success */
  const struct Ranks *ranks; /* this process is one of several, and only rank 0 writes */
  gpointer data;
  void (*on_warning)(const char *text, gpointer data);
  void (*on_opened)(RiffleGallery *gallery, RiffleGallery *probes, ScoreType score_type, gpointer data);
  /* The query with its files read, and what its results will be. Both last until the run ends. */
  void (*on_query)(const struct QueryOptions *query, const ResultsSpec *results, gpointer data);
  /* For looking into the matches later. `truth` is NULL without --truth, and has counted by the first `on_pass`. */
  void (*on_inputs)(PairReader *pairs, Truth *truth, gpointer data);
  void (*on_devices_opened)(gpointer data); /* before any kernel is built */
  void (*on_placed)(const RifflePlacementStats *placement, gpointer data);
  RiffleBatchFunc on_results;                      /* of the first pass */
  void (*on_recall)(Recall recall, gpointer data); /* once, and only with --truth */
  /* `placement` has the memory peaks and the kernel as they now stand. */
  void (*on_pass)(const RifflePlacementStats *placement, const RifflePassStats *pass, gpointer data);
} JobHooks;

/* Keeps the files open and the gallery placed from run to run, until a file or an option that affects them changes.
 * Use from one thread at a time. A failed run leaves it fit for the next. */
typedef struct Job Job;

Job *job_new(void);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

gboolean job_run(Job *job, const JobSpec *spec, const JobHooks *hooks, GCancellable *cancellable, GError **error);
