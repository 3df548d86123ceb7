/* The runs that follow each other on one timeline as the user edits a run until stopped. Each set of settings is a
 * stretch. Any other run is a tuning of one stretch. For the main thread. */
#pragma once

#include "match/run.h"

typedef struct {
  Run *run; /* NULL once it has ended and been taken */
  JobSpec *spec;
  char *change;   /* from the stretch before: "Chunk 16 MiB". NULL in the first, and where there is none */
  GArray *passes; /* of Span: the latest */
  Timing timing;
} Stretch;

typedef struct {
  Trace *trace;
  GPtrArray *stretches; /* of Stretch, the oldest first. Past a few, the oldest that is not the best is forgotten */
  gint64 updated_at;
} Tuning;

/* These two keep a reference to the run. */
Tuning *tuning_new(Run *first);
void tuning_add(Tuning *tuning, Run *run);
void tuning_free(Tuning *tuning);

/* Polls the runs that have given way, and takes in new passes now and then. Returns whether a stretch has changed. */
gboolean tuning_update(Tuning *tuning);
/* Hands over the oldest run that is left if it has ended; else NULL. */
Run *tuning_take_ended(Tuning *tuning);
/* Whether a run that has given way has yet to end. */
gboolean tuning_is_unwinding(const Tuning *tuning);

const Stretch *tuning_get_latest(const Tuning *tuning);
/* The last before the latest that has passes, or NULL. */
const Stretch *tuning_get_previous(const Tuning *tuning);
/* The fastest of those that seek the same matches as the latest, or NULL before any has a pass. */
const Stretch *tuning_get_best(const Tuning *tuning);
