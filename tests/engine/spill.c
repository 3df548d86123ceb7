/* Holds the sorting of a threshold's matches to qsort(), in memory and through a file. */
#include "engine/select/spill.h"

#include "harness.h"
#include "support/units.h"

#include <stdlib.h>

typedef struct {
  guint32 probe;
  Match match;
} Entry;

static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  if (a->probe != b->probe)
    return a->probe < b->probe ? -1 : 1;
  return match_precedes(b->match, a->match) - match_precedes(a->match, b->match);
}

typedef struct {
  const Entry *next, *end;
} Expected;

static gboolean check_matches(guint32 probe, const Match *matches, gsize count, gpointer data, GError **error) {
  Expected *expected = data;
  g_assert_cmpuint(count, >, 0);
  g_assert_cmpuint(count, <=, expected->end - expected->next);
  for (gsize i = 0; i < count; i++, expected->next++) {
    g_assert_cmpuint(probe, ==, expected->next->probe);
    g_assert_cmpint(matches[i].key, ==, expected->next->match.key);
    g_assert_cmpuint(matches[i].record, ==, expected->next->match.record);
  }
  return TRUE;
}

/* A third of the matches belong to the last probe, keys tie often, and records need more than 32 bits. */
static void check_order(guint32 probes, gsize count, guint64 memory_bytes) {
  g_autoptr(GRand) random = g_rand_new_with_seed(g_test_rand_int());
  g_autoptr(Spill) spill = spill_new(probes, memory_bytes);
  g_autofree Entry *entries = g_new(Entry, count + 1);
  Buckets *buckets = NULL;
  guint64 room = 0;
  for (gsize i = 0; i < count; i++) {
    entries[i] = (Entry){.probe = i % 3 == 0 ? probes - 1 : g_rand_int(random) % probes,
                         .match = {.key = (Key)g_rand_int_range(random, -20, 20) * ((Key)1 << i % 2 * 50),
                                   .record = (guint64)g_rand_int_range(random, 0, 1 << 28) << 20 | i}};
    if (room == 0)
      buckets = spill_make_room(spill, &room, NULL);
    g_assert_true(buckets_add(buckets, i % BUCKET_LANES, entries[i].probe, entries[i].match));
    room--;
  }
  qsort(entries, count, sizeof *entries, compare_entries);
  Expected expected = {.next = entries, .end = entries + count};
  g_assert_true(spill_drain(spill, &(MatchSink){.add = check_matches, .data = &expected}, NULL));
  g_assert_true(expected.next == expected.end);
}

static void test_in_memory(void) {
  const guint32 probes[] = {1, 2, 256, 257, 70001, 1 << 22};
  for (gsize i = 0; i < G_N_ELEMENTS(probes); i++) {
    check_order(probes[i], 0, GIB);
    check_order(probes[i], 20000, GIB);
  }
  check_order(1000, 600000, GIB);
}

/* The least memory holds 1,024 matches. */
static void test_through_a_file(void) {
  const gsize counts[] = {1024, 1025, 2048, 30000};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    check_order(1, counts[i], 0);
    check_order(999, counts[i], 0);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/spill/in-memory", test_in_memory);
  g_test_add_func("/spill/through-a-file", test_through_a_file);
  return harness_run();
}
