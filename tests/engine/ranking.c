/* Holds the sorting of one probe's matches to qsort(), whether or not their keys and records fit in one word. */
#include "engine/select/ranking.h"

#include "harness.h"
#include "support/random.h"

#include <stdlib.h>

static int compare_matches(gconstpointer first, gconstpointer second) {
  const Match *a = first, *b = second;
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  return (a->record > b->record) - (a->record < b->record);
}

static guint64 random_bits(guint64 seed, guint64 index, guint bits) {
  return bits > 0 ? random_at(seed, index) >> (64 - bits) : 0;
}

/* The keys lie on both sides of zero, and the records start far from it. */
static void check_sort(gsize count, guint key_bits, guint record_bits) {
  guint64 seed = (guint32)g_test_rand_int(), half = key_bits > 0 ? (guint64)1 << (key_bits - 1) : 0;
  g_autofree Match *matches = g_new(Match, count);
  for (gsize i = 0; i < count; i++)
    matches[i] = (Match){.key = (Key)(random_bits(seed, 2 * i, key_bits) - half),
                         .record = 5000000000 + random_bits(seed, 2 * i + 1, record_bits)};
  g_autofree Match *expected = g_memdup2(matches, count * sizeof(Match));
  qsort(expected, count, sizeof(Match), compare_matches);
  matches_sort(matches, count);
  g_assert_cmpmem(matches, count * sizeof(Match), expected, count * sizeof(Match));
}

static void test_sort(void) {
  const gsize counts[] = {1, 2, 63, 64, 65, 300, 1024, 5001};
  const guint key_bits[] = {0, 1, 5, 23, 24, 25, 43, 44, 63, 64}, record_bits[] = {0, 1, 9, 20, 40};
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    for (gsize keys = 0; keys < G_N_ELEMENTS(key_bits); keys++) {
      for (gsize records = 0; records < G_N_ELEMENTS(record_bits); records++)
        check_sort(counts[i], key_bits[keys], record_bits[records]);
    }
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/ranking/sort", test_sort);
  return harness_run();
}
