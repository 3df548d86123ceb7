/* One run of a job. The engine thread executes it, and never waits for the main thread, which polls it. */
#pragma once

#include "match/pass-log.h"
#include "model/task.h"
#include "results/match-list.h"
#include "trace/store.h"

/* What was known at the last poll. Pointers are NULL until then, and last as long as the run. Times count from the
 * trace's origin, as the timeline's do. */
typedef struct {
  RunState state;
  GError *error; /* of a failed run */
  RiffleGallery *gallery, *probes;
  double ceiling; /* the link's measured upload rate in bytes a second, or 0 */
  RifflePlacementStats placement;
  gint64 started_at;
  gint64 placed_at; /* 0 until the gallery is placed */
  guint64 passes;
  RifflePassStats pass;  /* the latest; while passes race by, one is held long enough to be read */
  double search_seconds; /* of all passes */
  MatchList *matches;
  gint64 elapsed;
  Trace *recent; /* once it has ended with a whole pass: as `pass_log_dup_recent_trace` */
} RunFacts;

typedef struct Run Run;

/* Copies `spec`. */
Run *run_new(const JobSpec *spec, gboolean until_stopped);
/* A run until stopped that goes on in the trace of `earlier`. */
Run *run_new_after(const Run *earlier, const JobSpec *spec);
/* Before it starts: makes it the trial of a fix, which `before` and its `timing` lack. Where there is time, it then
 * times more passes with each, so that a gain can be told from noise. A `repeats` above 0 stands for that option. */
void run_make_trial(Run *run, const JobSpec *before, const Timing *timing, guint repeats);
Run *run_ref(Run *run);
void run_unref(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_unref)

/* What the engine thread is given. The rest is for the main thread. */
Task *run_get_task(Run *run);
/* Brings the facts up to date. */
void run_poll(Run *run);

const RunFacts *run_get_facts(const Run *run);
Trace *run_get_trace(const Run *run);
const JobSpec *run_get_spec(const Run *run);
Progress *run_get_progress(Run *run);
gboolean run_is_until_stopped(const Run *run);
/* Whether its trace holds the runs of earlier settings too. */
gboolean run_follows_another(const Run *run);
/* Any thread may use the result. */
PassLog *run_get_passes(const Run *run);
/* Of a trial that has finished: the passes without the fix. */
Timing run_get_control(const Run *run);
