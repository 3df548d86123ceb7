/* The portable variant's ways to count bits and multiply bytes, and the timing that chooses among them. */
#include "engine/scan/tuning.h"
#include "engine/search-setup.h"
#include "engine/shard.h"
#include "support/units.h"

typedef struct {
  Arithmetic arithmetic;
  Pairing pairing;
  guint64 probes; /* from 64 on, the bulk program runs */
} Case;

/* Few drivers have dot products, so those cases cost the others nothing. */
static const Case cases[] = {
    {ARITHMETIC_POPCOUNTS, {"hamming", ELEMENT_BITS, ELEMENT_BITS, 256}, 13},
    {ARITHMETIC_MUL24, {"l2", ELEMENT_UINT8, ELEMENT_INT8, 21}, 13},
    {ARITHMETIC_MUL24, {"cosine", ELEMENT_INT8, ELEMENT_INT8, 16}, 13},
    {ARITHMETIC_DOT_PRODUCTS, {"l2", ELEMENT_UINT8, ELEMENT_INT8, 77}, 13},
    {ARITHMETIC_DOT_PRODUCTS, {"l2", ELEMENT_UINT8, ELEMENT_UINT8, 512}, 13},
    {ARITHMETIC_DOT_PRODUCTS, {"dot", ELEMENT_INT8, ELEMENT_UINT8, 20}, 67},
    {ARITHMETIC_DOT_PRODUCTS, {"dot", ELEMENT_INT8, ELEMENT_INT8, 128}, 13},
};

static Scoring scoring_of_pairing(const Pairing *pairing) {
  const Metric *metric = choices_find(&metric_choices, pairing->metric, NULL);
  return scoring_of(metric, shape_of(pairing->gallery, pairing->dimension), pairing->probes);
}

static DeviceInfo get_default_device(void) {
  g_autoptr(GArray) devices = devices_list(NULL);
  return *devices_select(devices, NULL, NULL);
}

static void test_against_the_plain_scan(gconstpointer data) {
  const Case *it = data;
  const Pairing *pairing = &it->pairing;
  DeviceInfo device = get_default_device();
  Scoring scoring = scoring_of_pairing(pairing);
  Arithmetic forced = ARITHMETIC_USUAL;
  g_setenv("RIFFLE_ARITHMETIC", arithmetic_name(it->arithmetic), TRUE);
  if (it->arithmetic == ARITHMETIC_DOT_PRODUCTS && !device.has_dot_products) {
    g_test_skip("it needs cl_khr_integer_dot_product");
  } else {
    g_assert_true(tuning_get_forced(&device, &scoring, &forced));
    RiffleMatcher *matcher = riffle_matcher_new();
    ReferenceTable *gallery = table_new_random(scoring.shape, 3001, 1);
    ReferenceTable *probes = table_new_random(shape_of(pairing->probes, pairing->dimension), it->probes, 2);
    search_setup_check(matcher, gallery, probes, "metric=%s kernel=portable k=10", pairing->metric);
    riffle_matcher_free(matcher);
    table_free(gallery);
    table_free(probes);
  }
  g_unsetenv("RIFFLE_ARITHMETIC");
}

/* The default device, taken for one that has no tuned variant. It gets a new name each time, and so a cache entry. */
static DeviceInfo pose_as_untuned(void) {
  DeviceInfo device = get_default_device();
  g_autofree char *name = g_uuid_string_random();
  device.name = g_intern_string(name);
  device.type = DEVICE_OTHER;
  device.cuda_capability = 0;
  return device;
}

/* Opens the device anew, and returns how many scans were timed before a search of so many pairs. */
static guint count_timed_scans(const DeviceInfo *device, guint64 pairs, Arithmetic *chosen) {
  g_autoptr(GError) error = NULL;
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  Scoring scoring = scoring_of_pairing(&cases[0].pairing);
  DeviceShard *shard = shard_new(device_open(device, trace, NULL));
  shard->plan.unit = 256 * KIB;
  if (shard_set_readback(shard, NULL, &error))
    shard_choose_program(shard, NULL, &scoring, pairs, 1, &warning, &error);
  g_assert_no_error(error);
  *chosen = shard->program.tiling.arithmetic;
  shard_free(shard);
  return search_setup_count_calls(trace, "clEnqueueNDRangeKernel", "tuning", 0);
}

static void test_a_large_search_is_timed_once(void) {
  DeviceInfo device = pose_as_untuned();
  Scoring scoring = scoring_of_pairing(&cases[0].pairing);
  Arithmetic first, later, cached;
  g_assert_cmpuint(count_timed_scans(&device, 1000000, &first), ==, 0);
  g_assert_cmpint(first, ==, ARITHMETIC_USUAL);
  g_assert_false(tuning_load(&device, &scoring, &cached));

  g_assert_cmpuint(count_timed_scans(&device, 1000 * GIB, &first), >=, 10);
  g_assert_true(tuning_load(&device, &scoring, &cached));
  g_assert_cmpint(cached, ==, first);
  g_assert_cmpuint(count_timed_scans(&device, 1000 * GIB, &later), ==, 0);
  g_assert_cmpint(later, ==, first);
}

static void test_tuned_devices_are_not_timed(void) {
  Scoring bits = scoring_of_pairing(&cases[0].pairing);
  Scoring floats = scoring_of_pairing(&(Pairing){"l2", ELEMENT_FLOAT32, ELEMENT_FLOAT32, 128});
  DeviceInfo card = {.type = DEVICE_GPU, .largest_group = 256};
  g_assert_true(tuning_has_choice(&card, &bits));
  g_assert_false(tuning_has_choice(&card, &floats));
  card.cuda_capability = 75;
  g_assert_false(tuning_has_choice(&card, &bits));
  g_assert_false(tuning_has_choice(&(DeviceInfo){.type = DEVICE_CPU}, &bits));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (const Case *it = cases; it < cases + G_N_ELEMENTS(cases); it++) {
    g_autofree char *path = g_strdup_printf("/arithmetic/%s/%s-%u", arithmetic_name(it->arithmetic), it->pairing.metric,
                                            it->pairing.dimension);
    g_test_add_data_func(path, it, test_against_the_plain_scan);
  }
  g_test_add_func("/arithmetic/a-large-search-is-timed-once", test_a_large_search_is_timed_once);
  g_test_add_func("/arithmetic/tuned-devices-are-not-timed", test_tuned_devices_are_not_timed);
  return harness_run();
}
