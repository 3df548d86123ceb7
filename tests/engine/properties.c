/* Seeded cases that hold every mode and kernel to the plain scan. */
#include "engine/search-setup.h"

#include <math.h>

#include <string.h>

static const guint32 widths[] = {8, 24, 64, 166, 256, 881, 1021, 1024, 2048, 4800};

typedef enum {
  RANDOM,
  ALL_EQUAL,
  WORST_TO_BEST,
  FEW_VALUES,
  ORDER_COUNT
} GalleryOrder;

static void copy_row(ReferenceTable *to, guint64 row, const ReferenceTable *from, guint64 from_row) {
  memmove(table_row(to, row), table_row(from, from_row), to->shape.record_bytes);
}

/* Worst to best is for the first probe: each record differs from it in fewer bits than the one before. */
static void arrange(ReferenceTable *gallery, const ReferenceTable *probes, GalleryOrder enqueue) {
  for (guint64 row = 0; row < gallery->count && enqueue != RANDOM; row++) {
    copy_row(gallery, row, enqueue == WORST_TO_BEST ? probes : gallery, enqueue == FEW_VALUES ? row % 3 : 0);
    guint64 flips =
        enqueue == WORST_TO_BEST ? (gallery->count - 1 - row) * gallery->shape.dimension / gallery->count : 0;
    for (guint64 bit = 0; bit < flips; bit++)
      table_row(gallery, row)[bit / 8] ^= 0x80 >> bit % 8;
  }
}

static void check_case(RiffleMatcher *matcher, GRand *random, guint32 bits, const char *fixed) {
  static const guint64 sizes[] = {0, 1, 7, 150, 1031, 4099};
  guint64 records = sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))];
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(bits), records, g_rand_int(random));
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(bits), g_rand_int_range(random, 1, 30), g_rand_int(random));
  arrange(gallery, probes, g_rand_int_range(random, 0, ORDER_COUNT));
  guint64 ks[] = {1, 10, 77, records + 5};
  guint64 chunks[] = {records <= 150 ? 1 : 129, 13 + records / 9, records + 1};
  guint64 k = ks[g_rand_int_range(random, 0, G_N_ELEMENTS(ks))];
  guint64 chunk = chunks[g_rand_int_range(random, 0, G_N_ELEMENTS(chunks))] * gallery->shape.record_bytes;
  search_setup_check_kernels(matcher, gallery, probes,
                             "k=%" G_GUINT64_FORMAT " chunk=%" G_GUINT64_FORMAT " buffers=%d device-memory=16M %s", k,
                             chunk, g_rand_int_range(random, 1, 4), fixed);
}

static void test_width(gconstpointer data) {
  guint32 bits = *(const guint32 *)data;
  g_autoptr(GRand) random = g_rand_new_with_seed(bits);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    g_autofree char *hamming = g_strconcat("metric=hamming transfer=", modes[i], NULL);
    g_autofree char *tanimoto = g_strconcat("metric=tanimoto transfer=", modes[i], NULL);
    check_case(matcher, random, bits, hamming);
    check_case(matcher, random, bits, tanimoto);
  }
}

static void test_corners_in_every_mode(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 11, 1);
  g_autoptr(ReferenceTable) empty = table_new_random(BITS(256), 0, 2);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    search_setup_check_kernels(matcher, empty, probes, "transfer=%s device-memory=1M", modes[i]);
    for (GalleryOrder enqueue = 0; enqueue < ORDER_COUNT; enqueue++) {
      g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 61, 3);
      arrange(gallery, probes, enqueue);
      search_setup_check_kernels(matcher, gallery, probes, "transfer=%s device-memory=1M chunk=32", modes[i]);
      search_setup_check_kernels(matcher, gallery, probes, "transfer=%s device-memory=1M chunk=500 k=62", modes[i]);
    }
  }
}

/* Enough of both for several work-groups and several stagings of probes. */
static void test_many_tiles(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  for (guint32 bits = 256; bits <= 1024; bits *= 4) {
    g_autoptr(ReferenceTable) gallery = table_new_random(BITS(bits), 2500, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(BITS(bits), 531, 2);
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s", bits == 256 ? "hamming" : "tanimoto");
  }
}

/* A new row of the table is tested from the start, and fails here until the plain scan knows it. */
static void test_every_metric(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  for (gsize i = 0; i < metric_choices.count; i++) {
    const Metric *metric = choices_get(&metric_choices, i);
    /* subjects.c has a plain scan for masks. */
    if (metric->compares_masked)
      continue;
    Shape shape = metric->compares_bits ? BITS(256) : shape_of(ELEMENT_FLOAT32, 100);
    g_autoptr(ReferenceTable) gallery = table_new_random(shape, 701, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(shape, 21, 2);
    search_setup_check_kernels(matcher, gallery, probes, "metric=%s", metric->choice.name);
  }
}

static void check_fraction(const Scoring *scoring, gint64 numerator, gint64 denominator) {
  Key key = -((numerator << 42) / denominator);
  double score = (double)numerator / (double)denominator;
  g_assert_cmpfloat(scoring_score(scoring, key), ==, score);
  g_assert_cmpint(key, <=, scoring_threshold_key(scoring, score));
  g_assert_cmpint(key, <=, scoring_threshold_key(scoring, nextafter(score, 0)));
  g_assert_cmpint(key, >, scoring_threshold_key(scoring, nextafter(score, 2)));

  Scoring masked = scoring_of(choices_find(&metric_choices, "masked-hamming", NULL), BITS(64), ELEMENT_BITS);
  g_assert_cmpfloat(scoring_score(&masked, -key), ==, score);
  g_assert_cmpint(-key, <=, scoring_threshold_key(&masked, score));
  g_assert_cmpint(-key, <=, scoring_threshold_key(&masked, nextafter(score, 2)));
  g_assert_cmpint(-key, >, scoring_threshold_key(&masked, nextafter(score, -1)));
}

/* A fraction passes a threshold exactly where its double does, whatever the width of the records. */
static void test_thresholds_of_fractions(void) {
  Scoring scoring = scoring_of(choices_find(&metric_choices, "tanimoto", NULL), BITS(64), ELEMENT_BITS);
  for (gint64 denominator = 1; denominator <= 600; denominator++)
    for (gint64 numerator = 0; numerator <= denominator; numerator++)
      check_fraction(&scoring, numerator, denominator);
  for (gint64 denominator = (1 << 20) - 1; denominator <= 1 << 20; denominator++)
    for (gint64 numerator = denominator; numerator >= 0; numerator -= 7)
      check_fraction(&scoring, numerator, denominator);
}

/* PoCL can compile for an older processor, which takes other paths through the cpu kernel. */
static void test_without_avx512(void) {
  if (!g_test_subprocess()) {
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
    return;
  }
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    g_setenv("POCL_KERNELLIB_NAME", "avx2", TRUE);
    g_setenv("POCL_LLVM_CPU_NAME", "haswell", TRUE);
  }
#endif
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  static const guint32 narrow[] = {24, 256, 384, 1024};
  for (gsize i = 0; i < G_N_ELEMENTS(narrow); i++) {
    g_autoptr(ReferenceTable) gallery = table_new_random(BITS(narrow[i]), 1500, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(BITS(narrow[i]), 1100, 2);
    for (gsize byte = 0; byte < gallery->shape.record_bytes; byte++)
      table_row(gallery, 1499)[byte] = (guint8)~table_row(probes, 0)[byte];
    search_setup_check(matcher, gallery, probes, "device=cpu kernel=cpu k=%d metric=%s", i == 1 ? 300 : 5,
                       i == 3 ? "tanimoto" : "hamming");
  }
  g_autoptr(ReferenceTable) vectors = table_new_random(shape_of(ELEMENT_UINT8, 33), 1501, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(vectors->shape, 53, 2);
  search_setup_check(matcher, vectors, probes, "device=cpu kernel=cpu metric=l2");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(widths); i++) {
    g_autofree char *path = g_strdup_printf("/properties/%u-bits", widths[i]);
    g_test_add_data_func(path, &widths[i], test_width);
  }
  g_test_add_func("/properties/corners-in-every-mode", test_corners_in_every_mode);
  g_test_add_func("/properties/every-metric", test_every_metric);
  g_test_add_func("/properties/thresholds-of-fractions", test_thresholds_of_fractions);
  g_test_add_func("/properties/many-tiles", test_many_tiles);
  g_test_add_func("/properties/without-avx512", test_without_avx512);
  g_test_add_func("/properties/transfer-modes", check_transfer_modes);
  g_test_add_func("/properties/readback-modes", check_readback_modes);
  g_test_add_func("/properties/update-modes", check_update_modes);
  return harness_run();
}
