#include "engine/delivery.h"

#include "engine/select/buckets.h"
#include "support/error.h"
#include "support/parallel.h"

#include <math.h>

#define BATCH_PROBES 65536
/* A batch has a piece for each thread, within these limits, so that its work is worth waking them all for. */
#define PIECE_MATCHES 16384
#define MIN_PIECES 4
#define MAX_PIECES 16
#define MAX_MEMO_BITS 12

/* Matches that have their places in the batch, but still lie in the collector. */
typedef struct {
  const Match *matches;
  guint32 start, end;
} Stretch;

struct Delivery {
  Recipient *recipient;
  guint64 first, probe; /* the batch's first probe and its last */
  gsize size, capacity;
  const Scoring *scoring; /* of the stretches */
  gsize stretch_count;
  Stretch stretches[BATCH_PROBES];
  guint64 offsets[BATCH_PROBES + 1];
  double *scores; /* they follow the records */
  gint64 records[];
};

static gsize bytes_for(gsize capacity) {
  return sizeof(Delivery) + capacity * (sizeof(gint64) + sizeof(double));
}

/* The arrays are left untouched, so that a few matches take only a few pages. */
static Delivery *start(Delivery *delivery, gsize capacity, Recipient *recipient, guint64 first_probe) {
  delivery->recipient = recipient;
  delivery->first = delivery->probe = first_probe;
  delivery->size = delivery->offsets[0] = delivery->stretch_count = 0;
  delivery->capacity = capacity;
  delivery->scoring = NULL;
  delivery->scores = (double *)(delivery->records + capacity);
  return delivery;
}

Delivery *delivery_new(Recipient *recipient, guint64 first_probe) {
  gsize capacity = (gsize)MIN_PIECES * PIECE_MATCHES;
  return start(g_malloc(bytes_for(capacity)), capacity, recipient, first_probe);
}

static const Stretch *find_stretch(const Delivery *delivery, gsize place) {
  gsize low = 0, high = delivery->stretch_count;
  while (high - low > 1) {
    gsize middle = low + (high - low) / 2;
    if (delivery->stretches[middle].start <= place)
      low = middle;
    else
      high = middle;
  }
  return &delivery->stretches[low];
}

/* The scores of recent keys. Counts and fractions take few values, and a fraction is slow to recover from its key. */
typedef struct {
  guint bits; /* of a slot's number */
  struct {
    Key key;
    double score;
  } slots[1 << MAX_MEMO_BITS];
} ScoreMemo;

static void memo_init(ScoreMemo *memo, guint64 matches) {
  memo->bits = MIN(g_bit_storage(matches / 8 + 1), MAX_MEMO_BITS);
  for (gsize i = 0; i < (gsize)1 << memo->bits; i++) {
    memo->slots[i].key = KEY_NOTHING;
    memo->slots[i].score = 0;
  }
}

static double memo_score(ScoreMemo *memo, const Scoring *scoring, Key key) {
  gsize slot = (guint64)key * 0x9e3779b97f4a7c15 >> (64 - memo->bits);
  if (memo->slots[slot].key != key) {
    memo->slots[slot].key = key;
    memo->slots[slot].score = scoring_score(scoring, key);
  }
  return memo->slots[slot].score;
}

static gboolean copy_piece(guint64 first, guint64 count, gpointer data, GError **error) {
  Delivery *delivery = data;
  ScoreMemo memo;
  memo_init(&memo, count);
  gsize place = delivery->stretches[0].start + first, end = place + count;
  for (const Stretch *stretch = find_stretch(delivery, place); place < end; stretch++) {
    const Match *match = stretch->matches + (place - stretch->start);
    for (gsize stop = MIN(stretch->end, end); place < stop; place++, match++) {
      delivery->records[place] = (gint64)match->record;
      delivery->scores[place] = memo_score(&memo, delivery->scoring, match->key);
    }
  }
  return TRUE;
}

static void copy_stretches(Delivery *delivery) {
  if (delivery->stretch_count == 0)
    return;
  guint64 count = delivery->size - delivery->stretches[0].start;
  parallel_for(count, count < (guint64)2 * PIECE_MATCHES ? count : PIECE_MATCHES, copy_piece, delivery, NULL);
  delivery->stretch_count = 0;
}

/* The next batch starts with `next_probe`. */
static gboolean send(Delivery *delivery, guint64 next_probe, GError **error) {
  Recipient *recipient = delivery->recipient;
  copy_stretches(delivery);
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
    gboolean is_full = delivery->probe - delivery->first + 1 == BATCH_PROBES || delivery->size == delivery->capacity;
    if (!is_full) {
      delivery->probe++;
      delivery->offsets[delivery->probe - delivery->first] = delivery->size;
    } else if (!send(delivery, delivery->probe + 1, error)) {
      return FALSE;
    }
  }
  return TRUE;
}

/* Leaves room in the batch for at least one more match of this probe. */
static gboolean make_room(Delivery *delivery, guint64 probe, GError **error) {
  if (!advance_to(delivery, probe, error))
    return FALSE;
  return delivery->size < delivery->capacity || send(delivery, probe, error);
}

static gboolean check_score(const Recipient *recipient, guint64 probe, gint64 record, double score, GError **error) {
  if (!isinf(score) || recipient->takes_a_share)
    return TRUE;
  return fail(error, RIFFLE_ERROR_INPUT,
              "the score of probe %" G_GUINT64_FORMAT " and record %" G_GINT64_FORMAT
              " overflows float64, as values above about 1e150 can; scale the vectors down, or use --metric cosine",
              probe, record);
}

gboolean delivery_add(Delivery *delivery, guint64 probe, gint64 record, double score, GError **error) {
  if (!check_score(delivery->recipient, probe, record, score, error) || !make_room(delivery, probe, error))
    return FALSE;
  delivery->records[delivery->size] = record;
  delivery->scores[delivery->size++] = score;
  return TRUE;
}

gboolean delivery_finish(Delivery *delivery, guint64 last_probe, GError **error) {
  return advance_to(delivery, last_probe, error) && send(delivery, 0, error);
}

typedef struct {
  Recipient *recipient;
  const Scoring *scoring;
  guint64 first_probe;
  Delivery *delivery; /* NULL where the matches are only counted */
} Drain;

/* Sums of integers never overflow. Other matches are in order, so an infinite score shows at one of their ends. */
static gboolean check_matches(const Drain *drain, guint32 probe, const Match *matches, gsize count, GError **error) {
  const Scoring *scoring = drain->scoring;
  if (scoring->integer_sums)
    return TRUE;
  if (!isinf(scoring_score(scoring, matches[0].key)) && !isinf(scoring_score(scoring, matches[count - 1].key)))
    return TRUE;
  for (const Match *match = matches; match < matches + count; match++) {
    double score = scoring_score(scoring, match->key);
    if (!check_score(drain->recipient, drain->first_probe + probe, (gint64)match->record, score, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean count_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  const Drain *drain = data;
  drain->recipient->matches += count;
  return check_matches(drain, probe, matches, count, error);
}

static gboolean check_not_cancelled(gpointer data, GError **error) {
  const Drain *drain = data;
  return !g_cancellable_set_error_if_cancelled(drain->recipient->cancellable, error);
}

/* This only gives the matches their places. All threads copy them once the batch is full. */
static gboolean add_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  const Drain *drain = data;
  Delivery *delivery = drain->delivery;
  if (!check_matches(drain, probe, matches, count, error))
    return FALSE;
  for (const Match *end = matches + count; matches < end;) {
    if (!make_room(delivery, drain->first_probe + probe, error))
      return FALSE;
    if (delivery->stretch_count == BATCH_PROBES)
      copy_stretches(delivery);
    gsize taken = MIN((gsize)(end - matches), delivery->capacity - delivery->size);
    delivery->stretches[delivery->stretch_count++] = (Stretch){matches, delivery->size, delivery->size + taken};
    delivery->size += taken;
    matches += taken;
  }
  return TRUE;
}

static gboolean release_matches(gpointer data, GError **error) {
  const Drain *drain = data;
  copy_stretches(drain->delivery);
  return TRUE;
}

gboolean deliver(Collector *collector, const Scoring *scoring, Recipient *recipient, GError **error) {
  Drain drain = {.recipient = recipient, .scoring = scoring, .first_probe = collector_get_first_list(collector)};
  if (!recipient->func)
    return collector_drain_into(collector, &(MatchSink){count_matches, check_not_cancelled, &drain}, error) &&
           check_not_cancelled(&drain, error);

  /* The rank that merges holds a batch from every other, so theirs stay small. */
  gsize pieces = recipient->takes_a_share ? MIN_PIECES : CLAMP(parallel_threads(), MIN_PIECES, MAX_PIECES);
  gsize capacity = pieces * PIECE_MATCHES;
  g_autofree Delivery *delivery = g_try_malloc(bytes_for(capacity));
  if (!delivery)
    return fail_for_match_memory(error);
  drain.delivery = start(delivery, capacity, recipient, drain.first_probe);
  delivery->scoring = scoring;
  return collector_drain_into(collector, &(MatchSink){add_matches, release_matches, &drain}, error) &&
         delivery_finish(delivery, drain.first_probe + collector_count_lists(collector) - 1, error);
}
