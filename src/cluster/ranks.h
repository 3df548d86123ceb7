/* Several processes that run one job. Each searches its share of the gallery, and rank 0 merges and writes. */
#pragma once

#include "engine/report.h"
#include "trace/store.h"

/* How messages travel to rank 0, in order. The processes must run the same build, and start the job together. */
typedef struct Ranks {
  guint rank, size;
  guint local_rank, local_size; /* among those on this machine */
  /* Returns once rank 0 is receiving it. */
  void (*send)(const void *message, gsize length);
  /* Fails with that rank's error, if it has failed, or once the job is cancelled. */
  GBytes *(*receive)(guint rank, GError **error);
} Ranks;

/* Fails on rank 0 unless every rank has read as many records and probes. */
gboolean ranks_check_inputs(const Ranks *ranks, guint64 records, guint64 probes, GError **error);

/* Has the matcher merge its matches with the other ranks'. `ranks` must outlast its searches. */
void ranks_connect(const Ranks *ranks, RiffleMatcher *matcher);

/* On rank 0, the reports then stand for all the ranks. */
gboolean ranks_gather_reports(const Ranks *ranks, RifflePlacementStats *placement, RifflePassStats *pass,
                              GError **error);
/* Appends the others' traces to rank 0's, each as a process of its own. */
gboolean ranks_gather_traces(const Ranks *ranks, Trace *trace, GError **error);
