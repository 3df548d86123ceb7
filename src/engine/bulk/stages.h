/* The samples that go before a scan in which the device selects.
 *
 * Each sample has 16 times the records of the one before, and gives each probe an estimated limit for the next. So no
 * stage lets many more records through than are wanted, whatever the gallery's order. The last stage is the scan
 * itself, which proves a probe's limit by finding enough records within it. */
#pragma once

#include <glib.h>

/* The most that kernels/select.cl can select for a probe. */
#define MAX_SELECTED 1024
/* Enough for the 2^30 records of the longest scan. */
#define MAX_STAGES 8

typedef struct {
  guint shift; /* the stage takes one record of each 2^shift */
  guint rank;  /* of the candidate that gives the next limit, from 1; in the last stage, how many are wanted */
} Stage;

typedef struct {
  guint count;
  Stage stages[MAX_STAGES]; /* the last first */
} Stages;

/* `passing_share` of the records are expected to pass the limits that the host has. A stage of at most
 * `most_unfiltered` records needs no sample. */
Stages stages_plan(guint64 records, guint wanted, double passing_share, guint most_unfiltered);
/* How many candidates of a probe the last stage should expect. */
guint64 stages_expect(guint wanted);
