/* Searches of many probes, in which the device filters and selects, and galleries that defeat its estimates. */
#include "engine/bulk/stages.h"
#include "engine/search-setup.h"

#include <math.h>
#include <string.h>

/* Enough for every variant to use its bulk program, and ragged in every tiling. */
#define PROBES 261
#define RECORDS 6007

/* These reach each kind of bulk scan in the portable variant. */
static const Pairing pairings[] = {
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 256}, {"tanimoto", ELEMENT_BITS, ELEMENT_BITS, 2080},
    {"l2", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 33}, {"cosine", ELEMENT_FLOAT16, ELEMENT_FLOAT16, 48},
    {"dot", ELEMENT_INT8, ELEMENT_UINT8, 77},     {"l2", ELEMENT_FLOAT64, ELEMENT_FLOAT32, 35},
};

/* Tensor cores have more kinds, by the length and alignment of a record and by the signs of bytes. */
static const Pairing tensor_pairings[] = {
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 24},    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 488},
    {"hamming", ELEMENT_BITS, ELEMENT_BITS, 12800}, {"hamming", ELEMENT_BITS, ELEMENT_BITS, 4104},
    {"tanimoto", ELEMENT_BITS, ELEMENT_BITS, 166},  {"tanimoto", ELEMENT_BITS, ELEMENT_BITS, 32768},
    {"l2", ELEMENT_UINT8, ELEMENT_INT8, 4096},      {"l2", ELEMENT_UINT8, ELEMENT_UINT8, 128},
    {"dot", ELEMENT_INT8, ELEMENT_INT8, 768},       {"cosine", ELEMENT_UINT8, ELEMENT_UINT8, 130},
    {"dot", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 769}, {"l2", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 3},
    {"dot", ELEMENT_UINT8, ELEMENT_UINT8, 4100},    {"cosine", ELEMENT_FLOAT64, ELEMENT_FLOAT64, 200},
};

typedef struct {
  RiffleMatcher *matcher;
  ReferenceTable *gallery, *probes;
  const char *metric;
} Case;

static Case case_new(const Pairing *pairing, guint64 records) {
  return (Case){riffle_matcher_new(), table_new_random(shape_of(pairing->gallery, pairing->dimension), records, 1),
                table_new_random(shape_of(pairing->probes, pairing->dimension), PROBES, 2), pairing->metric};
}

static void case_clear(Case *it) {
  riffle_matcher_free(it->matcher);
  table_free(it->gallery);
  table_free(it->probes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static gboolean has_kernel(const char *name) {
  g_auto(GStrv) kernels = search_setup_dup_supported("kernel");
  return g_strv_contains((const char *const *)kernels, name);
}

static gboolean has_doubles(void) {
  g_autoptr(GArray) devices = devices_list(NULL);
  return devices_select(devices, NULL, NULL)->has_doubles;
}

/* Holds every kernel that selects to the plain scan, and returns the stats of the fastest. */
static RifflePassStats check(const Case *it, const char *words) {
  const ReferenceTable *probes = strstr(words, "self=true") ? NULL : it->probes;
  g_autofree char *all = g_strdup_printf("metric=%s %s", it->metric, words);
  if (has_kernel("tensor")) {
    search_setup_check_kernels(it->matcher, it->gallery, probes, "%s", all);
    g_array_unref(search_setup_match(it->matcher, it->gallery, probes, all, NULL));
  } else {
    search_setup_check(it->matcher, it->gallery, probes, "%s kernel=portable", all);
  }
  return *riffle_matcher_get_pass_stats(it->matcher);
}

static void copy_row(ReferenceTable *to, guint64 row, const ReferenceTable *from, guint64 from_row) {
  memmove(table_row(to, row), table_row(from, from_row), to->shape.record_bytes);
}

static void test_stages(void) {
  Stages stages = stages_plan(1000000, 10, 1, 0);
  g_assert_cmpuint(stages.count, ==, 5);
  for (guint i = 0; i < stages.count; i++) {
    g_assert_cmpuint(stages.stages[i].shift, ==, 4 * (guint64)i);
    g_assert_cmpuint(stages.stages[i].rank, <=, stages.stages[i ? i - 1 : 0].rank);
  }
  g_assert_cmpuint(stages_plan(1000000, 1000, 1, 0).stages[1].rank, <, 150);
  g_assert_cmpuint(stages_plan(1000000, 10, 1e-5, 0).count, ==, 1);
  stages = stages_plan((guint64)1 << 30, 1, 1, 0);
  g_assert_cmpuint((guint64)1 << (30 - stages.stages[stages.count - 1].shift), <=, 32);
}

static void test_pairing(gconstpointer data) {
  const Pairing *pairing = data;
  g_auto(Case) it = case_new(pairing, pairing->dimension > 3000 ? 1031 : RECORDS);
  RifflePassStats pass = check(&it, "transfer=resident k=10");
  g_assert_cmpuint(pass.repeated_scans, ==, 0);
  /* A device without doubles only estimates float64 scores, so it cannot select among them. */
  if (pairing->gallery == ELEMENT_FLOAT64 && !has_doubles())
    return;
  g_assert_cmpuint(pass.seed_records, >, 0);
  g_assert_cmpuint(pass.candidates, <=, pass.scans * 10 * PROBES);
}

static void test_tensor_pairing(gconstpointer data) {
  if (has_kernel("tensor"))
    test_pairing(data);
  else
    g_test_skip("it needs tensor cores");
}

static void test_any_k(void) {
  static const guint ks[] = {1, 2, 100, MAX_SELECTED, MAX_SELECTED + 1, RECORDS + 1};
  g_auto(Case) it = case_new(&pairings[0], RECORDS);
  for (gsize i = 0; i < G_N_ELEMENTS(ks); i++) {
    g_autofree char *words = g_strdup_printf("transfer=resident k=%u", ks[i]);
    RifflePassStats pass = check(&it, words);
    g_assert_true(ks[i] > MAX_SELECTED || pass.candidates == (guint64)ks[i] * PROBES);
  }
  g_auto(Case) few = case_new(&pairings[0], 7);
  check(&few, "k=10");
}

/* As place_of in kernels/record.cl. */
static guint64 sampled_record(guint32 index, guint shift) {
  guint32 mixed = (index + 1) * 0x9e3779b1U;
  mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
  return index << shift | mixed >> (32 - shift);
}

/* Only sampled records are near three of the probes, so their estimates are far too tight. */
static void test_disproven_estimate(gconstpointer data) {
  static const guint64 fooled[] = {1, 130, PROBES - 1};
  g_auto(Case) it = case_new(data, RECORDS);
  Stage sample = stages_plan(RECORDS, 100, 1, 0).stages[1];
  for (guint32 i = 0; i < G_N_ELEMENTS(fooled) * sample.rank; i++)
    copy_row(it.gallery, sampled_record(i, sample.shift), it.probes, fooled[i % G_N_ELEMENTS(fooled)]);
  g_assert_cmpuint(check(&it, "transfer=resident k=100").repeated_scans, ==, 1);
}

/* A probe that the threshold leaves with fewer than k matches is not short of any. */
static void test_threshold_and_k(void) {
  g_auto(Case) it = case_new(&pairings[0], RECORDS);
  g_assert_cmpuint(check(&it, "transfer=resident k=30 threshold=107").repeated_scans, ==, 0);
  check(&it, "transfer=resident k=30 threshold=0");
}

static void test_equal_records(gconstpointer data) {
  g_auto(Case) it = case_new(data, RECORDS);
  for (guint64 row = 0; row < RECORDS; row++) {
    if (row % 8 != 0)
      copy_row(it.gallery, row, it.probes, 5);
  }
  g_assert_cmpuint(check(&it, "transfer=resident k=10 device-memory=6M").repeated_scans, >, 0);
  /* With this much memory the lists hold all the ties, and are longer than one sort. */
  g_assert_cmpuint(check(&it, "transfer=resident k=10").repeated_scans, ==, 0);
  for (guint64 row = 0; row < RECORDS; row += 8)
    copy_row(it.gallery, row, it.probes, 5);
  g_assert_cmpuint(check(&it, "transfer=staged chunk=100K k=10 device-memory=16M").matches, ==, 10 * (guint64)PROBES);
}

static void test_self(gconstpointer data) {
  g_auto(Case) it = case_new(data, 1200);
  for (guint64 row = 0; row < it.gallery->count; row += 40)
    copy_row(it.gallery, row, it.gallery, 1);
  RifflePassStats pass = check(&it, "transfer=resident k=10 self=true");
  /* Without doubles, the host also gets each pair of equal vectors, to score it again. */
  if (has_doubles())
    g_assert_cmpuint(pass.candidates, <=, pass.scans * 11 * it.gallery->count);
  check(&it, "transfer=staged chunk=16K k=40 self=true device-memory=16M");
  check(&it, "transfer=resident threshold=0 self=true device-memory=16M");
}

/* Moves each record a step along the first axis, in a sorted, a clustered or a cyclic order. */
static void test_orders(void) {
  const guint64 records = 10007;
  g_auto(Case) it = case_new(&pairings[2], records);
  for (gsize order = 0; order < 3; order++) {
    g_clear_pointer(&it.matcher, riffle_matcher_free);
    it.matcher = riffle_matcher_new();
    for (guint64 row = 0; row < records; row++) {
      const guint64 steps[] = {row, row / 40 * 40, row % 16 * (records / 16) + row / 16};
      table_floats(it.gallery, row)[0] = (float)(records - steps[order]) / 16;
    }
    g_assert_cmpuint(check(&it, "transfer=resident k=20").repeated_scans, ==, 0);
    RifflePassStats pass = check(&it, "transfer=staged chunk=600K k=2 device-memory=3M");
    g_assert_cmpuint(pass.scanned_bytes, ==, records * it.gallery->shape.record_bytes);
    /* A slow device cuts the three chunks into shorter scans, which need not overflow. */
    g_assert_true(order > 0 || pass.repeated_scans > 0 || pass.scans > 3);
  }
}

static void test_every_mode(void) {
  g_auto(Case) it = case_new(&pairings[3], 2500);
  static const char *const options[] = {"transfer", "readback"};
  for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
    g_auto(GStrv) modes = search_setup_dup_supported(options[i]);
    for (gsize m = 1; modes[m]; m++) {
      g_autofree char *words = g_strdup_printf("%s=%s chunk=100K k=7 device-memory=64M", options[i], modes[m]);
      g_assert_cmpuint(check(&it, words).seed_records, >, 0);
    }
  }
}

static void test_small_budgets(gconstpointer data) {
  g_auto(Case) it = case_new(data, 3001);
  for (guint64 budget = 256 << 10; budget <= 16 << 20; budget *= 4) {
    g_autofree char *words = g_strdup_printf("transfer=resident k=5 device-memory=%" G_GUINT64_FORMAT, budget);
    check(&it, words);
    g_assert_cmpuint(riffle_matcher_get_placement_stats(it.matcher)->device_bytes_peak, <=, budget);
  }
}

/* Were the vectors not centred, every pair would survive the filter, and the scan would overflow. */
static void test_offset(void) {
  g_auto(Case) it = case_new(&pairings[2], RECORDS);
  for (guint64 i = 0; i < RECORDS * (guint64)it.gallery->shape.dimension; i++)
    table_floats(it.gallery, 0)[i] += 10000;
  for (guint64 i = 0; i < PROBES * (guint64)it.probes->shape.dimension; i++)
    table_floats(it.probes, 0)[i] += 10000;
  table_floats(it.gallery, 0)[3] = 1e30F;
  g_assert_cmpuint(check(&it, "transfer=resident k=10 device-memory=64M").repeated_scans, ==, 0);
}

static void scale_rows(ReferenceTable *table) {
  static const float scales[] = {0, 1e-30F, 1e-15F, 1e-6F, 1e6F, 1e15F, 1e25F, NAN, INFINITY};
  for (guint64 row = 0; row < table->count; row += 7) {
    for (guint32 i = 0; i < table->shape.dimension; i++)
      table_floats(table, row)[i] *= scales[row / 7 % G_N_ELEMENTS(scales)];
  }
}

static void test_extremes(gconstpointer metric) {
  g_auto(Case) it = case_new(&(Pairing){metric, ELEMENT_FLOAT32, ELEMENT_FLOAT32, 33}, 1500);
  scale_rows(it.gallery);
  scale_rows(it.probes);
  g_assert_true(check(&it, "transfer=resident k=10").met_unscored);
}

/* With no k, the filter's survivors are scored and go straight to the host. */
static void test_filter_without_lists(void) {
  g_auto(Case) it = case_new(&pairings[3], RECORDS);
  g_assert_cmpuint(check(&it, "transfer=resident threshold=0.4").matches, >, 0);
  g_assert_cmpuint(check(&it, "transfer=resident threshold=0.1 device-memory=8M").repeated_scans, >, 0);
}

static void add_for_pairing(const char *name, const Pairing *pairing, GTestDataFunc test) {
  g_autofree char *path = g_strdup_printf("/selection/%s/%s-%u", name, pairing->metric, pairing->dimension);
  g_test_add_data_func(path, pairing, test);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/selection/stages", test_stages);
  for (gsize i = 0; i < G_N_ELEMENTS(pairings); i++)
    add_for_pairing("random", &pairings[i], test_pairing);
  for (gsize i = 0; i < G_N_ELEMENTS(tensor_pairings); i++)
    add_for_pairing("tensor", &tensor_pairings[i], test_tensor_pairing);
  for (const Pairing *pairing = pairings; pairing <= &pairings[2]; pairing += 2) {
    add_for_pairing("disproven-estimate", pairing, test_disproven_estimate);
    add_for_pairing("equal-records", pairing, test_equal_records);
    add_for_pairing("self", pairing, test_self);
    add_for_pairing("small-budgets", pairing, test_small_budgets);
  }
  g_test_add_func("/selection/any-k", test_any_k);
  g_test_add_func("/selection/threshold-and-k", test_threshold_and_k);
  g_test_add_func("/selection/orders", test_orders);
  g_test_add_func("/selection/every-mode", test_every_mode);
  g_test_add_func("/selection/offset", test_offset);
  g_test_add_data_func("/selection/extremes/l2", "l2", test_extremes);
  g_test_add_data_func("/selection/extremes/dot", "dot", test_extremes);
  g_test_add_data_func("/selection/extremes/cosine", "cosine", test_extremes);
  g_test_add_func("/selection/filter-without-lists", test_filter_without_lists);
  return harness_run();
}
