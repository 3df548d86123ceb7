/* Updates outlast placements, and stay within the host's budget. */
#include "engine/card-setup.h"
#include "support/units.h"
#include "trace/heap.h"

#include <string.h>

/* A placed gallery, and a copy that takes the same updates. */
typedef struct {
  RiffleMatcher *matcher;
  ReferenceTable *gallery, *expected, *probes;
  GRand *random;
} Twins;

static void place(const Twins *twins, const char *words) {
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  g_autoptr(GError) error = NULL;
  riffle_matcher_place(twins->matcher, twins->gallery->gallery, options, NULL, &error);
  g_assert_no_error(error);
}

static Twins twins_new(guint64 records, const char *words) {
  Twins twins = {.matcher = riffle_matcher_new(),
                 .gallery = table_new_random(BITS(200), records, 21),
                 .expected = table_new_random(BITS(200), records, 21),
                 .probes = table_new_random(BITS(200), 1, 22),
                 .random = g_rand_new_with_seed(23)};
  place(&twins, words);
  return twins;
}

static void twins_clear(Twins *twins) {
  riffle_matcher_free(twins->matcher);
  table_free(twins->gallery);
  table_free(twins->expected);
  table_free(twins->probes);
  g_rand_free(twins->random);
  assert_card_is_clean();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Twins, twins_clear)

static void update(Twins *twins, guint count) {
  g_autofree guint64 *offsets = g_new(guint64, count), *lengths = g_new(guint64, count);
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  gint32 size = (gint32)(twins->expected->count * twins->expected->shape.record_bytes);
  for (guint i = 0; i < count; i++) {
    lengths[i] = (guint64)g_rand_int_range(twins->random, 0, 150);
    offsets[i] = (guint64)g_rand_int_range(twins->random, 0, size - 150);
    for (guint64 j = 0; j < lengths[i]; j++)
      twins->expected->bytes[offsets[i] + j] = (guint8)g_rand_int(twins->random);
    g_byte_array_append(bytes, twins->expected->bytes + offsets[i], (guint)lengths[i]);
  }
  g_autoptr(GError) error = NULL;
  riffle_matcher_update(twins->matcher, count, offsets, lengths, bytes->data, &error);
  g_assert_no_error(error);
}

/* `words` are those of the latest placement. */
static void assert_finds(const Twins *twins, const ReferenceTable *expected, const char *words) {
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) hits = search_setup_search(twins->matcher, twins->probes, NULL, &error);
  g_assert_no_error(error);
  assert_hits(hits, expected, twins->probes, options);
}

#define ALL "threshold=200 "

static void test_kept_by_every_placement(void) {
  static const char *const changes[] = {
      ALL "transfer=staged chunk=7K",
      ALL "transfer=pinned buffers=3",
      ALL "device=0",
      ALL "update=write transfer=map",
      ALL "host-memory=100K",
      ALL "transfer=resident device-memory=64K",
      ALL "repeat=1",
      ALL "repeat=100 device-memory=8M",
  };
  g_auto(Twins) twins = twins_new(3000, "device-memory=8M");
  for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
    update(&twins, 100);
    g_autofree char *words = g_strconcat("device-memory=4M ", changes[i], NULL);
    place(&twins, words);
    assert_finds(&twins, twins.expected, words);
  }
}

static void test_kept_after_failures(void) {
  const char *words = ALL "device-memory=1M";
  g_auto(Twins) twins = twins_new(500, words);
  update(&twins, 50);
  simcard_fail(1, TRUE);
  g_assert_null(search_setup_search(twins.matcher, twins.probes, NULL, NULL));
  simcard_fail(0, FALSE);
  g_autoptr(RiffleOptions) too_small = search_setup_options("device-memory=1K");
  g_assert_false(riffle_matcher_place(twins.matcher, twins.probes->gallery, too_small, NULL, NULL));
  place(&twins, words);
  assert_finds(&twins, twins.expected, words);
}

static void test_dropped_with_their_gallery(void) {
  const char *words = ALL "device-memory=1M";
  g_auto(Twins) twins = twins_new(500, words);
  update(&twins, 50);
  g_autoptr(ReferenceTable) other = table_new_random(BITS(200), 300, 24);
  search_setup_check(twins.matcher, other, twins.probes, "%s", words);
  place(&twins, words);
  assert_finds(&twins, twins.gallery, words);
}

static void test_before_placing(void) {
  const char *words = ALL "device-memory=1M";
  g_auto(Twins) twins = twins_new(500, words);
  update(&twins, 50);
  const guint64 offsets[] = {25, 500 * 25 - 1}, lengths[] = {25, 2};
  const guint8 *bytes = memcpy(table_row(twins.expected, 1), table_row(twins.probes, 0), 25);
  RiffleGallery *gallery = twins.gallery->gallery;
  g_assert_false(riffle_matcher_update_unplaced(twins.matcher, gallery, NULL, 2, offsets, lengths, bytes, NULL));
  g_assert_nonnull(riffle_matcher_get_placement_stats(twins.matcher));
  g_assert_true(riffle_matcher_update_unplaced(twins.matcher, gallery, NULL, 1, offsets, lengths, bytes, NULL));
  g_assert_null(riffle_matcher_get_placement_stats(twins.matcher));
  place(&twins, words);
  assert_finds(&twins, twins.expected, words);
}

static void test_limit(void) {
  const char *limited = ALL "limit=40 device-memory=1M", *whole = ALL "limit=501 device-memory=1M";
  g_auto(Twins) twins = twins_new(500, limited);
  update(&twins, 80);
  ReferenceTable first = *twins.expected;
  first.count = 40;
  assert_finds(&twins, &first, limited);
  g_autoptr(RiffleOptions) options = search_setup_options(limited);
  g_autoptr(GArray) pairs = search_setup_search(twins.matcher, NULL, NULL, NULL);
  assert_hits(pairs, &first, NULL, options);
  place(&twins, whole);
  assert_finds(&twins, twins.expected, whole);
}

/* Some 2 MB of cells, in random order, under a budget of half a megabyte. */
static void test_beyond_the_budget(gconstpointer mode) {
  g_autofree char *words = g_strconcat(ALL "host-memory=512K device-memory=4M ", mode, NULL);
  g_auto(Twins) twins = twins_new(80000, words);
  update(&twins, 10);
  gsize before = heap_bytes();
  update(&twins, 12000);
  update(&twins, 12000);
  g_assert_cmpuint(heap_bytes(), <, before + 512 * KIB);
  assert_finds(&twins, twins.expected, words);
  g_assert_cmpuint(riffle_matcher_get_placement_stats(twins.matcher)->host_bytes_peak, <=, 512 * KIB);
}

int main(int argc, char **argv) {
  simcard_install();
  harness_init(&argc, &argv);
  simcard_configure("memory=64M");
  g_test_add_func("/updates/kept-by-every-placement", test_kept_by_every_placement);
  g_test_add_func("/updates/kept-after-failures", test_kept_after_failures);
  g_test_add_func("/updates/dropped-with-their-gallery", test_dropped_with_their_gallery);
  g_test_add_func("/updates/before-placing", test_before_placing);
  g_test_add_func("/updates/limit", test_limit);
  g_test_add_data_func("/updates/beyond-the-budget/resident", "transfer=resident", test_beyond_the_budget);
  g_test_add_data_func("/updates/beyond-the-budget/host", "transfer=staged", test_beyond_the_budget);
  g_test_add_data_func("/updates/beyond-the-budget/device", "transfer=staged update=write", test_beyond_the_budget);
  return harness_run();
}
