/* Holds the batches that leave a collector to a plain list of its matches. */
#include "engine/delivery.h"

#include "harness.h"
#include "support/random.h"
#include "support/units.h"

#include <math.h>

#define FIRST_PROBE 1000
#define RECORDS 1000000

/* Made-up matches, by probe and rank. */
typedef struct {
  Scoring scoring;
  Probes probes;
  GArray *candidates;
  guint64 k, memory_bytes;
  /* How far the batches have come. */
  gsize next;
  guint64 next_probe;
} Listing;

static void listing_clear(Listing *listing) {
  g_free(listing->probes.unscorable);
  g_array_unref(listing->candidates);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static Listing listing_of(const char *metric, ElementType type, guint32 probes, guint64 k, guint64 memory_bytes) {
  return (Listing){.scoring = scoring_of(choices_find(&metric_choices, metric, NULL), (Shape){.type = type}, type),
                   .probes = {.first = FIRST_PROBE, .count = probes, .unscorable = g_new0(gboolean, probes)},
                   .candidates = g_array_new(FALSE, FALSE, sizeof(Candidate)),
                   .k = k,
                   .memory_bytes = memory_bytes};
}

static void add_candidate(Listing *listing, guint32 probe, guint32 record, Key key) {
  g_array_append_vals(listing->candidates, &(Candidate){.key = key, .record = record, .probe = probe}, 1);
}

/* Scores fall with the rank, and some tie. */
static void add_fractions(Listing *listing, guint32 probe, guint32 count) {
  guint64 denominator = count + probe % 50;
  for (guint32 rank = 0; rank < count; rank++)
    add_candidate(listing, probe, probe % 1000 + rank, -(Key)(((count - rank + 1ULL) / 2 << 42) / denominator));
}

static gboolean check_batch(const RiffleBatch *batch, gpointer data, GError **error) {
  Listing *listing = data;
  g_assert_true(batch->first_probe == listing->next_probe || batch->first_probe + 1 == listing->next_probe);
  listing->next_probe = batch->first_probe + batch->probe_count;
  g_assert_cmpuint(batch->offsets[0], ==, 0);
  for (gsize i = 0; i < batch->probe_count; i++) {
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++) {
      g_assert_cmpuint(listing->next, <, listing->candidates->len);
      const Candidate *expected = &g_array_index(listing->candidates, Candidate, listing->next++);
      g_assert_cmpuint(batch->first_probe + i, ==, FIRST_PROBE + expected->probe);
      g_assert_cmpint(batch->records[at], ==, expected->record);
      g_assert_cmpfloat(batch->scores[at], ==, scoring_score(&listing->scoring, expected->key));
    }
  }
  return TRUE;
}

static gboolean collect_and_deliver(Listing *listing, Recipient *recipient, GError **error) {
  Query query = {.k = listing->k, .threshold = KEY_ANYTHING};
  g_autoptr(Collector) collector = collector_new(&query, &listing->probes, RECORDS, listing->memory_bytes, NULL);
  PairRange span = {.records = RECORDS, .probes = listing->probes.count};
  g_assert_true(
      collector_add(collector, &span, (Candidate *)listing->candidates->data, listing->candidates->len, NULL));
  listing->next = 0;
  listing->next_probe = FIRST_PROBE;
  return deliver(collector, &listing->scoring, recipient, error);
}

static void check_delivery(Listing *listing) {
  Recipient taker = {.func = check_batch, .data = listing}, counter = {0};
  g_assert_true(collect_and_deliver(listing, &taker, NULL));
  g_assert_cmpuint(listing->next, ==, listing->candidates->len);
  g_assert_cmpuint(listing->next_probe, ==, FIRST_PROBE + listing->probes.count);
  g_assert_cmpuint(taker.matches, ==, listing->candidates->len);
  g_assert_true(collect_and_deliver(listing, &counter, NULL));
  g_assert_cmpuint(counter.matches, ==, listing->candidates->len);
}

static void test_many_probes(void) {
  g_auto(Listing) listing = listing_of("tanimoto", ELEMENT_BITS, 250000, 5, GIB);
  /* The last probes, which have no match, fill a batch by themselves. */
  for (guint32 probe = 0; probe < 110000; probe++)
    add_fractions(&listing, probe, random_at(1, probe) % 6);
  check_delivery(&listing);
  listing.k = 0;
  check_delivery(&listing);
}

static void test_long_lists(void) {
  g_auto(Listing) listing = listing_of("tanimoto", ELEMENT_BITS, 6, 300000, GIB);
  const guint32 counts[] = {262144, 0, 300000, 1, 16383, 0};
  for (guint32 probe = 0; probe < G_N_ELEMENTS(counts); probe++)
    add_fractions(&listing, probe, counts[probe]);
  check_delivery(&listing);
  listing.k = 0;
  check_delivery(&listing);
  /* With so little memory, the matches pass through a file. */
  listing.memory_bytes = 4 * MIB;
  check_delivery(&listing);
}

/* Under `l2` an infinite score is the worst, and under `dot` the best. */
static void test_overflow(void) {
  const char *metrics[] = {"l2", "dot"};
  for (guint32 is_best = 0; is_best < 2; is_best++) {
    g_auto(Listing) listing = listing_of(metrics[is_best], ELEMENT_FLOAT64, 2, 3, GIB);
    const KeyEncoding *code = listing.scoring.code;
    add_candidate(&listing, 1, 7, code->worst_key(is_best ? -INFINITY : 1));
    add_candidate(&listing, 1, 8, code->worst_key(is_best ? 1 : INFINITY));
    Recipient recipients[] = {{.func = check_batch, .data = &listing}, {0}};
    for (gsize i = 0; i < G_N_ELEMENTS(recipients); i++) {
      g_autoptr(GError) error = NULL;
      g_assert_false(collect_and_deliver(&listing, &recipients[i], &error));
      g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_INPUT);
      g_assert_nonnull(strstr(error->message, is_best ? "probe 1001 and record 7" : "probe 1001 and record 8"));
      recipients[i].takes_a_share = TRUE;
      g_assert_true(collect_and_deliver(&listing, &recipients[i], NULL));
    }
  }
}

static void test_cancelled(void) {
  g_auto(Listing) listing = listing_of("tanimoto", ELEMENT_BITS, 1, 0, GIB);
  add_fractions(&listing, 0, 3);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  Recipient recipients[] = {{check_batch, &listing, cancellable}, {.cancellable = cancellable}};
  for (gsize i = 0; i < G_N_ELEMENTS(recipients); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_false(collect_and_deliver(&listing, &recipients[i], &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_cmpuint(listing.next, ==, 0);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/delivery/many-probes", test_many_probes);
  g_test_add_func("/delivery/long-lists", test_long_lists);
  g_test_add_func("/delivery/overflow", test_overflow);
  g_test_add_func("/delivery/cancelled", test_cancelled);
  return harness_run();
}
