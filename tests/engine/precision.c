/* Float64 scores, and magnitudes beyond the range of a sum's type. Each search runs in every kernel, and again as on a
 * device that lacks doubles, where the host does the scoring. All must agree to the last bit. */
#include "engine/search-setup.h"

#include <math.h>
#include <string.h>

/* Whole slabs and a ragged one, of either width. Each shape takes seconds to build, so the tests share this one. */
#define DIMENSION 19
#define DOUBLES shape_of(ELEMENT_FLOAT64, DIMENSION)
#define FLOATS shape_of(ELEMENT_FLOAT32, DIMENSION)
#define ROOM "device-memory=8M "

static RiffleMatcher *with_doubles, *without_doubles;

static void check(const ReferenceTable *gallery, const ReferenceTable *probes, const char *metric, const char *query) {
  g_autofree char *words = g_strdup_printf(ROOM "metric=%s %s", metric, query);
  g_autofree char *portable = g_strconcat(words, " kernel=portable", NULL);
  search_setup_check_kernels(with_doubles, gallery, probes, "%s", words);
  g_autoptr(GArray) expected = search_setup_match(with_doubles, gallery, probes, words, NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) hits = search_setup_match(without_doubles, gallery, probes, portable, &error);
  g_assert_no_error(error);
  assert_same_hits(hits, expected);
}

static void set_value(ReferenceTable *table, guint64 row, gsize index, double value) {
  if (table->shape.type == ELEMENT_FLOAT64)
    table_doubles(table, row)[index] = value;
  else
    table_floats(table, row)[index] = (float)value;
}

static void transform_row(ReferenceTable *table, guint64 row, double factor, double offset) {
  double values[DIMENSION];
  elements_to_doubles(table->shape.type, table_row(table, row), values, DIMENSION);
  for (gsize i = 0; i < DIMENSION; i++)
    set_value(table, row, i, values[i] * factor + offset);
}

/* Row r is multiplied by factors[r % count]. */
static ReferenceTable *new_scaled(Shape shape, guint64 rows, guint32 seed, const double *factors, gsize count) {
  ReferenceTable *table = table_new_random(shape, rows, seed);
  for (guint64 row = 0; row < rows; row++)
    transform_row(table, row, factors[row % count], 0);
  return table;
}

static ReferenceTable *new_offset(Shape shape, guint64 rows, guint32 seed, double spread, double offset) {
  ReferenceTable *table = table_new_random(shape, rows, seed);
  for (guint64 row = 0; row < rows; row++)
    transform_row(table, row, spread, offset);
  return table;
}

static void test_queries(gconstpointer metric) {
  g_autoptr(ReferenceTable) gallery = table_new_random(DOUBLES, 1500, 1);
  g_autoptr(ReferenceTable) few = table_new_random(DOUBLES, 150, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(DOUBLES, 21, 2);
  const char *threshold = g_str_equal(metric, "cosine") ? "threshold=0.4"
                          : g_str_equal(metric, "dot")  ? "threshold=40"
                                                        : "threshold=120";
  check(gallery, probes, metric, "k=10");
  check(gallery, probes, metric, "k=400 transfer=staged chunk=16K");
  check(gallery, probes, metric, threshold);
  check(few, NULL, metric, "k=3");
  check(few, NULL, metric, threshold);
}

/* As floats, the records would all be one. */
static void test_near_ties(gconstpointer metric) {
  g_autoptr(ReferenceTable) gallery = new_offset(DOUBLES, 600, 1, 1e-9, 1.25);
  g_autoptr(ReferenceTable) probes = table_new_random(DOUBLES, 9, 2);
  check(gallery, probes, metric, "k=5");
}

/* Metres from the equator, with neighbours centimetres apart. */
static void test_coordinates(void) {
  g_autoptr(ReferenceTable) probes = new_offset(DOUBLES, 20, 2, 0.01, 5411932.17);
  g_autoptr(ReferenceTable) close = new_offset(DOUBLES, 1000, 1, 0.01, 5411932.17);
  check(close, probes, "l2", "k=3");
  check(close, probes, "l2", "threshold=0.012");

  /* The estimate must still rule out what is far, or the host would score the whole gallery. */
  g_autoptr(ReferenceTable) spread = new_offset(DOUBLES, 30000, 1, 1000, 5411932.17);
  g_autoptr(ReferenceTable) probe = new_offset(DOUBLES, 1, 2, 1000, 5411932.17);
  check(spread, probe, "l2", "threshold=9e7");
  g_assert_cmpuint(riffle_matcher_get_pass_stats(without_doubles)->matches, >, 0);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(without_doubles)->candidates, <,
                   2 * riffle_matcher_get_pass_stats(without_doubles)->matches);
}

static void test_probes_are_not_rounded(void) {
  g_autoptr(ReferenceTable) gallery = new_offset(FLOATS, 2, 1, 0, 1);
  g_autoptr(ReferenceTable) probes = new_offset(DOUBLES, 1, 2, 0, 1);
  set_value(gallery, 1, 0, 3);
  set_value(probes, 0, 0, 2 + 0x1p-40);
  check(gallery, probes, "l2", "k=1");
  g_autoptr(GArray) hits = search_setup_search(with_doubles, probes, NULL, NULL);
  g_assert_cmpint(g_array_index(hits, Hit, 0).record, ==, 1);
  g_assert_cmpfloat(g_array_index(hits, Hit, 0).score, ==, 1 - 0x1p-39);
}

/* Each factor alone, where no pair is ordinary, and then all together. */
static void check_magnitudes(Shape shape, const char *metric, const double *factors, gsize count) {
  for (gsize i = 0; i <= count; i++) {
    const double *first = i < count ? &factors[i] : factors;
    g_autoptr(ReferenceTable) gallery = new_scaled(shape, 400, 1, first, i < count ? 1 : count);
    g_autoptr(ReferenceTable) probes = new_scaled(shape, 2 * count, 2, first, i < count ? 1 : count);
    check(gallery, probes, metric, "k=4 chunk=4K");
    if (i == count)
      check(gallery, probes, metric, "k=400");
  }
}

static void test_float32_magnitudes(gconstpointer metric) {
  const double factors[] = {1e-42, 1e-30, 1e-21, 3e-16, 0, 1, 3e18, 1e25, 8e37};
  check_magnitudes(FLOATS, metric, factors, G_N_ELEMENTS(factors));
}

static void test_float64_magnitudes(gconstpointer metric) {
  const double factors[] = {1e-140, 1e-60, 1e-40, 1e-11, 0, 1, 1e18, 1e39, 1e60, 1e150};
  const double for_cosine[] = {1e-320, 1e-300, 1e-160, 1e-60, 1e-40, 0, 1, 1e39, 1e60, 1e160, 4e307};
  if (g_str_equal(metric, "cosine"))
    check_magnitudes(DOUBLES, metric, for_cosine, G_N_ELEMENTS(for_cosine));
  else
    check_magnitudes(DOUBLES, metric, factors, G_N_ELEMENTS(factors));
}

static void test_cosine_with_itself(void) {
  const double factors[] = {1e-40, 1e-20, 1, 1e20, 1e37, 1e-300, 1e300};
  for (int wide = 0; wide < 2; wide++) {
    g_autoptr(ReferenceTable) table = new_scaled(wide ? DOUBLES : FLOATS, 70, 1, factors, wide ? 7 : 5);
    g_autoptr(GArray) twins = search_setup_match(with_doubles, table, table, ROOM "metric=cosine threshold=1", NULL);
    g_assert_cmpuint(twins->len, ==, table->count);
  }
}

/* In float32 the first record's terms cancel. Its score must not depend on whether the limit made it worth a look. */
static void test_cancelling_terms(void) {
  g_autoptr(ReferenceTable) gallery = new_offset(FLOATS, 2, 1, 0, 0);
  g_autoptr(ReferenceTable) probes = new_offset(FLOATS, 1, 2, 0, 1);
  set_value(gallery, 0, 0, 1);
  set_value(gallery, 0, 16, 0x1p-30);
  set_value(gallery, 0, 1, -1);
  set_value(gallery, 1, 0, 0x1p-40);
  check(gallery, probes, "dot", "k=2");
  g_autoptr(GArray) all = search_setup_search(with_doubles, probes, NULL, NULL);
  g_autoptr(GArray) positive =
      search_setup_match(with_doubles, gallery, probes, ROOM "metric=dot threshold=1e-15", NULL);
  g_assert_cmpuint(positive->len, ==, 1);
  g_assert_cmpmem(positive->data, sizeof(Hit), all->data, sizeof(Hit));
}

static void test_not_finite(gconstpointer metric) {
  for (int wide = 0; wide < 2; wide++) {
    g_autoptr(ReferenceTable) gallery = table_new_random(wide ? DOUBLES : FLOATS, 50, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(wide ? DOUBLES : FLOATS, 4, 2);
    set_value(gallery, 7, DIMENSION - 1, NAN);
    set_value(gallery, 8, 0, -INFINITY);
    set_value(probes, 1, 3, INFINITY);
    check(gallery, probes, metric, "k=50");
    g_assert_cmpuint(riffle_matcher_get_pass_stats(without_doubles)->matches, ==, (guint64)3 * 48);
    g_assert_true(riffle_matcher_get_pass_stats(with_doubles)->met_unscored &&
                  riffle_matcher_get_pass_stats(without_doubles)->met_unscored);
  }
}

static void test_float64_overflow(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(DOUBLES, 30, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(DOUBLES, 1, 2);
  set_value(gallery, 12, 0, 1e308);
  set_value(probes, 0, 0, 10);
  /* A record that is too far to score does no harm until it is among the best. */
  check(gallery, probes, "l2", "k=29");
  const char *queries[] = {ROOM "kernel=portable metric=l2 k=30", ROOM "kernel=portable metric=dot k=1"};
  for (gsize i = 0; i < 2 * G_N_ELEMENTS(queries); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(search_setup_match(i % 2 ? with_doubles : without_doubles, gallery, probes, queries[i / 2], &error));
    g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_INPUT);
    assert_contains(error->message, "probe 0 and record 12 overflows float64");
  }
}

/* The host must score the records as they are now. */
static void test_updates(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(DOUBLES, 500, 1);
  g_autoptr(ReferenceTable) expected = table_new_random(DOUBLES, 500, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(DOUBLES, 5, 2);
  const guint64 offset = 300 * DOUBLES.record_bytes, length = 5 * DOUBLES.record_bytes;
  memcpy(expected->bytes + offset, probes->bytes, length);
  const char *words = ROOM "kernel=portable metric=l2 transfer=resident";
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  RiffleMatcher *matchers[] = {with_doubles, without_doubles};
  for (gsize i = 0; i < G_N_ELEMENTS(matchers); i++) {
    search_setup_check(matchers[i], gallery, probes, "%s", words);
    g_assert_true(riffle_matcher_update(matchers[i], 1, &offset, &length, probes->bytes, NULL));
    g_autoptr(GArray) hits = search_setup_search(matchers[i], probes, NULL, NULL);
    assert_hits(hits, expected, probes, options);
  }
}

static void add_for_each_metric(const char *name, GTestDataFunc test) {
  static const char *const metrics[] = {"l2", "dot", "cosine"};
  for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++) {
    g_autofree char *path = g_strdup_printf("/precision/%s/%s", name, metrics[i]);
    g_test_add_data_func(path, metrics[i], test);
  }
}

/* A matcher keeps what it learnt of its device when it first opened it. */
static RiffleMatcher *new_opened_matcher(void) {
  RiffleMatcher *matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(DOUBLES, 1, 1);
  g_autoptr(RiffleOptions) options = search_setup_options(ROOM);
  g_assert_true(riffle_matcher_place(matcher, gallery->gallery, options, NULL, NULL));
  return matcher;
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  with_doubles = new_opened_matcher();
  g_setenv("RIFFLE_NO_DOUBLES", "1", TRUE);
  without_doubles = new_opened_matcher();
  g_unsetenv("RIFFLE_NO_DOUBLES");
  add_for_each_metric("queries", test_queries);
  add_for_each_metric("near-ties", test_near_ties);
  add_for_each_metric("float32-magnitudes", test_float32_magnitudes);
  add_for_each_metric("float64-magnitudes", test_float64_magnitudes);
  add_for_each_metric("not-finite", test_not_finite);
  g_test_add_func("/precision/coordinates", test_coordinates);
  g_test_add_func("/precision/probes-are-not-rounded", test_probes_are_not_rounded);
  g_test_add_func("/precision/cosine-with-itself", test_cosine_with_itself);
  g_test_add_func("/precision/cancelling-terms", test_cancelling_terms);
  g_test_add_func("/precision/float64-overflow", test_float64_overflow);
  g_test_add_func("/precision/updates", test_updates);
  int status = harness_run();
  riffle_matcher_free(with_doubles);
  riffle_matcher_free(without_doubles);
  return status;
}
