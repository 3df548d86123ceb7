/* Every kind of query, and the sizes at which other matchers give up. */
#include "device/budget.h"
#include "engine/search-setup.h"

#include <string.h>

static void test_large_k(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 60000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 3, 2);
  search_setup_check_kernels(matcher, gallery, probes, "k=2049");
  search_setup_check_kernels(matcher, gallery, probes, "k=50000");
  search_setup_check(matcher, gallery, probes, "k=1000000000000");
}

static void test_results_beyond_memory(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 30000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 7, 2);
  search_setup_check(matcher, gallery, probes, "host-memory=256K threshold=256");
  search_setup_check(matcher, gallery, probes, "host-memory=256K k=20000");
  search_setup_check(matcher, gallery, probes, "host-memory=256K k=1000");
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->scanned_bytes, >, gallery->count * 32);
}

static void test_probe_counts(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 40, 1);
  g_autoptr(ReferenceTable) many = table_new_random(BITS(256), 70000, 2);
  g_autoptr(ReferenceTable) none = table_new_random(BITS(256), 0, 2);
  search_setup_check_kernels(matcher, gallery, many, "k=2");
  search_setup_check(matcher, gallery, many, "threshold=100");
  search_setup_check(matcher, gallery, none, "k=2");
}

static void test_thresholds(void) {
  static const char *const queries[] = {"threshold=112",
                                        "threshold=112.5 k=3",
                                        "threshold=0",
                                        "threshold=inf",
                                        "metric=tanimoto threshold=0.4",
                                        "metric=tanimoto threshold=0.375 k=5",
                                        "metric=tanimoto threshold=0",
                                        "metric=tanimoto threshold=1"};
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 3000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 12, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(queries); i++)
    search_setup_check_kernels(matcher, gallery, probes, "%s", queries[i]);
}

static void test_thresholds_of_another_unit(void) {
  static const struct {
    ElementType type;
    const char *words, *complaint;
  } cases[] = {
      {ELEMENT_BITS, "metric=tanimoto threshold=85", "from 0 to 1"},
      {ELEMENT_BITS, "metric=tanimoto threshold=-0.5", "from 0 to 1"},
      {ELEMENT_BITS, "metric=hamming threshold=-1", "0 or more"},
      {ELEMENT_BITS, "threshold=0.25", "--threshold 0.25 is no score under --metric hamming, which counts bits"},
      {ELEMENT_FLOAT32, "metric=cosine threshold=1.01", "from -1 to 1"},
      {ELEMENT_FLOAT32, "metric=cosine threshold=-2", "from -1 to 1"},
      {ELEMENT_UINT8, "metric=l2 threshold=-0.001", "0 or more"},
  };
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(ReferenceTable) table = table_new_random(shape_of(cases[i].type, 256), 3, 1);
    g_autoptr(GError) error = NULL;
    g_assert_null(search_setup_match(matcher, table, table, cases[i].words, &error));
    g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE);
    assert_contains(error->message, cases[i].complaint);
  }
}

static void test_tanimoto_corners(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 20, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 9, 2);
  memset(gallery->bytes, 0, 3 * gallery->shape.record_bytes);
  memset(probes->bytes, 0, 2 * gallery->shape.record_bytes);
  table_row(gallery, 2)[0] = 0x7f;
  memcpy(table_row(probes, 1), "\xff\x03", 2);
  search_setup_check_kernels(matcher, gallery, probes, "metric=tanimoto k=20");
  search_setup_check_kernels(matcher, gallery, probes, "metric=tanimoto k=1");
  g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, "metric=tanimoto threshold=0.7", NULL);
  g_assert_cmpuint(hits->len, ==, 1);
  g_assert_cmpfloat(g_array_index(hits, Hit, 0).score, ==, 0.7);
}

static void test_self(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 500, 1);
  for (guint64 row = 0; row < 100; row++)
    memcpy(table_row(gallery, 499 - 3 * row), table_row(gallery, row % 7), 32);
  search_setup_check_kernels(matcher, gallery, NULL, "self=true k=4");
  search_setup_check_kernels(matcher, gallery, NULL, "self=true k=500");
  search_setup_check_kernels(matcher, gallery, NULL, "self=true threshold=110");
  search_setup_check(matcher, gallery, NULL, "self=true threshold=110 k=2");
  search_setup_check(matcher, gallery, NULL, "self=true threshold=110 transfer=staged chunk=1K host-memory=64K");
}

static void test_identical_records(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1000000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 8, 2);
  for (guint64 row = 1; row < gallery->count; row++)
    memcpy(table_row(gallery, row), table_row(gallery, 0), 32);
  for (int tanimoto = 0; tanimoto < 2; tanimoto++) {
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s", tanimoto ? "tanimoto" : "hamming");
    g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->candidates, <=, 10000);
  }
}

/* Every record beats all before it, so only bounds from far ahead can stop them. */
static void test_seeds(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_FLOAT32, 1), 400000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_FLOAT32, 1), 8, 2);
  for (guint64 row = 0; row < gallery->count; row++)
    *table_floats(gallery, row) = (float)(row < 300000 ? row : 600000 - row);
  for (guint64 row = 0; row < probes->count; row++)
    *table_floats(probes, row) = (float)(1 << row);
  search_setup_check(matcher, gallery, probes, "metric=dot");
  const RifflePassStats *pass = riffle_matcher_get_pass_stats(matcher);
  g_assert_cmpuint(pass->seed_records, >, 0);
  g_assert_cmpuint(pass->candidates, <, gallery->count * probes->count / 4);
}

static void test_budgets(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 20000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 30, 2);
  search_setup_check(matcher, gallery, probes, "transfer=resident device-memory=400K host-memory=200K");
  RifflePlacementStats placement = *riffle_matcher_get_placement_stats(matcher);
  g_assert_cmpstr(placement.rest_transfer, ==, "staged");
  g_assert_cmpuint(placement.device_bytes_peak, <=, 400 * (guint64)1024);
  g_assert_cmpuint(placement.host_bytes_peak, <=, 200 * (guint64)1024);
  g_assert_cmpuint(placement.resident_records, >, 5000);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->uploaded_bytes, ==,
                   (gallery->count - placement.resident_records) * 32);
}

static void test_control_group(void) {
  g_assert_cmpint(g_mkdir_with_parents("groups/jobs/7/step", 0700), ==, 0);
  harness_write("groups/jobs/memory.max", "9000\n", -1);
  harness_write("groups/jobs/7/memory.max", "5000\n", -1);
  harness_write("groups/jobs/7/step/memory.max", "max\n", -1);
  g_assert_cmpuint(control_group_limit("groups", "/jobs/7/step"), ==, 5000);
  g_assert_cmpuint(control_group_limit("groups", "/"), ==, G_MAXUINT64);
  g_assert_cmpuint(control_group_limit("groups/jobs", "/"), ==, 9000);
}

static gboolean refuse(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                       const double *scores, gpointer data, GError **error) {
  return FALSE;
}

static gpointer cancel_soon(gpointer cancellable) {
  g_usleep(g_random_int_range(0, 3000));
  g_cancellable_cancel(cancellable);
  return NULL;
}

static void test_cancel_then_search(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 20000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 4, 2);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    search_setup_check(matcher, gallery, probes, "transfer=%s chunk=8K device-memory=2M", modes[i]);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    GThread *canceller = g_thread_new("cancel", cancel_soon, cancellable);
    g_autoptr(GError) error = NULL;
    while (riffle_matcher_search(matcher, probes->gallery, NULL, NULL, cancellable, &error))
      continue;
    g_thread_join(canceller);
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_false(riffle_matcher_search(matcher, probes->gallery, refuse, NULL, NULL, NULL));
    search_setup_check(matcher, gallery, probes, "transfer=%s chunk=8K device-memory=2M", modes[i]);
    g_assert_true(riffle_matcher_get_placement_stats(matcher)->reused);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/queries/large-k", test_large_k);
  g_test_add_func("/queries/results-beyond-memory", test_results_beyond_memory);
  g_test_add_func("/queries/probe-counts", test_probe_counts);
  g_test_add_func("/queries/thresholds", test_thresholds);
  g_test_add_func("/queries/thresholds-of-another-unit", test_thresholds_of_another_unit);
  g_test_add_func("/queries/tanimoto-corners", test_tanimoto_corners);
  g_test_add_func("/queries/self", test_self);
  g_test_add_func("/queries/identical-records", test_identical_records);
  g_test_add_func("/queries/seeds", test_seeds);
  g_test_add_func("/queries/budgets", test_budgets);
  g_test_add_func("/queries/control-group", test_control_group);
  g_test_add_func("/queries/cancel-then-search", test_cancel_then_search);
  return harness_run();
}
