/* What limits a run, what each fault costs, and what to change. */
#pragma once

#include "diagnose/figures.h"
#include "diagnose/finding.h"
#include "diagnose/host-stage.h"
#include "diagnose/profile.h"

#include <math.h>

typedef struct {
  /* The range to judge in place of the run, in nanoseconds from the trace's origin. G_MININT64 and G_MAXINT64 stand for
   * the run's own start and end. Faults of correctness are sought in the whole trace. */
  gint64 from, to;
  double min_share_lost; /* findings that cost less of the run, from 0 to 1, are dropped */
} DiagnosisOptions;

#define DIAGNOSIS_DEFAULTS ((DiagnosisOptions){.from = G_MININT64, .to = G_MAXINT64, .min_share_lost = 0.05})

static inline gboolean diagnosis_options_have_range(const DiagnosisOptions *options) {
  return options->from != G_MININT64 || options->to != G_MAXINT64;
}

typedef enum {
  VERDICT_LINK,
  VERDICT_KERNEL,
  VERDICT_HOST,
  VERDICT_LATENCY,
  VERDICT_COUNT
} Verdict;

/* "link-bound" */
const char *verdict_name(Verdict verdict);
/* What fills that part of the run: "the link is busy". */
const char *verdict_activity(Verdict verdict);

typedef struct {
  guint64 count, bytes;
  double seconds; /* their durations added up, even where they ran at once */
} TransferTotal;

/* In bytes a second, or NAN where they took no time. */
static inline double transfer_total_rate(const TransferTotal *total) {
  return total->seconds > 0 ? (double)total->bytes / total->seconds : NAN;
}

/* The parts of a program's wall time, which add up to it. */
typedef enum {
  WALL_RUN,
  WALL_FIRST_BUILDS,
  WALL_SETUP,       /* all other OpenCL calls outside the run */
  WALL_BEFORE_WORK, /* outside OpenCL, before the run ends */
  WALL_AFTER_WORK,
  WALL_HASHING, /* by the recorder */
  WALL_PART_COUNT
} WallPart;

/* "first builds" */
const char *wall_part_name(WallPart part);

/* The pauses between the same two calls, as far as the devices stood idle in them. */
typedef struct {
  const char *after, *before;        /* the calls' names, which are static or interned */
  guint32 after_stack, before_stack; /* indices of the side tables */
  guint64 count;
  double seconds;
  double processor_seconds; /* of those, on a core; NAN where the trace does not say */
} GapTotal;

/* A rule that the trace cannot support. Both strings are static. */
typedef struct {
  const char *rule, *reason;
} Unchecked;

#define UNTIMED_REASON "the trace's times cannot be judged"

/* Plain data, which outlives its table. */
typedef struct {
  DiagnosisOptions options;
  TraceFacts facts;
  SideTables *side_tables;
  gboolean is_own;  /* a run of Riffle's engine, of which only the searches are judged */
  char *devices;    /* their names */
  char *unrecorded; /* a sentence on the commands that the program fetched and the trace lacks, or NULL */
  guint64 commands;
  double seconds;
  double working_seconds; /* the run less its set-up and long pauses, of which a finding must cost its share */
  double wall_seconds[WALL_PART_COUNT];
  GArray *gaps; /* of GapTotal, the longest first: those from the first command to the last, or in the range */
  /* Why the trace supports no verdict, as a clause; else NULL. Where it is set, `verdict` means nothing. */
  char *no_verdict;
  /* Whether the trace's times can be judged. If not, there is no verdict, `busy_seconds` and the figures that need the
   * device's clock are NAN, and the only findings are faults of correctness and `unused-buffer`. */
  gboolean is_timed;
  gboolean losses_are_least; /* several devices worked at once, so a fault may cost more than its finding says */
  Verdict verdict;
  double busy_seconds[VERDICT_COUNT];     /* these may overlap; the longest gives the verdict */
  double stage_seconds[HOST_STAGE_COUNT]; /* parts of the host's time, in Riffle's own runs */
  Figures figures;                        /* of the run */
  Profile profile;                        /* of the whole trace, or of the range where one is given */
  TransferTotal transfers[TRAFFIC_COUNT][MEMORY_COUNT];
  /* Of TimedCommand, by start: what every map, unmap and allocation that uploads was found to move, and when. */
  GArray *maps;
  GArray *findings;  /* of Finding: faults of correctness, then the costliest, then any stage of the host */
  GArray *unchecked; /* of Unchecked */
} Diagnosis;

/* `options` may be NULL for the defaults. A table may be diagnosed any number of times. */
Diagnosis *diagnosis_new(OperationTable *table, const DiagnosisOptions *options);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

static inline const Finding *diagnosis_get_finding(const Diagnosis *diagnosis, guint index) {
  return &g_array_index(diagnosis->findings, Finding, index);
}

/* All parts of the wall time together. */
double diagnosis_wall_seconds(const Diagnosis *diagnosis);
/* What the cures would save of the run, over all its findings; 0 where they cover none. */
double diagnosis_covered_seconds(const Diagnosis *diagnosis);
/* A time as a share of the run, from 0 to 1. */
double diagnosis_share(const Diagnosis *diagnosis, double seconds);
