/* Hands matches to the caller, as batches of plain arrays. */
#pragma once

#include "engine/select/collector.h"
#include "riffle.h"

typedef struct {
  RiffleBatchFunc func; /* or NULL, to count them only */
  gpointer data;
  GCancellable *cancellable;
  guint64 matches; /* delivered so far */
  /* The matches are one rank's, and others' may yet displace them, so a score that overflowed is no error. */
  gboolean takes_a_share;
} Recipient;

typedef struct Delivery Delivery;

/* Free it with g_free. */
Delivery *delivery_new(Recipient *recipient, guint64 first_probe);
/* By probe, then rank. */
gboolean delivery_add(Delivery *delivery, guint64 probe, gint64 record, double score, GError **error);
/* Every probe up to the last is in some batch, even one with no match. */
gboolean delivery_finish(Delivery *delivery, guint64 last_probe, GError **error);

gboolean deliver(Collector *collector, const Scoring *scoring, Recipient *recipient, GError **error);
