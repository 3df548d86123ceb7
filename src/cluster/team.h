/* Several processes that run one job. Each searches its share of the gallery, and rank 0 merges and writes. */
#pragma once

#include "engine/delivery.h"
#include "engine/report.h"

/* How messages travel to rank 0, in order. The processes must run the same build, and start the job together. */
typedef struct Team {
  guint rank, size;
  guint local_rank, local_size; /* among those on this machine */
  /* Returns once rank 0 is receiving it. */
  void (*send)(const void *message, gsize length);
  /* Fails with that rank's error, if it has failed, or once the job is cancelled. */
  GBytes *(*receive)(guint rank, GError **error);
} Team;

/* Fails on rank 0 unless every rank has read as many records and probes. */
gboolean team_check_inputs(const Team *team, guint64 records, guint64 probes, GError **error);

/* One pass's matches on their way. Every rank gives its own to `relay_results`. */
typedef struct Relay Relay;

/* Rank 0 passes each probe's best `k`, or with 0 all, on to `recipient`. `direction` is the metric's. */
Relay *relay_new(const Team *team, int direction, guint64 k, Recipient recipient);
void relay_free(Relay *relay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relay, relay_free)

/* A RiffleResultsFunc whose data is the Relay. */
gboolean relay_results(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **error);
/* On rank 0, the reports then stand for the whole team. */
gboolean relay_finish(Relay *relay, PlacementReport *placement, PassReport *pass, GError **error);

gboolean team_gather_reports(const Team *team, PlacementReport *placement, PassReport *pass, GError **error);
/* Appends the others' traces to rank 0's, each as a process of its own. */
gboolean team_gather_traces(const Team *team, Trace *trace, GError **error);
