/* Searches that bring their own query, and what a program can learn of devices, stats and progress. */
#include "engine/search-setup.h"

static gboolean gather(const RiffleBatch *batch, gpointer hits, GError **error) {
  for (gsize i = 0; i < batch->probe_count; i++) {
    for (guint64 at = batch->offsets[i]; at < batch->offsets[i + 1]; at++)
      g_array_append_vals(hits, &(Hit){batch->first_probe + i, batch->records[at], batch->scores[at]}, 1);
  }
  return TRUE;
}

static void place(RiffleMatcher *matcher, const ReferenceTable *gallery, const char *words) {
  g_autoptr(RiffleOptions) options = search_setup_options(words);
  g_autoptr(GError) error = NULL;
  riffle_matcher_place(matcher, gallery->gallery, options, NULL, &error);
  g_assert_no_error(error);
}

/* Searches with the query `asked`, or with none, and expects what the plain scan gives for `meant`. */
static void check_query(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                        const char *asked, const char *meant) {
  g_autoptr(RiffleOptions) query = asked ? search_setup_options(asked) : NULL;
  g_autoptr(RiffleOptions) expected = search_setup_options(meant);
  g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
  g_autoptr(GError) error = NULL;
  riffle_matcher_query(matcher, probes ? probes->gallery : NULL, query, gather, hits, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(hits->len, >, 0);
  assert_hits(hits, gallery, probes, expected);
}

static void check_refused(RiffleMatcher *matcher, const char *asked, const char *text) {
  g_autoptr(RiffleOptions) query = search_setup_options(asked);
  g_autoptr(GError) error = NULL;
  g_assert_false(riffle_matcher_query(matcher, NULL, query, NULL, NULL, NULL, &error));
  g_assert_error(error, RIFFLE_ERROR, RIFFLE_ERROR_USAGE);
  assert_contains(error->message, text);
}

static void test_own_query(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 300, 41);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(64), 7, 42);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  check_refused(matcher, "k=1", "no gallery is placed");
  place(matcher, gallery, "metric=tanimoto k=3 chunk=1K");
  check_query(matcher, gallery, probes, "k=5", "metric=tanimoto k=5");
  check_query(matcher, gallery, probes, "threshold=0.4", "metric=tanimoto threshold=0.4");
  check_query(matcher, gallery, NULL, "k=2", "metric=tanimoto k=2");
  check_query(matcher, gallery, probes, "metric=hamming chunk=1024", "metric=hamming k=10");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->metric, ==, "hamming");

  check_refused(matcher, "metric=l2", "compares vectors");
  check_refused(matcher, "threshold=31", "is no score");
  check_refused(matcher, "chunk=2K", "riffle_matcher_place");
  check_refused(matcher, "limit=5", "riffle_matcher_place");
  check_query(matcher, gallery, probes, NULL, "metric=tanimoto k=3");
}

typedef struct {
  RiffleMatcher *matcher;
  const ReferenceTable *gallery, *inner_probes;
  GArray *hits;
  guint batches;
} Outer;

static gboolean query_within(const RiffleBatch *batch, gpointer data, GError **error) {
  Outer *outer = data;
  check_query(outer->matcher, outer->gallery, outer->inner_probes, "metric=hamming k=1", "metric=hamming k=1");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(outer->matcher)->metric, ==, "tanimoto");
  outer->batches++;
  return gather(batch, outer->hits, error);
}

/* The outer search takes several rounds, and each must go on with its own metric and k. */
static void test_query_within_a_query(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 300, 43);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(64), 400, 44);
  g_autoptr(ReferenceTable) inner_probes = table_new_random(BITS(64), 2, 45);
  g_autoptr(RiffleOptions) query = search_setup_options("metric=tanimoto k=4");
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
  Outer outer = {.matcher = matcher, .gallery = gallery, .inner_probes = inner_probes, .hits = hits};
  place(matcher, gallery, "host-memory=200K");
  g_assert_true(riffle_matcher_query(matcher, probes->gallery, query, query_within, &outer, NULL, NULL));
  g_assert_cmpuint(outer.batches, >, 1);
  assert_hits(hits, gallery, probes, query);
}

static void test_placement_compares_values(void) {
  static const struct {
    const char *words;
    gboolean reused;
  } steps[] = {
      {.words = "chunk=1K"},
      {.words = "chunk=1024 k=2", .reused = TRUE},
      {.words = "chunk=1KiB transfer=auto update=auto", .reused = TRUE},
      {.words = "chunk=2K"},
      {.words = "chunk=2K limit=0"},
      {.words = "chunk=2K limit=100"},
      {.words = "chunk=2K limit=1e2", .reused = TRUE},
  };
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 300, 46);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    place(matcher, gallery, steps[i].words);
    g_assert_cmpint(riffle_matcher_get_placement_stats(matcher)->reused, ==, steps[i].reused);
  }
}

static void test_stats_and_progress(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 300, 47);
  g_autoptr(ReferenceTable) probes = table_new_random(BITS(64), 7, 48);
  g_autoptr(RiffleProgress) progress = riffle_progress_new();
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  riffle_matcher_set_progress(matcher, progress);
  g_assert_true(riffle_matcher_open_devices(matcher, NULL, NULL));
  g_assert_null(riffle_matcher_get_placement_stats(matcher));
  g_assert_null(riffle_progress_get_stage(progress));

  place(matcher, gallery, "transfer=staged chunk=800 kernel=portable");
  g_assert_cmpstr(riffle_progress_get_stage(progress), ==, "Placing");
  const RifflePlacementStats *placement = riffle_matcher_get_placement_stats(matcher);
  g_assert_cmpstr(placement->transfer, ==, "staged");
  g_assert_cmpuint(placement->records, ==, 300);
  g_assert_cmpuint(placement->record_bytes, ==, 8);
  g_assert_cmpuint(placement->chunks, ==, 3);
  g_assert_null(placement->kernel);
  g_assert_true(riffle_matcher_prepare(matcher, probes->gallery, NULL, NULL));
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->kernel, ==, "portable");

  check_query(matcher, gallery, probes, "k=2", "k=2");
  g_assert_cmpstr(riffle_matcher_get_placement_stats(matcher)->kernel, ==, "portable");
  g_assert_cmpstr(riffle_progress_get_stage(progress), ==, "Searching");
  g_assert_cmpfloat(riffle_progress_get_fraction(progress), ==, 1);
  const RifflePassStats *pass = riffle_matcher_get_pass_stats(matcher);
  g_assert_cmpuint(pass->probes, ==, 7);
  g_assert_cmpuint(pass->matches, ==, 14);
  g_assert_cmpuint(pass->uploaded_bytes, ==, 2400);
  g_assert_cmpint(pass->begin, <, pass->end);

  riffle_matcher_unplace(matcher);
  g_assert_null(riffle_matcher_get_placement_stats(matcher));
}

static void test_shares(void) {
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 31, 49);
  g_autoptr(ReferenceTable) probe = table_new_random(BITS(64), 1, 50);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  for (guint rank = 0; rank < 2; rank++) {
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    g_assert_true(riffle_matcher_set_share(matcher, rank, 2, 0, 1, NULL));
    place(matcher, gallery, "k=100");
    g_assert_true(riffle_matcher_query(matcher, probe->gallery, NULL, gather, hits, NULL, NULL));
    g_assert_cmpuint(hits->len, ==, 16 - rank);
    for (guint i = 0; i < hits->len; i++)
      g_assert_cmpint(g_array_index(hits, Hit, i).record / 16, ==, rank);
  }
}

static void test_devices(void) {
  g_autoptr(GPtrArray) devices = riffle_devices_list(NULL);
  g_autoptr(ReferenceTable) gallery = table_new_random(BITS(64), 30, 51);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  place(matcher, gallery, "");
  guint defaults = 0;
  for (guint i = 0; i < devices->len; i++) {
    const RiffleDevice *device = devices->pdata[i];
    g_assert_cmpuint(device->index, ==, i);
    g_assert_cmpstr(device->kernels[0], ==, "portable");
    g_assert_true(g_strv_contains(device->transfers, "staged"));
    defaults += device->is_default;
    if (device->is_default)
      g_assert_cmpstr(device->name, ==, riffle_matcher_get_placement_stats(matcher)->device);
  }
  g_assert_cmpuint(defaults, ==, 1);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/queries/own-query", test_own_query);
  g_test_add_func("/queries/query-within-a-query", test_query_within_a_query);
  g_test_add_func("/queries/placement-compares-values", test_placement_compares_values);
  g_test_add_func("/queries/stats-and-progress", test_stats_and_progress);
  g_test_add_func("/queries/shares", test_shares);
  g_test_add_func("/queries/devices", test_devices);
  return harness_run();
}
