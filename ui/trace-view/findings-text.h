/* A diagnosis in words, for its pane and as Markdown. */
#pragma once

#include "diagnose/diagnosis.h"
#include "model/timing.h"

/* Which findings have a Try Fix button. */
typedef enum {
  FIX_NOTHING,
  FIX_BY_OPTIONS, /* those that an option of `riffle match` puts right */
  FIX_BY_CURES,   /* those of another program that a cure covers */
} FixOffer;

/* A remedy, tried. Times are those of one pass, or of the whole of another program. */
typedef struct {
  const char *change; /* "Buffers 2" */
  Timing before;
  double predicted_seconds; /* NAN where there is no ground for one */
  Timing measured;          /* zeros while it runs */
  Speedup speedup;          /* once it is measured */
  const char *undo_action;  /* static; NULL where there is nothing to undo */

  /* Only a trial of the cures has these. */
  const char *outcome;       /* in place of the sentence about a pass */
  const char *results;       /* whether they were the same */
  const char *results_style; /* static: "success", "warning", "error" or NULL */
  const char *details;       /* a line for each cure */
} FixTrial;

/* "Link-bound: the link is busy for 97% of the time" */
char *findings_dup_verdict(const Diagnosis *diagnosis);
/* Sentences on what was judged, and what could not be. */
GStrv findings_dup_notes(const Diagnosis *diagnosis);
/* "210 ms lost, 26%" */
char *finding_dup_cost(const Diagnosis *diagnosis, const Finding *finding);
/* Its options as the sidebar has them: "Chunk 16 MiB and Buffers 2". */
char *finding_dup_change(const Finding *finding);
/* "With Buffers 2, a pass is 1.40 times as fast (1.30 to 1.50)" */
char *trial_dup_outcome(const FixTrial *trial);

/* For a bug report. `trial` may be NULL. */
char *findings_dup_markdown(const Diagnosis *diagnosis, const FixTrial *trial);
