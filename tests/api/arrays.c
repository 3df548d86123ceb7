/* Arrays in memory, read by the rules of .npy files, and updates of whole records. python/tests goes further. */
#include "harness.h"

static RiffleGallery *open_rows(const void *values, gsize bytes, const char *type, guint64 rows, guint64 width,
                                RiffleGallery *partner, GError **error) {
  g_autoptr(GBytes) held = g_bytes_new(values, bytes);
  return riffle_gallery_open_array(held, type, 2, (guint64[]){rows, width}, FALSE, "rows", partner, NULL, error);
}

static gboolean keep_best(const RiffleBatch *batch, gpointer best, GError **error) {
  *(gint64 *)best = batch->records[0];
  return TRUE;
}

static gint64 find_best(RiffleMatcher *matcher, RiffleGallery *probes) {
  gint64 best = -1;
  g_assert_true(riffle_matcher_query(matcher, probes, NULL, keep_best, &best, NULL, NULL));
  return best;
}

static void assert_refused(GError **error, const char *text) {
  g_assert_nonnull(*error);
  assert_contains((*error)->message, text);
  g_clear_error(error);
}

static void test_wrong_arrays(void) {
  const float values[6] = {0};
  GError *error = NULL;
  g_assert_null(open_rows(values, sizeof values, "<f4", 2, 2, NULL, &error));
  assert_refused(&error, "rows: its shape and type do not fit its 24 bytes");
  g_assert_null(open_rows(values, sizeof values, "<f4", G_GUINT64_CONSTANT(1) << 62, 6, NULL, &error));
  assert_refused(&error, "do not fit");
  g_assert_null(open_rows(values, sizeof values, "<c8", 3, 1, NULL, &error));
  assert_refused(&error, "complex numbers");
  g_assert_null(open_rows(values, sizeof values, NULL, 3, 2, NULL, &error));
  assert_refused(&error, "type is NULL");
}

static void test_replace(void) {
  const float values[] = {0, 0, 5, 5, 9, 9};
  const double near[] = {4, 4}, inexact[] = {4, 4, 0.1, 0.1};
  GError *error = NULL;
  g_autoptr(RiffleGallery) gallery = open_rows(values, sizeof values, "=f4", 3, 2, NULL, NULL);
  g_autoptr(RiffleGallery) probe = open_rows(near, sizeof near, "=f8", 1, 2, gallery, NULL);
  g_autoptr(RiffleGallery) unfit = open_rows(inexact, sizeof inexact, "=f8", 2, 2, gallery, NULL);
  g_autoptr(RiffleMatcher) matcher = riffle_matcher_new();
  g_assert_true(riffle_matcher_place(matcher, gallery, NULL, NULL, NULL));

  g_assert_false(riffle_matcher_replace(matcher, 2, (guint64[]){0, 2}, unfit, &error));
  assert_refused(&error, "float32 cannot hold exactly");
  g_assert_false(riffle_matcher_replace(matcher, 1, (guint64[]){3}, probe, &error));
  assert_refused(&error, "no row 3");
  g_assert_false(riffle_matcher_replace(matcher, 2, (guint64[]){0, 2}, probe, &error));
  assert_refused(&error, "must be as many");
  g_assert_cmpint(find_best(matcher, probe), ==, 1);

  g_assert_true(riffle_matcher_replace(matcher, 1, (guint64[]){2}, probe, NULL));
  g_assert_cmpint(find_best(matcher, probe), ==, 2);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/arrays/wrong-arrays", test_wrong_arrays);
  g_test_add_func("/arrays/replace", test_replace);
  return harness_run();
}
