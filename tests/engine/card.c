/* The engine on the simulated card, which shows the transfer bugs that PoCL hides. */
#include "engine/card-setup.h"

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
}

/* Another program holds most of the card, which no query reveals. */
static void test_card_in_use(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1 << 17, 1);
  g_autoptr(ReferenceTable) most = table_new_random(BITS(256), 3 << 16, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  configure("nvidia", "memory=9M");
  g_autoptr(RiffleMatcher) other = riffle_matcher_new();
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  search_setup_check(other, most, probes, "transfer=resident");
  search_setup_check(matcher, gallery, probes, "repeat=2");
  g_assert_cmpuint(riffle_matcher_get_placement_stats(matcher)->resident_records, <, gallery->count);
}

static void test_kernel_allows_a_small_group(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 1000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  configure("generic", "kernel_group=96");
  search_setup_check(matcher, gallery, probes, "kernel=portable");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  simcard_install();
  for (gsize i = 0; i < G_N_ELEMENTS(poses); i++) {
    g_autofree char *modes = g_strconcat("/card/modes/", poses[i], NULL);
    g_autofree char *pinning = g_strconcat("/card/pinning-refused/", poses[i], NULL);
    g_test_add_data_func(modes, poses[i], test_modes);
    g_test_add_data_func(pinning, poses[i], test_pinning_refused);
  }
  g_test_add_func("/card/quarter-of-the-gallery", test_quarter_card);
  g_test_add_func("/card/in-use", test_card_in_use);
  g_test_add_func("/card/small-group", test_kernel_allows_a_small_group);
  return harness_run();
}
