/* One side of a comparison: what a trace, or a file of `riffle match --stats`, says of its run. */
#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/operation-table.h"

typedef enum {
  STORED_RUN_STATS,
  STORED_RUN_SEARCHES, /* a trace of Riffle's engine */
  STORED_RUN_PROGRAM,  /* a trace of any other program */
  STORED_RUN_KIND_COUNT
} StoredRunKind;

typedef enum {
  PART_KERNEL,
  PART_TRANSFER,
  PART_FINDING,
  PART_CALL,
  PART_KIND_COUNT
} PartKind;

/* A kernel, a kind of transfer, a finding or an OpenCL function. Where a run has passes, the figures are the mean
 * pass's. NAN is unknown or does not apply. */
typedef struct {
  const char *name; /* interned */
  double count, bytes, seconds;
} RunPart;

/* Something that two runs may differ in, such as "records". Both strings are interned. */
typedef struct {
  const char *name, *value;
  gboolean is_work; /* it says what was done or where, and not how */
  double amount;    /* above 0 where the value is a measure that varies a little by itself */
} RunFact;

typedef struct {
  char *name; /* of its file */
  StoredRunKind kind;
  GArray *passes; /* of double: the seconds of each. A program's whole run is its only pass */
  GArray *turns;  /* of double: that pass, cut into the turns of its loop; empty where they cannot be told */
  GArray *facts;  /* of RunFact */
  GArray *parts[PART_KIND_COUNT]; /* of RunPart */
  char *flaw;                     /* why its time is not that of the whole work, as a clause; or NULL */
  char *doubt;                    /* why its trace supports no verdict, as a clause; or NULL */
  double setup_seconds;           /* before its passes; NAN where it is unknown */
  guint64 failed_calls;           /* of those that build, transfer, launch or wait */
  int exit_code;                  /* of a captured program */
} StoredRun;

/* Is given a trace's table before it is diagnosed. */
typedef void (*PrepareTableFunc)(OperationTable *table);

/* Tells a trace from stats by the file's contents. Either may be gzipped. */
StoredRun *stored_run_load(const char *path, PrepareTableFunc prepare, Progress *progress, GCancellable *cancellable,
                           GError **error);
void stored_run_free(StoredRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredRun, stored_run_free)

/* The `turns` of a program's trace, for a caller that has diagnosed its table already. */
GArray *table_dup_turns(OperationTable *table, const Diagnosis *diagnosis);

/* The rest is for the two readers. */

void stored_run_add_fact(StoredRun *run, const char *name, const char *value, gboolean is_work);
/* `text` is the whole file. */
gboolean stored_run_read_stats(StoredRun *run, const char *text, GError **error);
void stored_run_read_table(StoredRun *run, OperationTable *table);
