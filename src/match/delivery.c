#include "match/delivery.h"

#define BATCH_SIZE 8192

typedef struct {
  const Scoring *scoring;
  Recipient *recipient;
  guint64 run_first;
  guint32 first, probe; /* the batch's first probe and its last, in the run */
  gsize size;
  guint64 offsets[BATCH_SIZE + 1];
  gint64 records[BATCH_SIZE];
  double scores[BATCH_SIZE];
} Batch;

/* The next batch starts with `next_probe`. */
static gboolean send(Batch *batch, guint32 next_probe, GError **error) {
  Recipient *recipient = batch->recipient;
  gsize probes = batch->probe - batch->first + 1;
  batch->offsets[probes] = batch->size;
  recipient->matches += batch->size;
  if (g_cancellable_set_error_if_cancelled(recipient->cancellable, error) ||
      (recipient->func && !recipient->func(batch->run_first + batch->first, probes, batch->offsets, batch->records,
                                           batch->scores, recipient->data, error)))
    return FALSE;
  batch->first = batch->probe = next_probe;
  batch->size = 0;
  return TRUE;
}

static gboolean advance_to(Batch *batch, guint32 probe, GError **error) {
  while (batch->probe < probe) {
    gboolean is_full = batch->probe - batch->first + 1 == BATCH_SIZE || batch->size == BATCH_SIZE;
    if (!is_full)
      batch->offsets[++batch->probe - batch->first] = batch->size;
    else if (!send(batch, batch->probe + 1, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean add_match(const ProbeMatch *match, gpointer data, GError **error) {
  Batch *batch = data;
  if (!advance_to(batch, match->probe, error) || (batch->size == BATCH_SIZE && !send(batch, batch->probe, error)))
    return FALSE;
  batch->records[batch->size] = (gint64)match->record;
  batch->scores[batch->size++] = scoring_score(batch->scoring, match->key);
  return TRUE;
}

gboolean deliver(Collector *collector, const Probes *probes, const Scoring *scoring, Recipient *recipient,
                 GError **error) {
  g_autofree Batch *batch = g_new0(Batch, 1);
  batch->scoring = scoring;
  batch->recipient = recipient;
  batch->run_first = probes->first;
  return collector_drain(collector, add_match, batch, error) && advance_to(batch, probes->count - 1, error) &&
         send(batch, 0, error);
}
