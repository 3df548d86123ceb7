/* The metrics on numbers. */
#include "engine/search-setup.h"

#include <math.h>
#include <string.h>

#define FLOATS(dimension) shape_of(ELEMENT_FLOAT32, dimension)

/* Each program takes a second to build, so these cover every pair of choices rather than every combination. */
static const Pairing cases[] = {
    {"l2", ELEMENT_UINT8, ELEMENT_UINT8, 128},       {"l2", ELEMENT_INT8, ELEMENT_UINT8, 3},
    {"l2", ELEMENT_FLOAT16, ELEMENT_FLOAT32, 1536},  {"l2", ELEMENT_FLOAT32, ELEMENT_INT8, 100},
    {"l2", ELEMENT_UINT8, ELEMENT_FLOAT32, 1},       {"dot", ELEMENT_UINT8, ELEMENT_INT8, 1536},
    {"dot", ELEMENT_INT8, ELEMENT_INT8, 100},        {"dot", ELEMENT_FLOAT16, ELEMENT_FLOAT16, 3},
    {"dot", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 100},  {"dot", ELEMENT_FLOAT32, ELEMENT_FLOAT16, 1},
    {"cosine", ELEMENT_UINT8, ELEMENT_UINT8, 100},   {"cosine", ELEMENT_INT8, ELEMENT_FLOAT16, 1536},
    {"cosine", ELEMENT_FLOAT16, ELEMENT_UINT8, 1},   {"cosine", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 100},
    {"cosine", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 3}, {"l2", ELEMENT_FLOAT64, ELEMENT_UINT8, 128},
    {"dot", ELEMENT_FLOAT16, ELEMENT_FLOAT64, 100},  {"cosine", ELEMENT_INT8, ELEMENT_FLOAT64, 1536},
};

static const char *const metrics[] = {"l2", "dot", "cosine"};

static void test_case(gconstpointer data) {
  const Pairing *it = data;
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(it->gallery, it->dimension), 701, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(it->probes, it->dimension), 21, 2);
  search_setup_check_kernels(matcher, gallery, probes, "metric=%s device-memory=32M", it->metric);

  g_autofree char *plain = g_strdup_printf("metric=%s device-memory=32M k=40", it->metric);
  g_autoptr(GArray) expected = search_setup_match(matcher, gallery, probes, plain, NULL);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    g_autofree char *words =
        g_strdup_printf("%s transfer=%s chunk=%zu", plain, modes[i], (50 + 31 * i) * gallery->shape.record_bytes);
    g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, words, NULL);
    assert_same_hits(hits, expected);
  }

  /* A score as it is printed passes itself. */
  const Hit *last = &g_array_index(expected, Hit, 39);
  char threshold[G_ASCII_DTOSTR_BUF_SIZE];
  score_print(threshold, last->score,
              it->gallery == ELEMENT_FLOAT64 || it->probes == ELEMENT_FLOAT64 ? SCORES_FLOAT64 : SCORES_FLOAT32);
  g_autofree char *words = g_strdup_printf("metric=%s device-memory=32M threshold=%s", it->metric, threshold);
  search_setup_check_kernels(matcher, gallery, probes, "%s", words);
  g_autoptr(GArray) passing = search_setup_match(matcher, gallery, probes, words, NULL);
  g_assert_cmpmem(passing->data, 40 * sizeof(Hit), expected->data, 40 * sizeof(Hit));
}

static void test_widest_integers(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_UINT8, MAX_RECORD_BYTES), 3, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_INT8, MAX_RECORD_BYTES), 1, 2);
  memset(table_row(gallery, 1), 255, MAX_RECORD_BYTES);
  memset(table_row(probes, 0), 128, MAX_RECORD_BYTES);
  search_setup_check(matcher, gallery, probes, "metric=l2");
}

static void test_common_offset(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 2000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 20, 1);
  for (gsize i = 0; i < gallery->count * 100; i++)
    table_floats(gallery, 0)[i] += 10000;
  memcpy(probes->bytes, gallery->bytes, probes->count * probes->shape.record_bytes);
  search_setup_check_kernels(matcher, gallery, probes, "metric=l2");
  g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, "metric=l2 k=1", NULL);
  for (guint i = 0; i < probes->count; i++) {
    g_assert_cmpint(g_array_index(hits, Hit, i).record, ==, i);
    g_assert_cmpfloat(g_array_index(hits, Hit, i).score, ==, 0);
  }
}

static void test_last_bits(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 3000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 20, 1);
  for (guint64 row = 1; row < gallery->count; row++) {
    memcpy(table_row(gallery, row), table_row(gallery, row - 1), gallery->shape.record_bytes);
    float *value = &table_floats(gallery, row)[row * 7 % 100];
    *value = nextafterf(*value, row % 3 ? 9.0F : -9.0F);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s", metrics[i]);
}

/* The cpu kernel's filter scales a vector to a length of 32,000, and rounds it. These have that length already, and all
 * their elements round towards zero by nearly a half, so a vector's product with itself is as wrong as one can be. */
static void test_worst_rounding(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 900, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 40, 2);
  const double most = 3200.487, last = sqrt(32000.0 * 32000 - 99 * most * most);
  for (guint64 row = 0; row < probes->count; row++) {
    /* Each probe is followed by its opposite, so that centring moves none. */
    for (gsize i = 0; i < 100; i++) {
      float sign = row % 2 ? -table_floats(probes, row - 1)[i] : table_floats(probes, row)[i];
      table_floats(probes, row)[i] = copysignf((float)(i < 99 ? most : last), sign);
    }
    memcpy(table_row(gallery, 23 * row + 2), table_row(probes, row), probes->shape.record_bytes);
  }
  static const char *const queries[] = {"metric=l2 threshold=0", "metric=dot threshold=1.023999e9",
                                        "metric=cosine threshold=1"};
  for (gsize i = 0; i < G_N_ELEMENTS(queries); i++) {
    search_setup_check_kernels(matcher, gallery, probes, "%s", queries[i]);
    g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->matches, ==, probes->count);
  }
}

/* Every `spacing`th row becomes one that a filter's bound does not hold for, or holds for only just. */
static void plant_oddities(ReferenceTable *table, guint64 first, guint64 spacing) {
  static const float factors[] = {0, 1e-42F, 1e-20F, 2e-12F, 4e16F, 1e18F, 8e37F, NAN, INFINITY};
  for (guint64 row = first, turn = 0; row < table->count; row += spacing, turn++) {
    gsize kind = turn % (G_N_ELEMENTS(factors) + 1);
    float *values = table_floats(table, row);
    /* The last kind has all its length in one element. */
    for (gsize i = 0; i < table->shape.dimension; i++)
      values[i] *= kind < G_N_ELEMENTS(factors) ? factors[kind] : i == row % table->shape.dimension ? 30.0F : 0.0F;
  }
}

/* A filter gives up where most pairs survive, so these are few among ordinary rows, some of which are equal. */
static void test_oddities_among_the_ordinary(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 1100, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 126, 2);
  for (guint64 row = 5; row < gallery->count; row += 31)
    memcpy(table_row(gallery, row), table_row(probes, row % 3), gallery->shape.record_bytes);
  plant_oddities(gallery, 400, 37);
  plant_oddities(probes, 17, 12);
  for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++) {
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s k=7", metrics[i]);
    g_assert_true(riffle_matcher_get_pass_stats(matcher)->met_unscored);
  }
}

/* With this many records a work-group takes all the probes, which are more than the cpu kernel rounds at once. The
 * plain scan would take too long. */
static void test_many_probes_in_a_group(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_INT8, 3), 66001, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_UINT8, 3), 531, 2);
  g_autoptr(GArray) expected =
      search_setup_match(matcher, gallery, probes, "metric=l2 threshold=200 kernel=portable", NULL);
  g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, "metric=l2 threshold=200", NULL);
  g_assert_cmpuint(g_array_index(expected, Hit, expected->len - 1).probe, >=, 512);
  assert_same_hits(hits, expected);
}

static void keep_warning(const char *text, gpointer warnings) {
  g_string_append(warnings, text);
}

static void test_not_finite(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) clean = table_new_random(FLOATS(100), 5000, 1);
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 5000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 6, 2);
  table_floats(gallery, 4000)[99] = NAN;
  table_floats(gallery, 4001)[0] = INFINITY;
  table_floats(gallery, 4999)[5] = -INFINITY;
  table_floats(probes, 1)[3] = NAN;
  table_floats(probes, 4)[98] = INFINITY;
  for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++) {
    g_autoptr(GString) warnings = g_string_new(NULL);
    riffle_matcher_on_warning(matcher, keep_warning, warnings);
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s k=5000", metrics[i]);
    g_string_truncate(warnings, 0);
    search_setup_check(matcher, gallery, probes, "metric=%s", metrics[i]);
    assert_contains(warnings->str, "NaN or infinity match nothing; there are 2");
    assert_contains(warnings->str, "some records hold NaN or infinity");
    g_string_truncate(warnings, 0);
    search_setup_check(matcher, clean, probes, "metric=%s", metrics[i]);
    g_assert_null(strstr(warnings->str, "records"));
  }
}

static void test_cosine_corners(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(FLOATS(100), 300, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(FLOATS(100), 40, 1);
  for (gsize i = 0; i < 100; i++) {
    table_floats(gallery, 0)[i] = table_floats(probes, 0)[i] = 0;
    table_floats(gallery, 1)[i] = table_floats(probes, 1)[i] *= 1e15F;
    table_floats(gallery, 2)[i] = table_floats(probes, 2)[i] *= 1e-15F;
  }
  search_setup_check_kernels(matcher, gallery, probes, "metric=cosine k=300");
  g_autoptr(GArray) twins = search_setup_match(matcher, gallery, probes, "metric=cosine threshold=1", NULL);
  g_assert_cmpuint(twins->len, ==, probes->count - 1);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path =
        g_strdup_printf("/vectors/%s-%s-%s-%u", cases[i].metric, element_get(cases[i].gallery)->choice.name,
                        element_get(cases[i].probes)->choice.name, cases[i].dimension);
    g_test_add_data_func(path, &cases[i], test_case);
  }
  g_test_add_func("/vectors/widest-integers", test_widest_integers);
  g_test_add_func("/vectors/common-offset", test_common_offset);
  g_test_add_func("/vectors/last-bits", test_last_bits);
  g_test_add_func("/vectors/worst-rounding", test_worst_rounding);
  g_test_add_func("/vectors/oddities-among-the-ordinary", test_oddities_among_the_ordinary);
  g_test_add_func("/vectors/many-probes-in-a-group", test_many_probes_in_a_group);
  g_test_add_func("/vectors/not-finite", test_not_finite);
  g_test_add_func("/vectors/cosine-corners", test_cosine_corners);
  return harness_run();
}
