/* Every path through the kernels that any device may run, at sizes that an interpreter gets through. */
#include "bench/pattern.h"
#include "engine/subject-setup.h"

#include <math.h>
#include <string.h>

#define SMALL "kernel=portable device-memory=1M "

/* Widths of each alignment, held in registers and not. */
static const Pairing cases[] = {
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 256},  {"hamming", ELEMENT_BITS, ELEMENT_BITS, 24},
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 2080}, {"tanimoto", ELEMENT_BITS, ELEMENT_BITS, 128},
    {"l2", ELEMENT_UINT8, ELEMENT_UINT8, 32},      {"l2", ELEMENT_FLOAT16, ELEMENT_FLOAT32, 19},
    {"dot", ELEMENT_INT8, ELEMENT_UINT8, 19},      {"dot", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 32},
    {"cosine", ELEMENT_UINT8, ELEMENT_INT8, 17},   {"cosine", ELEMENT_FLOAT32, ELEMENT_FLOAT16, 19},
    {"l2", ELEMENT_FLOAT64, ELEMENT_FLOAT32, 11},  {"cosine", ELEMENT_FLOAT32, ELEMENT_FLOAT64, 8},
};

/* Several work-groups, the last one ragged, in a buffer that ends with the last record. */
static void test_scan(gconstpointer data) {
  const Pairing *it = data;
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(it->gallery, it->dimension), 101, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(it->probes, it->dimension), 5, 2);
  if (it->gallery == ELEMENT_FLOAT32)
    table_floats(gallery, 7)[0] = table_floats(gallery, 8)[0] = NAN;
  search_setup_check(matcher, gallery, probes, SMALL "metric=%s transfer=resident", it->metric);
}

/* With sixteen work-groups or more, each takes all the probes, and here they pass through local memory in two lots. */
static void test_staging(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(2048), 257, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(2048), 33, 2);
  search_setup_check(matcher, gallery, probes, "kernel=portable device-memory=4M metric=tanimoto threshold=0.36");
}

static void test_overflow(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 700, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 9, 2);
  search_setup_check(matcher, gallery, probes, "kernel=portable device-memory=256K threshold=256");
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->repeated_scans, >, 0);
}

/* One lists candidates as it scans. The others filter vectors, of lengths that are and are not whole loads. */
static const Pairing bulk_cases[] = {
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 64},
    {"l2", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 33},
    {"cosine", ELEMENT_FLOAT16, ELEMENT_FLOAT32, 32},
    {"dot", ELEMENT_INT8, ELEMENT_UINT8, 36},
};

/* There are just enough probes for the device to select, and enough records for a sample. */
static void test_selection(gconstpointer data) {
  const Pairing *it = data;
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(it->gallery, it->dimension), 261, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(it->probes, it->dimension), 65, 2);
  if (it->gallery == ELEMENT_FLOAT32)
    table_floats(gallery, 7)[0] = NAN;
  search_setup_check(matcher, gallery, probes, "kernel=portable device-memory=4M metric=%s transfer=resident k=3",
                     it->metric);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->seed_records, >, 0);
}

/* Nearly every pair survives, which is more than a work-group can gather. With no k they are scored without lists. */
static void test_survivors(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_FLOAT16, 32), 37, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_FLOAT32, 32), 65, 2);
  search_setup_check(matcher, gallery, probes, "kernel=portable device-memory=4M metric=cosine threshold=-0.5");
}

/* A subset's bits are read by the direct program, by a sample and by a filter. Masks have odd bytes, or whole slabs. */
static void test_subsets_and_masks(void) {
  const struct {
    const char *metric;
    Shape shape;
    guint64 records, probes;
  } searches[] = {{"masked-hamming", BITS(136), 70, 3},
                  {"masked-hamming", BITS(1152), 21, 3},
                  {"hamming", BITS(64), 261, 65},
                  {"l2", shape_of(ELEMENT_UINT8, 32), 70, 65}};
  guint8 allowed[261];
  for (gsize i = 0; i < sizeof allowed; i++)
    allowed[i] = i % 3 != 1;
  g_auto(Matchers) matchers = matchers_make();
  for (gsize i = 0; i < G_N_ELEMENTS(searches); i++) {
    g_autoptr(ReferenceTable) gallery = table_new_random(searches[i].shape, searches[i].records, 1);
    g_autoptr(ReferenceTable) probes = table_new_random(searches[i].shape, searches[i].probes, 2);
    g_autoptr(ReferenceTable) masks = table_new_random(searches[i].shape, searches[i].records, 3);
    g_autoptr(ReferenceTable) probe_masks = table_new_random(searches[i].shape, searches[i].probes, 4);
    Subject subject = {{gallery}, {probes}, allowed, searches[i].metric, .k = 3, .threshold = -1};
    if (g_str_has_prefix(subject.metric, "masked")) {
      subject.records.masks = masks;
      subject.probes.masks = probe_masks;
    }
    subject_check(&matchers, &subject, "kernel=portable device-memory=4M transfer=resident");
  }
}

static void test_scatter(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 90, 1);
  g_autoptr(ReferenceTable) expected = table_new_random(BITS(256), 90, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 40, 2);
  const char *words = SMALL "transfer=resident update=scatter k=1";
  search_setup_check(matcher, gallery, probes, "%s", words);
  const guint64 offsets[] = {3, 90 * 32 - 1000}, lengths[] = {37, 1000};
  memcpy(expected->bytes + offsets[0], probes->bytes, lengths[0]);
  memcpy(expected->bytes + offsets[1], probes->bytes + lengths[0], lengths[1]);
  g_assert_true(riffle_matcher_update(matcher, 2, offsets, lengths, probes->bytes, NULL));
  g_autoptr(GArray) hits = search_setup_search(matcher, probes, NULL, NULL);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  assert_hits(hits, expected, probes, options);
}

static void test_pattern(void) {
  g_autoptr(GArray) devices = devices_list(NULL);
  g_autoptr(BenchRunner) runner = runner_open(devices_select(devices, NULL, NULL), &(BenchSpec){0}, NULL, NULL, NULL);
  Pattern pattern = pattern_new(runner, "write", 4099);
  Buffer *buffer = memory_allocate_touched(runner->device, MEMORY_DEVICE, pattern.bytes, NULL);
  g_assert_true(pattern_enqueue_write(runner, pattern, buffer, NULL));
  g_assert_true(pattern_check_on_device(runner, pattern, buffer, NULL));
  buffer_free(buffer);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strdup_printf("/kernels/%s-%u", cases[i].metric, cases[i].dimension);
    g_test_add_data_func(path, &cases[i], test_scan);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(bulk_cases); i++) {
    g_autofree char *path = g_strdup_printf("/kernels/selection-%s", bulk_cases[i].metric);
    g_test_add_data_func(path, &bulk_cases[i], test_selection);
  }
  g_test_add_func("/kernels/survivors", test_survivors);
  g_test_add_func("/kernels/staging", test_staging);
  g_test_add_func("/kernels/overflow", test_overflow);
  g_test_add_func("/kernels/subsets-and-masks", test_subsets_and_masks);
  g_test_add_func("/kernels/scatter", test_scatter);
  g_test_add_func("/kernels/pattern", test_pattern);
  return harness_run();
}
