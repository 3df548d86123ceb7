/* What changed between two stored runs, and whether the later one passes a gate on its time. */
#pragma once

#include "compare/change.h"
#include "compare/stored-run.h"

#include <stdio.h>

typedef enum {
  RESULT_SLOWER,
  RESULT_FASTER,
  RESULT_SAME,
  RESULT_OPEN,         /* noise allows both slower and faster */
  RESULT_INCOMPARABLE, /* a run failed or was cut off */
  RESULT_COUNT
} ComparisonResult;

typedef enum {
  GATE_NONE, /* no limit was given */
  GATE_PASSED,
  GATE_OPEN, /* noise allows both sides of the limit */
  GATE_FAILED,
  GATE_UNJUDGED, /* the earlier run failed or was cut off */
  GATE_COUNT
} GateResult;

/* One side is NULL where only the other run has the part. */
typedef struct {
  const char *name;
  const RunPart *before, *after;
} PartChange;

typedef struct {
  const RunFact *before, *after;
} FactChange;

/* It points into both runs, which must outlive it. */
typedef struct {
  const StoredRun *before, *after;
  TimeChange time;
  ComparisonResult result;
  char *cause; /* of RESULT_INCOMPARABLE, as a clause; else NULL */
  double limit;
  GateResult gate;
  GArray *facts;                  /* of FactChange: those that differ */
  GArray *parts[PART_KIND_COUNT]; /* of PartChange, the largest change in time first */
} RunComparison;

/* `limit` is the share by which `after` may be slower, or NAN for no gate. Refuses runs of different kinds. */
RunComparison *run_comparison_new(const StoredRun *before, const StoredRun *after, double limit, GError **error);
void run_comparison_free(RunComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunComparison, run_comparison_free)

/* A part that a run lacks takes none of its time. NAN is unknown. */
double part_change_seconds(const PartChange *change);

/* The caller checks the stream for errors. */
void run_comparison_print(const RunComparison *comparison, FILE *stream);
void run_comparison_print_json(const RunComparison *comparison, FILE *stream);
