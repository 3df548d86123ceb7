#include "support/units.h"
#include "harness.h"

static void test_sizes(void) {
  static const struct {
    const char *text;
    guint64 bytes;
  } sizes[] = {{"4096", 4096},      {"64K", 64 * KIB},  {"64m", 64 * MIB},   {"2G", 2 * GIB},
               {"64MiB", 64 * MIB}, {"64MB", 64000000}, {"64 mb", 64000000}, {"1.5G", 3 * GIB / 2}};
  static const char *const refused[] = {"", "M", "-1", "1X", "1,5G", "nan", "99999999999G"};
  guint64 bytes = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_assert_true(parse_size(sizes[i].text, &bytes, NULL));
    g_assert_cmpuint(bytes, ==, sizes[i].bytes);
    g_assert_true(parse_size(size_argument(bytes).text, &bytes, NULL));
    g_assert_cmpuint(bytes, ==, sizes[i].bytes);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(refused); i++)
    g_assert_false(parse_size(refused[i], &bytes, NULL));
}

static void test_counts(void) {
  guint64 count = 0;
  g_assert_true(parse_count("1e9", 0, G_MAXUINT64, &count, NULL));
  g_assert_cmpuint(count, ==, 1000000000);
  g_assert_false(parse_count("2.5", 0, 10, &count, NULL));
  g_assert_false(parse_count("11", 0, 10, &count, NULL));
  g_assert_false(parse_count("0", 1, 10, &count, NULL));
}

static void test_texts(void) {
  g_assert_cmpstr(count_text(1234567).text, ==, "1,234,567");
  g_assert_cmpstr(size_text(64 * MIB).text, ==, "64 MiB");
  g_assert_cmpstr(rate_text(54.1e9, "B/s").text, ==, "54.1 GB/s");
  g_assert_cmpstr(duration_text(0.0125).text, ==, "12.5 ms");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/units/sizes", test_sizes);
  g_test_add_func("/units/counts", test_counts);
  g_test_add_func("/units/texts", test_texts);
  return harness_run();
}
