/* One run of a job. The engine thread executes it, and never waits for the main thread, which polls it. */
#pragma once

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
  gint64 placed_at; /* 0 until the gallery is placed */
  guint64 passes;
  RifflePassStats pass;  /* the latest; while passes race by, one is held long enough to be read */
  double search_seconds; /* of all passes */
  MatchList *matches;
  gint64 elapsed;
} RunFacts;

typedef struct Run Run;

/* Copies `spec`. */
Run *run_new(const JobSpec *spec, gboolean until_stopped);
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
