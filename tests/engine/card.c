/* The engine on the simulated card, which shows the transfer bugs that PoCL hides. */
#include "engine/card-setup.h"
#include "support/units.h"

static const char *const poses[] = {"generic", "nvidia", "amd"};

static void configure(const char *pose, const char *settings) {
  g_autofree char *all = g_strdup_printf("pose=%s,hold=2000,%s", pose, settings);
  simcard_configure(all);
}

static void test_modes(gconstpointer pose) {
  configure(pose, "memory=64M");
  check_transfer_modes();
  check_readback_modes();
  check_update_modes();
  assert_card_is_clean();
}

static void check_quarter_card(const char *pose, const ReferenceTable *gallery, const ReferenceTable *probes) {
  configure(pose, "memory=1M");
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(GError) error = NULL;
  g_assert_null(search_setup_match(matcher, gallery, probes, "transfer=alloc-host-ptr", &error));
  g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  assert_contains(error->message, "charges each ALLOC_HOST_PTR");
  const char *working = g_str_equal(pose, "nvidia") ? "pinned" : "staged";
  g_autofree char *advice = g_strdup_printf("--transfer %s would work", working);
  assert_contains(error->message, advice);
  search_setup_check(matcher, gallery, probes, "transfer=%s", working);
  search_setup_check(matcher, gallery, probes, "repeat=1");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->transfer, ==, "staged");
  search_setup_check(matcher, gallery, probes, "repeat=100");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->rest_transfer, ==, working);
}

static void test_quarter_card(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1 << 17, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  check_quarter_card("generic", gallery, probes);
  check_quarter_card("nvidia", gallery, probes);
  assert_card_is_clean();
}

static void test_pinning_refused(gconstpointer pose) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1 << 17, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  configure(pose, "memory=16M,pinned=1M");
  g_autoptr(GError) error = NULL;
  g_assert_null(search_setup_match(matcher, gallery, probes, "transfer=pinned device-memory=6M", &error));
  g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  assert_contains(error->message, "--transfer staged");
  search_setup_check(matcher, gallery, probes, "transfer=resident device-memory=2M");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->rest_transfer, ==, "staged");

  configure(pose, "memory=16M,pinned=1");
  search_setup_check(matcher, gallery, probes, "repeat=1");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->transfer, ==, "map");
  assert_contains(riffle_matcher_get_placement_stats(matcher)->reason, "refused");
  g_clear_error(&error);
  g_assert_null(search_setup_match(matcher, gallery, probes, "transfer=pinned", &error));
  assert_contains(error->message, "--transfer map needs less");
}

typedef struct {
  ReferenceTable *gallery, *probes;
  RiffleMatcher *matcher;
  Trace *trace;
} Crowded;

/* The gallery has 4 MiB, and the card 64. */
static Crowded crowded_start(const char *pose, const char *settings) {
  g_autofree char *all = g_strconcat("memory=64M,", settings, NULL);
  configure(pose, all);
  Crowded crowded = {table_new_random(BITS(256), 1 << 17, 1), table_new_random(BITS(256), 2, 2), riffle_matcher_new(),
                     trace_new(TRACE_DEFAULT_CAPACITY)};
  matcher_set_trace(crowded.matcher, crowded.trace);
  return crowded;
}

static void crowded_clear(Crowded *crowded) {
  riffle_matcher_free(crowded->matcher);
  trace_unref(crowded->trace);
  table_free(crowded->gallery);
  table_free(crowded->probes);
  assert_card_is_clean();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Crowded, crowded_clear)

static const RifflePlacementStats *crowded_check(Crowded *crowded, const char *words, const char *transfer) {
  search_setup_check(crowded->matcher, crowded->gallery, crowded->probes, "%s", words);
  const RifflePlacementStats *stats = riffle_matcher_get_placement_stats(crowded->matcher);
  g_assert_cmpstr(stats->transfer, ==, transfer);
  return stats;
}

static void crowded_check_refusal(Crowded *crowded, const char *words, const char *advice) {
  g_autoptr(GError) error = NULL;
  g_assert_null(search_setup_match(crowded->matcher, crowded->gallery, crowded->probes, words, &error));
  g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_MEMORY);
  assert_contains(error->message, advice);
}

static void test_card_in_use(gconstpointer pose) {
  g_auto(Crowded) crowded = crowded_start(pose, "taken=62M");
  const RifflePlacementStats *stats = crowded_check(&crowded, "repeat=1", "staged");
  g_assert_cmpstr(stats->readback, ==, "read-pinned");
  assert_contains(stats->reason, "other programs");

  stats = crowded_check(&crowded, "repeat=3", "resident");
  g_assert_cmpstr(stats->rest_transfer, ==, "staged");
  g_assert_cmpuint(stats->resident_records * stats->record_bytes, >, 900 * KIB);

  stats = crowded_check(&crowded, "repeat=100", "resident");
  g_assert_cmpstr(stats->rest_transfer, ==, g_str_equal(pose, "generic") ? "staged" : "pinned");
}

static void test_named_modes_shrink(gconstpointer pose) {
  static const char *const modes[] = {"staged", "pageable", "copy", "map", "svm", "resident"};
  g_auto(Crowded) crowded = crowded_start(pose, "taken=62M");
  for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
    g_autofree char *words = g_strconcat("transfer=", modes[i], NULL);
    g_assert_cmpuint(crowded_check(&crowded, words, modes[i])->chunk_bytes, <, MIB);
  }
  crowded_check_refusal(&crowded, "transfer=staged chunk=4M", "without --chunk");
}

static void test_pinned_gallery_on_card_in_use(void) {
  g_auto(Crowded) crowded = crowded_start("nvidia", "taken=62M");
  crowded_check(&crowded, "transfer=pinned", "pinned");
  crowded_check_refusal(&crowded, "transfer=alloc-host-ptr", "--transfer staged needs less");
}

static void test_little_pinned_memory(gconstpointer pose) {
  g_auto(Crowded) crowded = crowded_start(pose, "pinned=3M");
  const RifflePlacementStats *stats = crowded_check(&crowded, "repeat=1", "staged");
  g_assert_cmpstr(stats->readback, ==, "read-pinned");
  assert_contains(stats->reason, "pinned memory");
  stats = crowded_check(&crowded, "repeat=3", "resident");
  g_assert_cmpuint(stats->resident_records, ==, crowded.gallery->count);
}

static void test_no_pinned_memory_on_card_in_use(gconstpointer pose) {
  g_auto(Crowded) crowded = crowded_start(pose, "taken=62M,pinned=1");
  g_assert_cmpstr(crowded_check(&crowded, "repeat=3", "resident")->rest_transfer, ==, "map");
  crowded_check(&crowded, "transfer=map", "map");
}

static void test_little_persistent_memory(void) {
  g_auto(Crowded) crowded = crowded_start("amd", "persistent=1M");
  g_assert_cmpuint(crowded_check(&crowded, "transfer=persistent", "persistent")->chunk_bytes, <=, MIB / 2);
}

static void test_full_card(void) {
  g_auto(Crowded) crowded = crowded_start("nvidia", "taken=64M");
  crowded_check_refusal(&crowded, "repeat=3", "free some memory");
}

static guint count_buffers_made(const char *pose, const char *settings, const char *words) {
  g_auto(Crowded) crowded = crowded_start(pose, settings);
  crowded_check(&crowded, words, "resident");
  return search_setup_count_calls(crowded.trace, "clCreateBuffer", NULL, 0);
}

static void test_measures_only_after_refusal(void) {
  guint on_free_card = count_buffers_made("nvidia", "", "repeat=3");
  g_assert_cmpuint(count_buffers_made("nvidia", "taken=32M", "repeat=3"), ==, on_free_card);
  g_assert_cmpuint(count_buffers_made("nvidia", "taken=62M", "repeat=3"), >, on_free_card + 10);
}

/* A real AMD card would give slow host memory for what does not fit, and no refusal. */
static void test_amd_is_asked_first(void) {
  guint within_budget = count_buffers_made("amd", "", "repeat=3 device-memory=1843K");
  g_assert_cmpuint(count_buffers_made("amd", "taken=62M", "repeat=3"), ==, within_budget);
}

static void test_kernel_allows_a_small_group(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  configure("generic", "kernel_group=96");
  search_setup_check(matcher, gallery, probes, "kernel=portable");
}

static void add_for_each_pose(const char *name, GTestDataFunc test) {
  for (gsize i = 0; i < G_N_ELEMENTS(poses); i++) {
    g_autofree char *path = g_strdup_printf("/card/%s/%s", name, poses[i]);
    g_test_add_data_func(path, poses[i], test);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  simcard_install();
  add_for_each_pose("modes", test_modes);
  add_for_each_pose("pinning-refused", test_pinning_refused);
  add_for_each_pose("in-use", test_card_in_use);
  add_for_each_pose("named-modes-shrink", test_named_modes_shrink);
  add_for_each_pose("little-pinned-memory", test_little_pinned_memory);
  add_for_each_pose("no-pinned-memory", test_no_pinned_memory_on_card_in_use);
  g_test_add_func("/card/quarter-of-the-gallery", test_quarter_card);
  g_test_add_func("/card/pinned-gallery-in-use", test_pinned_gallery_on_card_in_use);
  g_test_add_func("/card/little-persistent-memory", test_little_persistent_memory);
  g_test_add_func("/card/full", test_full_card);
  g_test_add_func("/card/measures-only-after-refusal", test_measures_only_after_refusal);
  g_test_add_func("/card/amd-is-asked-first", test_amd_is_asked_first);
  g_test_add_func("/card/small-group", test_kernel_allows_a_small_group);
  return harness_run();
}
