/* A finished trace with a name, which can be set beside another. Emits "studied". */
#pragma once

#include "chart/span.h"
#include "device/link-rate.h"
#include "diagnose/diagnosis.h"
#include "job/job.h"
#include "model/timing.h"

G_DECLARE_FINAL_TYPE(Recording, recording, RIFFLE, RECORDING, GObject)

struct _Recording {
  GObject parent;
  char *title;
  Trace *trace;
  LinkRate link;          /* zeros where the cached rates serve */
  gboolean was_stopped;   /* the user ended its program */
  gboolean is_unsaved;    /* it is of another program, and only the window has it */
  char *entry_id;         /* among the runs, or NULL */
  JobSpec *spec;          /* of its entry, or NULL */
  gboolean is_being_kept; /* it is on its way to the disk there */

  gboolean is_being_studied, has_lead;
  Diagnosis *diagnosis; /* NULL until it is studied */
  TrafficLanes *maps;   /* what its maps moved; it comes with the diagnosis */
  GArray *turns;        /* of a program's loop, in seconds; it comes with the diagnosis, and may be empty */
  /* Of its whole passes, or of a program's run. A maker that timed more passes than the trace holds may set it. It is
   * split once the recording is studied. */
  Timing timing;
  Span lead;       /* the median pass of a run of Riffle's own; else from the first command to the last */
  guint passes;    /* that the trace holds whole */
  gboolean is_own; /* a run of Riffle's engine */
};

/* Copies the title, and keeps a reference to the trace. */
Recording *recording_new(const char *title, Trace *trace);
/* Sets `lead`, `passes`, `timing` and `is_own`, unless it has them. Blocks. */
void recording_find_lead(Recording *self);
/* Starts to find its lead and diagnose it in the background, the first time that it is called. */
void recording_study(Recording *self);
/* Why its figures are not those of a whole pass or program, as in "was stopped"; or NULL. It needs its lead. */
const char *recording_why_partial(const Recording *self);
/* How much faster `after` is. Both must have been studied, and have a time. */
Speedup recordings_compare(const Recording *before, const Recording *after);

/* Puts it first in a store of recordings, and forgets the oldest where they are many or large. */
void recording_shelve(Recording *self, GListStore *shelf);
