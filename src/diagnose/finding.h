/* What one rule found. */
#pragma once

#include "cure/cures.h"

#define FINDING_MAX_OPTIONS 2

/* An option of `riffle match` by its long name, as `riffle_options_set` takes it. */
typedef struct {
  const char *name;
  char value[32];
} FindingOption;

/* The calls of a finding that share one line of the user's code, or one function where lines are unknown. */
typedef struct {
  guint32 stack;              /* the costliest of their stacks, as an index of the side tables */
  gboolean has_other_callers; /* than the one that `stack` has */
  guint64 count, bytes;
  double seconds_lost;
} FindingSite;

/* Times are nanoseconds from the trace's origin, as on its timeline. */
typedef struct {
  const char *rule, *title; /* static */
  gboolean is_incorrect;    /* a fault of correctness, which loses no time */
  double seconds_lost;
  guint64 bytes_wasted; /* above 0 where the finding is priced in memory, and so is listed although it loses no time */
  char *evidence, *remedy;
  GArray *sites;                 /* of FindingSite, the costliest first */
  GArray *events;                /* the guint64 ids of the calls that show it */
  const char *work;              /* static: the name of the host's work that shows it, or NULL */
  gint64 begin, end;             /* of that work, or else of all those calls and their commands */
  gint64 worst_begin, worst_end; /* of the costliest */
  guint option_count;            /* above 0 where options cure a run of Riffle's own */
  FindingOption options[FINDING_MAX_OPTIONS];
  const Choice *cure;     /* the row of `cure_choices` that covers another program's fault, or NULL */
  double seconds_covered; /* the part of the loss that lies in the calls on which that cure would act */
} Finding;

void finding_clear(Finding *finding);
