/* Several devices give what one gives. */
#include "engine/card-setup.h"
#include "engine/scan/estimate.h"
#include "engine/subject-setup.h"

#include <string.h>

/* Every record has twins in every part of the gallery, so ties cross shares. */
static ReferenceTable *new_tied_gallery(guint64 records) {
  ReferenceTable *gallery = table_new_random(BITS(256), records, 1);
  for (guint64 row = 97; row < records; row++)
    memcpy(table_row(gallery, row), table_row(gallery, row % 97), 32);
  return gallery;
}

static void check_every_mode(void) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = new_tied_gallery(3001);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 9, 2);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    search_setup_check(matcher, gallery, probes, "device=all transfer=%s chunk=4K device-memory=1M k=50", modes[i]);
    g_assert_cmpuint(riffle_matcher_get_placement_stats(matcher)->device_count, ==, 2);
    g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->scanned_bytes, ==, gallery->count * 32);
    search_setup_check(matcher, gallery, probes, "device=all transfer=%s chunk=4K device-memory=1M threshold=120",
                       modes[i]);
    for (guint64 records = 0; records < 4; records++) {
      g_autoptr(ReferenceTable) few = new_tied_gallery(records);
      search_setup_check(matcher, few, probes, "device=all transfer=%s device-memory=1M", modes[i]);
    }
  }
  search_setup_check(matcher, gallery, probes, "device=all transfer=resident device-memory=48K k=50");
  RifflePlacementStats placement = *riffle_matcher_get_placement_stats(matcher);
  g_assert_cmpuint(placement.resident_records, >, 48 * 1024 / 32);
  g_assert_cmpuint(placement.resident_records, <, gallery->count);
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->uploaded_bytes, ==,
                   (gallery->count - placement.resident_records) * 32);
}

static void check_updates(const char *words) {
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = new_tied_gallery(3001);
  g_autoptr(ReferenceTable) expected = new_tied_gallery(3001);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 30, 2);
  g_autoptr(Updates) updates = updates_new();
  for (guint64 row = 0; row < probes->count; row++)
    updates_add(updates, row * 3200, memcpy(table_row(expected, row * 100), table_row(probes, row), 32), 32, NULL);
  search_setup_check(matcher, gallery, probes, "%s", words);
  g_assert_true(matcher_update(matcher, updates, NULL));
  g_autoptr(GArray) hits = search_setup_search(matcher, probes, NULL, NULL);
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  assert_hits(hits, expected, probes, options);
}

static void check_groups(const char *words) {
  g_auto(Matchers) matchers = matchers_make();
  g_autoptr(ReferenceTable) gallery = new_tied_gallery(1501);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 4, 2);
  gint64 labels[1501];
  guint8 allowed[1501];
  for (gint64 row = 0; row < 1501; row++) {
    labels[row] = row % 61;
    allowed[row] = row % 3 > 0 && row / 300 != 2;
  }
  Subject subject = {{gallery, NULL, labels}, {probes, NULL, labels + 59}, allowed, "hamming", .threshold = -1};
  subject_check(&matchers, &subject, words);
  subject.mutual = TRUE;
  subject_check(&matchers, &subject, words);
}

static void check_all(void) {
  check_groups("device=0,1 transfer=pinned chunk=4K device-memory=1M");
  check_groups("device=0,1 transfer=resident device-memory=40K");
  check_every_mode();
  check_updates("device=0,1 transfer=pinned chunk=4K device-memory=1M");
  check_updates("device=0,1 transfer=resident device-memory=48K update=scatter");
}

/* The gallery's sample holds too many twins of the first probe, so an estimated bound calls for a second pass. */
static void test_estimate(void) {
  simcard_configure("pose=nvidia");
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(256), 8000, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 60, 2);
  Estimate estimate = estimate_plan(gallery->count, 32, probes->count, 100, TRUE);
  for (guint64 i = 0; i < estimate.rank; i++)
    memcpy(table_row(gallery, estimate_sampled_record(&estimate, 7 * i)), table_row(probes, 0), 32);
  search_setup_check(matcher, gallery, probes, "device=all transfer=resident k=100");
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->scanned_bytes, ==, 2 * gallery->count * 32);
  search_setup_check(matcher, gallery, probes, "device=all transfer=staged chunk=16K k=100");
  g_assert_cmpuint(riffle_matcher_get_pass_stats(matcher)->uploaded_bytes, ==, gallery->count * 32);
}

static void test_cards(gconstpointer settings) {
  simcard_configure(settings);
  check_all();
  assert_card_is_clean();
}

static void test_slow_beside_fast(gconstpointer mode) {
  simcard_configure("pose=nvidia,link=1G/100K");
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = new_tied_gallery(100 * (guint64)1024);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  g_autoptr(Trace) trace = trace_new(TRACE_DEFAULT_CAPACITY);
  matcher_set_trace(matcher, trace);
  search_setup_check(matcher, gallery, probes, "device=all transfer=%s chunk=32K device-memory=1M", (const char *)mode);
  guint chunks[2] = {0};
  TracePosition position = {0};
  TraceRecord record;
  while (trace_read(trace, &position, &record, 1))
    chunks[record.device] +=
        record.kind == RECORD_CALL && record.activity == ACTIVITY_WRITE && g_strcmp0(record.label, "chunk") == 0;
  g_assert_cmpuint(chunks[0] + chunks[1], ==, 100);
  g_assert_cmpuint(chunks[0], >, 60);
}

static void test_failure_on_either(void) {
  simcard_configure("pose=nvidia");
  g_autoptr(ReferenceTable) gallery = new_tied_gallery(3001);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(256), 2, 2);
  for (guint64 nth = 1; nth < 400; nth += 29) {
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    g_autoptr(GError) error = NULL;
    simcard_fail(0, FALSE);
    search_setup_check(matcher, gallery, probes, "device=all transfer=pinned chunk=2K device-memory=1M");
    simcard_fail(nth, TRUE);
    g_assert_null(search_setup_search(matcher, probes, NULL, &error));
    assert_contains(error->message, " failed with CL_");
  }
  assert_card_is_clean();
}

/* The first card lacks doubles, so the host scores its share. */
static void test_one_without_doubles(void) {
  g_autofree char *settings = g_strdup_printf("pose=nvidia,zero_query=%d", CL_DEVICE_DOUBLE_FP_CONFIG);
  simcard_configure(settings);
  g_autoptr(GArray) devices = devices_list(NULL);
  g_assert_false(g_array_index(devices, DeviceInfo, 0).has_doubles);
  g_assert_true(g_array_index(devices, DeviceInfo, 1).has_doubles);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(ReferenceTable) gallery = table_new_random(shape_of(ELEMENT_FLOAT64, 19), 3001, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(shape_of(ELEMENT_FLOAT64, 19), 9, 2);
  g_autoptr(GArray) expected = search_setup_match(matcher, gallery, probes, "device=1 device-memory=1M", NULL);
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  for (gsize i = 0; modes[i]; i++) {
    g_autofree char *words = g_strdup_printf("device=all transfer=%s chunk=16K device-memory=2M", modes[i]);
    g_autoptr(GArray) hits = search_setup_match(matcher, gallery, probes, words, NULL);
    assert_same_hits(hits, expected);
  }
}

static const Shape *const selected_shape = &(Shape){ELEMENT_FLOAT32, 33, 33 * sizeof(float)};

/* Twins of the probes have a distance of zero, which a card without doubles leaves to the host. The first probe has so
 * many that its list overflows. */
static void test_selection(gconstpointer lacks_doubles) {
  g_autofree char *settings =
      g_strdup_printf("pose=nvidia,hold=2000,zero_query=%d", lacks_doubles ? CL_DEVICE_DOUBLE_FP_CONFIG : 0);
  simcard_configure(settings);
  g_autoptr(ReferenceTable) gallery = table_new_random(*selected_shape, 12001, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(*selected_shape, 70, 2);
  for (guint64 row = 0; row < gallery->count; row++) {
    if (row % 8 != 0)
      memcpy(table_row(gallery, row), table_row(probes, row % 8 == 1 ? row % 70 : 0), selected_shape->record_bytes);
  }
  static const char *const modes[] = {"transfer=resident", "transfer=pinned chunk=200K", "transfer=staged chunk=64K"};
  for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    search_setup_check(matcher, gallery, probes, "device=all metric=l2 k=30 device-memory=4M %s", modes[i]);
    const RifflePassStats *pass = riffle_matcher_get_pass_stats(matcher);
    g_assert_true(i > 0 ? pass->seed_records > 0 : pass->repeated_scans > 0);
    g_assert_true(i == 0 || pass->uploaded_bytes >= gallery->count * selected_shape->record_bytes);
  }
  assert_card_is_clean();
}

/* A search either fails cleanly or does without the memory that it was refused. */
static void test_failure_in_selection(void) {
  simcard_configure("pose=nvidia");
  g_autoptr(ReferenceTable) gallery = table_new_random(*selected_shape, 700, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(*selected_shape, 64, 2);
  const char *words = "device=0 metric=l2 transfer=resident device-memory=4M";
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  guint64 nth = 1;
  for (gboolean has_fired = TRUE; has_fired; nth += 37) {
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    g_autoptr(GError) error = NULL;
    simcard_fail(0, FALSE);
    g_assert_true(riffle_matcher_place(matcher, gallery->gallery, options, NULL, NULL));
    simcard_fail(nth, FALSE);
    g_autoptr(GArray) hits = search_setup_search(matcher, probes, NULL, &error);
    has_fired = simcard_state().failure_fired;
    if (hits)
      assert_hits(hits, gallery, probes, options);
    else
      assert_contains(error->message, " failed with CL_");
  }
  simcard_fail(0, FALSE);
  g_assert_cmpuint(nth, >, 500);
  assert_card_is_clean();
}

/* The card has room for the workspace and little more, though the budget allows far more. */
static void test_selection_on_a_full_card(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(*selected_shape, 3001, 1);
  g_autoptr(ReferenceTable) probes = table_new_random(*selected_shape, 70, 2);
  for (guint free_kib = 1536; free_kib <= 6144; free_kib *= 2) {
    g_autofree char *settings = g_strdup_printf("pose=nvidia,memory=64M,taken=%uK", 65536 - free_kib);
    simcard_configure(settings);
    g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
    search_setup_check(matcher, gallery, probes, "device=0 metric=l2 transfer=resident device-memory=12M");
    g_assert_true(free_kib < 6144 || riffle_matcher_get_pass_stats(matcher)->seed_records > 0);
  }
  assert_card_is_clean();
}

/* In a process of its own, since the card cannot be taken out again. */
static void test_processors(void) {
  if (g_test_subprocess()) {
    check_all();
    return;
  }
  g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed();
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_setenv("POCL_DEVICES", "pthread pthread", TRUE);
  if (g_test_subprocess())
    g_unsetenv("OPENCL_LAYERS");
  else
    simcard_install();
  g_test_add_func("/devices/processors", test_processors);
  g_test_add_data_func("/devices/cards/nvidia", "pose=nvidia,hold=2000", test_cards);
  g_test_add_data_func("/devices/cards/generic", "pose=generic,hold=2000", test_cards);
  g_test_add_data_func("/devices/slow-beside-fast/staged", "staged", test_slow_beside_fast);
  g_test_add_data_func("/devices/slow-beside-fast/pinned", "pinned", test_slow_beside_fast);
  g_test_add_func("/devices/failure-on-either", test_failure_on_either);
  g_test_add_func("/devices/one-without-doubles", test_one_without_doubles);
  g_test_add_func("/devices/estimate", test_estimate);
  g_test_add_data_func("/devices/selection/alike", NULL, test_selection);
  g_test_add_data_func("/devices/selection/one-without-doubles", GINT_TO_POINTER(TRUE), test_selection);
  g_test_add_func("/devices/selection/failure", test_failure_in_selection);
  g_test_add_func("/devices/selection/full-card", test_selection_on_a_full_card);
  return harness_run();
}
