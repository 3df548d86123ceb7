#include "gallery/generate.h"

#include "files.h"

#include <math.h>

static void generate(const GenerateSpec *spec) {
  g_autoptr(GError) error = NULL;
  generate_files(spec, NULL, NULL, &error);
  g_assert_no_error(error);
}

static void assert_near(Shape shape, const guint8 *probe, const guint8 *record) {
  if (shape.type == ELEMENT_BITS) {
    guint distance = 0;
    for (gsize i = 0; i < shape.record_bytes; i++)
      distance += (guint)__builtin_popcount(probe[i] ^ record[i]);
    g_assert_cmpuint(distance, ==, shape.dimension / 32);
    g_assert_cmpuint(record[shape.record_bytes - 1] & 0xff >> ((shape.dimension - 1) % 8 + 1), ==, 0);
    return;
  }
  g_autofree double *values = g_new(double, shape.dimension), *originals = g_new(double, shape.dimension);
  elements_to_doubles(shape.type, probe, values, shape.dimension);
  elements_to_doubles(shape.type, record, originals, shape.dimension);
  double range = element_get(shape.type)->is_float ? 2 : 256, noise = 0;
  for (gsize i = 0; i < shape.dimension; i++) {
    g_assert_cmpfloat(fabs(values[i] - originals[i]), <, range / 32);
    noise += fabs(values[i] - originals[i]);
  }
  g_assert_cmpfloat(noise, >, 0);
}

static void test_probes_are_noisy_copies(void) {
  for (int type = 0; type < ELEMENT_COUNT; type++) {
    Shape shape = shape_of(type, 166);
    generate(&(GenerateSpec){"g.npy", "p.npy", "t.tsv", shape, 20000, 50, 7});
    const ReadOptions options = {.content = type == ELEMENT_BITS ? CONTENT_BITS : CONTENT_VECTORS};
    g_autoptr(RiffleGallery) gallery = open_file("g.npy", &options), probes = open_file("p.npy", &options);
    g_assert_cmpint(gallery_get_shape(gallery).type, ==, type);
    g_assert_cmpuint(riffle_gallery_get_records(gallery), ==, 20000);
    assert_warning(gallery, NULL);
    g_autoptr(GBytes) records = read_rows(gallery), rows = read_rows(probes);
    g_autofree char *truth = harness_dup_contents("t.tsv");
    g_auto(GStrv) cells = g_strsplit_set(truth, "\t\n", -1);
    g_assert_true(g_str_has_prefix(truth, "probe\trecord\n0\t"));
    g_assert_cmpuint(g_strv_length(cells), ==, 2 * 51 + 1);
    for (gsize probe = 0; probe < 50; probe++) {
      guint64 record = g_ascii_strtoull(cells[2 * probe + 3], NULL, 10);
      assert_near(shape, g_bytes_get_region(rows, 1, probe * shape.record_bytes, shape.record_bytes),
                  g_bytes_get_region(records, 1, record * shape.record_bytes, shape.record_bytes));
    }
  }
}

static void test_seed_decides(void) {
  const char *paths[] = {"a.npy", "b.npy", "c.npy"};
  for (guint64 i = 0; i < 3; i++)
    generate(&(GenerateSpec){paths[i], .shape = shape_of(ELEMENT_BITS, 24), .records = 2000000, .seed = i / 2});
  g_autoptr(Outcome) outcome = harness_shell("cmp a.npy b.npy && ! cmp -s a.npy c.npy");
  assert_outcome(outcome, 0, "");
}

static void test_failure_leaves_nothing(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_assert_no_errno(g_mkdir_with_parents("empty", 0777));
  GenerateSpec spec = {"empty/g.npy", "empty/p.npy", NULL, shape_of(ELEMENT_BITS, 256), (guint64)1 << 53, 1};
  g_assert_false(generate_files(&spec, NULL, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_OUTPUT, "its disk has");
  spec.records = 0;
  g_assert_false(generate_files(&spec, NULL, NULL, &error));
  assert_failure(&error, RIFFLE_ERROR_USAGE, "--records");
  spec.records = 10;
  g_cancellable_cancel(cancellable);
  g_assert_false(generate_files(&spec, NULL, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autoptr(Outcome) outcome = harness_shell("rmdir empty");
  assert_outcome(outcome, 0, "");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/generate/probes-are-noisy-copies", test_probes_are_noisy_copies);
  g_test_add_func("/generate/seed-decides", test_seed_decides);
  g_test_add_func("/generate/failure-leaves-nothing", test_failure_leaves_nothing);
  return harness_run();
}
