/* Hands a collector's matches to the caller, as batches of plain arrays. */
#pragma once

#include "match/collector.h"
#include "riffle.h"

typedef struct {
  RiffleResultsFunc func; /* or NULL, to count them only */
  gpointer data;
  GCancellable *cancellable;
  guint64 matches; /* delivered so far */
} Recipient;

/* Every probe is in some batch, even one with no match. */
gboolean deliver(Collector *collector, const Probes *probes, const Scoring *scoring, Recipient *recipient,
                 GError **error);
