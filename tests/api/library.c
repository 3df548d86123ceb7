/* The public API's ids, updates and watches. examples.sh tries the shared library itself. */
#include "harness.h"

#include <math.h>

static void test_ids(void) {
  harness_write("hashes.csv", "name,hash\nfirst,00ff00ff00ff00ff\nsecond,0f0f0f0f0f0f0f0f\n", -1);
  g_autoptr(RiffleGallery) gallery = riffle_gallery_open((const char *[]){"hashes.csv", NULL}, NULL, NULL);
  g_autofree char *id = riffle_gallery_dup_id(gallery, 1);
  g_assert_cmpstr(id, ==, "second");
  g_assert_null(riffle_gallery_dup_id(gallery, 2));
}

static gboolean keep_best(guint64 first_probe, gsize probe_count, const guint64 *offsets, const gint64 *records,
                          const double *scores, gpointer best, GError **error) {
  *(gint64 *)best = records[0];
  return TRUE;
}

static void count_scans(const char *lane, const char *name, const char *label, gint64 begin, gint64 end, guint64 bytes,
                        gpointer scans) {
  g_assert_cmpint(begin, <=, end);
  *(guint *)scans += g_str_equal(lane, "Compute") && g_strcmp0(label, "scan") == 0;
}

static void count_warnings(const char *text, gpointer warnings) {
  ++*(guint *)warnings;
}

static void test_update_and_watch(void) {
  static const float rows[] = {0, 10, NAN, 30}, wanted = 19, replacements[] = {5, 18};
  g_autoptr(GBytes) bytes = g_bytes_new_static(rows, sizeof rows);
  g_autoptr(GBytes) probe_bytes = g_bytes_new_static(&wanted, sizeof wanted);
  g_assert_null(riffle_gallery_new_vectors(bytes, "complex64", 1, NULL));
  g_assert_null(riffle_gallery_new_vectors(bytes, "float32", 3, NULL));
  g_autoptr(RiffleGallery) gallery = riffle_gallery_new_vectors(bytes, "float32", 1, NULL);
  g_autoptr(RiffleGallery) probes = riffle_gallery_new_vectors(probe_bytes, "float32", 1, NULL);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_autoptr(RiffleWatch) watch = riffle_watch_new(matcher);
  guint warnings = 0, scans = 0;
  gint64 best = -1;
  riffle_matcher_on_warning(matcher, count_warnings, &warnings);
  g_assert_false(riffle_matcher_search(matcher, probes, keep_best, &best, NULL, NULL));
  g_assert_true(riffle_matcher_place(matcher, gallery, NULL, NULL, NULL));
  g_assert_true(riffle_matcher_search(matcher, probes, keep_best, &best, NULL, NULL));
  g_assert_cmpint(best, ==, 1);

  g_assert_false(riffle_matcher_update(matcher, 1, (guint64[]){G_MAXUINT64 - 1}, (guint64[]){4}, replacements, NULL));
  g_assert_true(riffle_matcher_update(matcher, 2, (guint64[]){8, 8}, (guint64[]){4, 4}, replacements, NULL));
  g_assert_true(riffle_matcher_search(matcher, probes, keep_best, &best, NULL, NULL));
  g_assert_cmpint(best, ==, 2);
  g_assert_cmpuint(warnings, ==, 1);
  riffle_watch_drain(watch, count_scans, &scans);
  riffle_watch_drain(watch, count_scans, &scans);
  g_assert_cmpuint(scans, ==, 2);
  g_assert_true(riffle_watch_save(watch, "trace.json", NULL));
  g_autoptr(Outcome) outcome = harness_shell("riffle diagnose trace.json --json");
  assert_outcome(outcome, 0, "");
  assert_contains(outcome->out, "\"verdict\"");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/library/ids", test_ids);
  g_test_add_func("/library/update-and-watch", test_update_and_watch);
  return harness_run();
}
