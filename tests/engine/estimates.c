/* Searches with a large k, whose bounds are estimated from a sample, and galleries that defeat the estimate. */
#include "engine/scan/estimate.h"
#include "engine/search-setup.h"

#include <math.h>
#include <string.h>

#define RECORDS 8000
#define PROBES 70
#define K 100
#define RESIDENT "transfer=resident k=" G_STRINGIFY(K)

static const Pairing pairings[] = {
    {.metric = "hamming", .gallery = ELEMENT_BITS, .dimension = 256},
    {.metric = "tanimoto", .gallery = ELEMENT_BITS, .dimension = 256},
    {.metric = "l2", .gallery = ELEMENT_UINT8, .dimension = 33},
    {.metric = "cosine", .gallery = ELEMENT_FLOAT32, .dimension = 100},
};

static Estimate estimate_for(const ReferenceTable *gallery, guint64 probes) {
  Estimate estimate = estimate_plan(gallery->count, gallery->shape.record_bytes, probes, K, FALSE);
  g_assert_cmpuint(estimate.sampled, >, 0);
  return estimate;
}

static void assert_passes(RiffleMatcher *matcher, const ReferenceTable *gallery, guint64 passes) {
  const RifflePassStats *pass = riffle_matcher_get_pass_stats(matcher);
  g_assert_cmpuint(pass->seed_records, >, 0);
  g_assert_cmpuint(pass->scanned_bytes, ==, passes * gallery->count * gallery->shape.record_bytes);
}

static void test_sample(void) {
  Estimate estimate = estimate_plan(1000003, 32, 2000, 1000, FALSE);
  g_assert_cmpuint(estimate.rank, <, 100);
  for (guint64 i = 1; i < estimate.sampled; i++)
    g_assert_cmpuint(estimate_sampled_record(&estimate, i - 1), <, estimate_sampled_record(&estimate, i));
  guint64 last = estimate_sampled_record(&estimate, estimate.sampled - 1);
  g_assert_true(last < estimate.records && last > estimate.records - 100);

  g_assert_cmpuint(estimate_plan(1000000, 32, 2000, 10, FALSE).sampled, ==, 0);
  g_assert_cmpuint(estimate_plan(1000000, 32, 2000, 500000, FALSE).sampled, ==, 0);
  g_assert_cmpuint(estimate_plan(1000000, 32, 1, 1000, FALSE).sampled, ==, 0);
  g_assert_cmpuint(estimate_plan(1000000000, 32, 8192, 100, TRUE).sampled, ==, 0);
}

/* Only the sampled records are near the probes that are `fooled`, so their estimates are far too tight. */
static void plant_in_sample(ReferenceTable *gallery, const ReferenceTable *probes, const guint64 *fooled, gsize count) {
  Estimate estimate = estimate_for(gallery, probes->count);
  for (guint64 i = 0; i < count * estimate.rank; i++)
    memcpy(table_row(gallery, estimate_sampled_record(&estimate, i)), table_row(probes, fooled[i % count]),
           gallery->shape.record_bytes);
}

static void test_proven_and_disproven(void) {
  static const guint64 fooled[] = {0, 33, PROBES - 1};
  for (gsize i = 0; i < G_N_ELEMENTS(pairings); i++) {
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    g_autoptr(ReferenceTable) gallery =
        table_new_random(shape_of(pairings[i].gallery, pairings[i].dimension), RECORDS, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(gallery->shape, PROBES, 2);
    search_setup_check(matcher, gallery, probes, RESIDENT " metric=%s", pairings[i].metric);
    assert_passes(matcher, gallery, 1);
    plant_in_sample(gallery, probes, fooled, G_N_ELEMENTS(fooled));
    g_autoptr(RiffleMatcher) afresh = riffle_matcher_new();
    search_setup_check_kernels(afresh, gallery, probes, RESIDENT " metric=%s", pairings[i].metric);
    assert_passes(afresh, gallery, 2);
  }
}

/* A probe that the threshold leaves with fewer than k matches is not short of any. */
static void test_threshold(void) {
  static const guint64 fooled[] = {5};
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), RECORDS, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(gallery->shape, PROBES, 2);
  search_setup_check(matcher, gallery, probes, RESIDENT " threshold=107");
  assert_passes(matcher, gallery, 1);
  plant_in_sample(gallery, probes, fooled, G_N_ELEMENTS(fooled));
  g_autoptr(RiffleMatcher) afresh = riffle_matcher_new();
  search_setup_check(afresh, gallery, probes, RESIDENT " threshold=107");
  assert_passes(afresh, gallery, 2);
}

static void test_ties_and_self(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 32 * (guint64)K, 1);
  for (guint64 row = 0; row < gallery->count; row += 3)
    memcpy(table_row(gallery, row), table_row(gallery, 1), gallery->shape.record_bytes);
  search_setup_check(matcher, gallery, NULL, RESIDENT " self=true");
  assert_passes(matcher, gallery, 1);
}

/* A sample in runs would be fooled by the clusters, and an evenly spaced one by the cycle. */
static void test_orders(void) {
  enum {
    SORTED,
    CLUSTERED,
    CYCLIC,
    ORDERS
  };
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_FLOAT32, 1), RECORDS, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(gallery->shape, PROBES, 2);
  guint64 stretch = RECORDS / estimate_for(gallery, PROBES).sampled;
  for (guint64 row = 0; row < PROBES; row++)
    *table_floats(probes, row) = row == 7 ? NAN : (float)(row * RECORDS) / PROBES;
  for (int order = 0; order < ORDERS; order++) {
    for (guint64 row = 0; row < RECORDS; row++) {
      const guint64 values[ORDERS] = {row, row / 40 * 40, row % stretch * RECORDS + row / stretch};
      *table_floats(gallery, row) = (float)values[order];
    }
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    search_setup_check(matcher, gallery, probes, RESIDENT " metric=l2");
    assert_passes(matcher, gallery, 1);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/estimates/sample", test_sample);
  g_test_add_func("/estimates/proven-and-disproven", test_proven_and_disproven);
  g_test_add_func("/estimates/threshold", test_threshold);
  g_test_add_func("/estimates/ties-and-self", test_ties_and_self);
  g_test_add_func("/estimates/orders", test_orders);
  return harness_run();
}
