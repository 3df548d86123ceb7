/* The public API, its exported symbols and its examples. */
#include "harness.h"

#include <math.h>

#define HOST_LACKS_RUNTIME "a program without the sanitizer cannot load the library"

static void assert_prints(const char *line, const char *expected) {
  g_autoptr(Outcome) outcome = harness_shell("set -e -o pipefail; %s", line);
  assert_outcome(outcome, 0, "");
  g_assert_cmpstr(outcome->out, ==, expected);
}

static void test_symbols(void) {
  assert_prints(
      "names() { grep -o 'riffle_[a-z_]*' | sort -u; }; "
      "names <$RIFFLE_SOURCE/src/riffle.map >listed; "
      "nm -D --defined-only $RIFFLE_BUILD/src/libriffle.so | awk '$2 != \"A\" { print $3 }' | cut -d @ -f 1 | "
      "sort | diff - listed; grep -o 'riffle_[a-z_]*(' $RIFFLE_SOURCE/src/riffle.h | names | diff - listed",
      "");
}

static void test_c_example(void) {
  assert_prints("riffle generate g.npy --records 5000 --probes p.npy --probe-count 9 --truth t.tsv >/dev/null; "
                "$RIFFLE_BUILD/docs/examples/nearest g.npy p.npy hamming | cut -d ' ' -f 1,2 | tr ' ' '\\t' | "
                "diff - <(tail -n +2 t.tsv)",
                "");
}

static void test_python_example(void) {
  if (harness_skips_sanitized(HOST_LACKS_RUNTIME))
    return;
  assert_prints("LD_LIBRARY_PATH=$RIFFLE_BUILD/src $RIFFLE_SOURCE/docs/examples/nearest.py", "[   7 4242]\n");
}

static void test_installed(void) {
  if (harness_skips_sanitized(HOST_LACKS_RUNTIME))
    return;
  assert_prints("meson install -C $RIFFLE_BUILD --no-rebuild --quiet --destdir $PWD/root; "
                "program=$(find $PWD/root -path '*/bin/riffle'); folder=$(dirname $(find $PWD/root -name riffle.pc)); "
                "prefix=${program%/bin/riffle}; "
                "cc $RIFFLE_SOURCE/docs/examples/nearest.c -o nearest $(PKG_CONFIG_PATH=$folder pkg-config --cflags "
                "--libs riffle) "
                "-I$prefix/include -L$folder/.. -Wl,-rpath,$folder/..; "
                "$program generate g.npy --records 50 >/dev/null; "
                "$program trace -o trace.json -- ./nearest g.npy g.npy hamming | tail -n 1; grep -q NDRange trace.json",
                "49 49 0\n");
}

static void test_completion(void) {
  assert_prints(". $RIFFLE_SOURCE/data/riffle.bash; "
                "try() { COMP_WORDS=(riffle \"$@\") COMP_CWORD=$#; _riffle riffle \"${COMP_WORDS[-1]}\" "
                "\"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[*]}\"; }; "
                "try ma; try match --thr; try match --transfer p",
                "match\n--threshold\npageable pinned persistent\n");
}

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
  assert_prints("riffle diagnose trace.json --json | grep -c .\\\"verdict\\\"", "1\n");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/library/symbols", test_symbols);
  g_test_add_func("/library/c-example", test_c_example);
  g_test_add_func("/library/python-example", test_python_example);
  g_test_add_func("/library/installed", test_installed);
  g_test_add_func("/library/completion", test_completion);
  g_test_add_func("/library/ids", test_ids);
  g_test_add_func("/library/update-and-watch", test_update_and_watch);
  return harness_run();
}
