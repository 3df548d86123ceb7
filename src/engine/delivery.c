#include "engine/delivery.h"

#include "support/error.h"

#include <math.h>

/* Enough matches for all cores to share the writing of them. */
#define BATCH_SIZE 65536

struct Delivery {
  Recipient *recipient;
  guint64 first, probe; /* the batch's first probe and its last */
  gsize size;
  guint64 offsets[BATCH_SIZE + 1];
  gint64 records[BATCH_SIZE];
  double scores[BATCH_SIZE];
};

Delivery *delivery_new(Recipient *recipient, guint64 first_probe) {
  Delivery *delivery = g_new(Delivery, 1);
  delivery->recipient = recipient;
  delivery->first = delivery->probe = first_probe;
  delivery->size = delivery->offsets[0] = 0;
  return delivery;
}

/* The next batch starts with `next_probe`. */
static gboolean send(Delivery *delivery, guint64 next_probe, GError **error) {
  Recipient *recipient = delivery->recipient;
  RiffleBatch batch = {.first_probe = delivery->first,
                       .probe_count = delivery->probe - delivery->first + 1,
                       .offsets = delivery->offsets,
                       .records = delivery->records,
                       .scores = delivery->scores};
  delivery->offsets[batch.probe_count] = delivery->size;
  recipient->matches += delivery->size;
  if (g_cancellable_set_error_if_cancelled(recipient->cancellable, error))
    return FALSE;
  if (recipient->func && !recipient->func(&batch, recipient->data, error))
    return FALSE;
  delivery->first = delivery->probe = next_probe;
  delivery->size = 0;
  return TRUE;
}

static gboolean advance_to(Delivery *delivery, guint64 probe, GError **error) {
  while (delivery->probe < probe) {
    gboolean is_full = delivery->probe - delivery->first + 1 == BATCH_SIZE || delivery->size == BATCH_SIZE;
    if (!is_full) {
      delivery->probe++;
      delivery->offsets[delivery->probe - delivery->first] = delivery->size;
    } else if (!send(delivery, delivery->probe + 1, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

gboolean delivery_add(Delivery *delivery, guint64 probe, gint64 record, double score, GError **error) {
  if (isinf(score) && !delivery->recipient->takes_a_share)
    return fail(error, RIFFLE_ERROR_INPUT,
                "the score of probe %" G_GUINT64_FORMAT " and record %" G_GINT64_FORMAT
                " overflows float64, as values above about 1e150 can; scale the vectors down, or use --metric cosine",
                probe, record);
  if (!advance_to(delivery, probe, error))
    return FALSE;
  if (delivery->size == BATCH_SIZE && !send(delivery, probe, error))
    return FALSE;
  delivery->records[delivery->size] = record;
  delivery->scores[delivery->size++] = score;
  return TRUE;
}

gboolean delivery_finish(Delivery *delivery, guint64 last_probe, GError **error) {
  return advance_to(delivery, last_probe, error) && send(delivery, 0, error);
}

typedef struct {
  Delivery *delivery;
  const Scoring *scoring;
  guint64 first_probe;
} Drain;

/* Equal keys stand together, and share the work of finding their score. */
static gboolean add_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  const Drain *drain = data;
  Delivery *delivery = drain->delivery;
  for (gsize i = 0; i < count;) {
    Key key = matches[i].key;
    double score = scoring_score(drain->scoring, key);
    if (!delivery_add(delivery, drain->first_probe + probe, (gint64)matches[i++].record, score, error))
      return FALSE;
    for (; i < count && matches[i].key == key && delivery->size < BATCH_SIZE; i++) {
      delivery->records[delivery->size] = (gint64)matches[i].record;
      delivery->scores[delivery->size++] = score;
    }
  }
  return TRUE;
}

gboolean deliver(Collector *collector, const Probes *probes, const Scoring *scoring, Recipient *recipient,
                 GError **error) {
  g_autofree Delivery *delivery = delivery_new(recipient, probes->first);
  return collector_drain(collector, add_matches, &(Drain){delivery, scoring, probes->first}, error) &&
         delivery_finish(delivery, probes->first + probes->count - 1, error);
}
