#include "results/results.h"

#include "gallery/files.h"
#include "support/json.h"
#include "support/random.h"

#include <math.h>
#include <string.h>

/* Four probes: the first has two matches, which come in two calls, and the third has one. */
static void write_matches(ResultsSpec spec, double last_score) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Results) results = results_new(&spec, &error);
  g_assert_no_error(error);
  const gint64 records[] = {1, 0, 2};
  const double scores[] = {-0.0, -4294967296, last_score};
  g_assert_true(results_write(&(RiffleBatch){0, 1, (guint64[]){0, 1}, records, scores}, results, NULL));
  g_assert_true(results_write(&(RiffleBatch){0, 3, (guint64[]){1, 2, 2, 3}, records, scores}, results, NULL));
  g_assert_true(results_finish(results, NULL) && results_commit(results, NULL));
}

static RiffleGallery *open_named(void) {
  harness_write("named.csv", "\"a\tb\nc\\\",0x01\n\"=SUM(1,\"\"2\"\")\",0x02\n007\xff,0x03\nlast,0x04\n", -1);
  return open_file("named.csv", NULL);
}

static RiffleGallery *open_plain(void) {
  g_autoptr(GBytes) rows = g_bytes_new_static(BYTES("abcd"));
  return riffle_gallery_new_bits(rows, 1, NULL);
}

static void assert_text(const char *path, const char *expected) {
  g_autofree char *text = harness_dup_contents(path);
  g_assert_cmpstr(text, ==, expected);
}

static void test_tsv_and_csv(void) {
  g_autoptr(RiffleGallery) named = open_named(), plain = open_plain();
  write_matches((ResultsSpec){"a.tsv", .gallery = plain, .probes = plain}, 2.0 / 3);
  assert_text("a.tsv", "probe\trank\trecord\tscore\n0\t1\t1\t0\n0\t2\t0\t-4.2949673e+09\n2\t1\t2\t0.666666667\n");
  write_matches((ResultsSpec){"a.tsv", .gallery = plain, .probes = named, .score_type = SCORES_WHOLE}, 7);
  assert_text("a.tsv", "probe\trank\trecord\tscore\tprobe_id\n0\t1\t1\t0\ta\\tb\\nc\\\\\n"
                       "0\t2\t0\t-4294967296\ta\\tb\\nc\\\\\n2\t1\t2\t7\t007\xff\n");
  write_matches((ResultsSpec){"a.CSV", .gallery = named, .probes = plain, .score_type = SCORES_WHOLE}, 7);
  assert_text("a.CSV", "probe,rank,record,score,record_id\n0,1,1,0,\"'=SUM(1,\"\"2\"\")\"\n"
                       "0,2,0,-4294967296,\"a\tb\nc\\\"\n2,1,2,7,\"007\xff\"\n");
}

static void test_float64_scores(void) {
  g_autoptr(RiffleGallery) plain = open_plain();
  write_matches((ResultsSpec){"a.tsv", .gallery = plain, .probes = plain, .score_type = SCORES_FLOAT64}, 0.1);
  assert_text("a.tsv", "probe\trank\trecord\tscore\n0\t1\t1\t0\n0\t2\t0\t-4294967296\n2\t1\t2\t0.1\n");
  const double scores[] = {2.0 / 3, 0.1 + 0.2, 0x1p53 + 2, 1e17, -G_MAXDOUBLE, G_MINDOUBLE, 0x1p-1074};
  for (gsize i = 0; i < G_N_ELEMENTS(scores); i++) {
    write_matches((ResultsSpec){"a.json", .gallery = plain, .probes = plain, .score_type = SCORES_FLOAT64}, scores[i]);
    g_autofree char *text = harness_dup_contents("a.json");
    g_assert_cmpfloat(g_ascii_strtod(strrchr(text, ':') + 1, NULL), ==, scores[i]);
  }
}

static void assert_nine_digits(double score) {
  char printed[G_ASCII_DTOSTR_BUF_SIZE], expected[G_ASCII_DTOSTR_BUF_SIZE];
  const char *end = score_print(printed, score, SCORES_FLOAT32);
  g_assert_cmpstr(printed, ==, g_ascii_formatd(expected, sizeof expected, "%.9g", score));
  g_assert_cmpint(end - printed, ==, strlen(expected));
}

/* Multiples of a small power of two are often exact ties at the ninth digit. */
static void test_scores_print_as_printf_does(void) {
  for (int i = 0; i < 100000; i++) {
    double any = g_test_rand_double_range(-1, 1) * pow(10, g_test_rand_int_range(-6, 11));
    assert_nine_digits(any);
    assert_nine_digits((float)any);
    assert_nine_digits(ldexp(g_test_rand_int_range(1, 100000), -g_test_rand_int_range(1, 16)));
  }
  for (int power = -6; power < 11; power++) {
    const double shares[] = {1, 1 - 4e-10, 1 - 5e-10, 1 - 6e-10, 1 + 5e-9};
    for (gsize i = 0; i < G_N_ELEMENTS(shares); i++) {
      double edge = pow(10, power) * shares[i];
      assert_nine_digits(edge);
      assert_nine_digits(nextafter(edge, 0));
      assert_nine_digits(nextafter(edge, INFINITY));
    }
  }
}

static void assert_count(guint64 count) {
  char printed[G_ASCII_DTOSTR_BUF_SIZE], expected[G_ASCII_DTOSTR_BUF_SIZE];
  *count_print(printed, count) = '\0';
  g_snprintf(expected, sizeof expected, "%" G_GUINT64_FORMAT, count);
  g_assert_cmpstr(printed, ==, expected);
}

static void test_counts_print_as_printf_does(void) {
  for (guint64 four_digits = 0; four_digits < 10000; four_digits++) {
    assert_count(four_digits);
    assert_count(four_digits * 10001);
    assert_count(random_at(1, four_digits) >> four_digits % 64);
  }
  guint64 power = 1;
  for (int zeros = 1; zeros < 20; zeros++) {
    power *= 10;
    assert_count(power - 1);
    assert_count(power);
  }
  assert_count(G_MAXUINT64);
}

#define MANY 20000

/* Large batches are printed in pieces, and long ids make a piece stop early. Neither may show in the file. */
static void test_large_batches(void) {
  g_autofree char *long_id = g_strnfill(600, 'x');
  g_autofree char *table = g_strdup_printf("a,0x01\n%s,0x02\nc,0x03\nd,0x04\n", long_id);
  harness_write("long.csv", table, -1);
  g_autoptr(RiffleGallery) named = open_file("long.csv", NULL);
  g_autofree gint64 *records = g_new(gint64, MANY);
  g_autofree double *scores = g_new(double, MANY);
  for (int i = 0; i < MANY; i++) {
    records[i] = i % 4;
    scores[i] = i / 7.0;
  }
  const guint64 offsets[] = {0, 9000, 9000, 9001, MANY};
  const char *paths[][2] = {{"whole.tsv", "single.tsv"}, {"whole.json", "single.json"}};
  for (gsize format = 0; format < G_N_ELEMENTS(paths); format++) {
    g_autoptr(Results) whole = results_new(&(ResultsSpec){paths[format][0], .gallery = named, .probes = named}, NULL);
    g_assert_true(results_write(&(RiffleBatch){0, 1, (guint64[]){0, 4500}, records, scores}, whole, NULL));
    g_assert_true(
        results_write(&(RiffleBatch){0, 4, (guint64[]){4500, 9000, 9000, 9001, MANY}, records, scores}, whole, NULL));
    g_autoptr(Results) single = results_new(&(ResultsSpec){paths[format][1], .gallery = named, .probes = named}, NULL);
    for (guint64 probe = 0; probe < 4; probe++) {
      for (guint64 i = offsets[probe]; i < offsets[probe + 1]; i++)
        g_assert_true(results_write(&(RiffleBatch){probe, 1, (guint64[]){i, i + 1}, records, scores}, single, NULL));
    }
    g_assert_true(results_finish(whole, NULL) && results_commit(whole, NULL));
    g_assert_true(results_finish(single, NULL) && results_commit(single, NULL));
    g_autofree char *found = harness_dup_contents(paths[format][0]), *expected = harness_dup_contents(paths[format][1]);
    g_assert_true(g_str_equal(found, expected));
  }
  g_autofree char *text = harness_dup_contents("whole.tsv");
  g_assert_true(g_str_has_suffix(text, "\n3\t10999\t3\t2857\td\td\n"));
}

static void test_json(void) {
  g_autoptr(RiffleGallery) named = open_named();
  write_matches((ResultsSpec){"a.json", .gallery = named, .probes = named}, INFINITY);
  g_autoptr(json_object) written = json_object_from_file("a.json");
  g_autoptr(json_object) expected = json_tokener_parse(
      "{'format': 1, 'matches': ["
      "{'probe': 0, 'rank': 1, 'record': 1, 'score': 0, 'probe_id': 'a\\tb\\nc\\\\', 'record_id': '=SUM(1,\\\"2\\\")'},"
      "{'probe': 0, 'rank': 2, 'record': 0, 'score': -4.2949673e9, 'probe_id': 'a\\tb\\nc\\\\',"
      " 'record_id': 'a\\tb\\nc\\\\'},"
      "{'probe': 2, 'rank': 1, 'record': 2, 'score': null, 'probe_id': '007\\ufffd', 'record_id': '007\\ufffd'}]}");
  g_assert_nonnull(expected);
  g_assert_true(json_object_equal(written, expected));
}

static void test_grids(void) {
  g_autoptr(RiffleGallery) plain = open_plain();
  const double records[] = {1, 0, -1, -1, 2, -1, -1, -1},
               scores[] = {-0.0, -4294967296.0, NAN, NAN, 0.5, NAN, NAN, NAN};
  const char *paths[] = {"a.npy", "a.ivecs"};
  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    write_matches((ResultsSpec){paths[i], "scores.npy", .gallery = plain, .probes = plain, .k = 2}, 0.5);
    g_autoptr(RiffleGallery) grid = open_file(paths[i], AS_VECTORS), score_grid = open_file("scores.npy", NULL);
    assert_rows(grid, "2 x float64", records, sizeof records);
    assert_rows(score_grid, "2 x float64", scores, sizeof scores);
    assert_warning(grid, NULL);
  }
}

static void test_refusals(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(RiffleGallery) plain = open_plain();
  const struct {
    const char *path, *scores_path;
    guint64 k;
    const char *cause;
  } cases[] = {
      {"new.xlsx", NULL, 1, ".tsv, .csv, .json, .ivecs, .ibin or .npy"},
      {"new.npy", NULL, 0, "needs -k"},
      {"new.tsv", "scores.npy", 0, "needs -k"},
      {"new.tsv", "scores.csv", 1, "end the name in .npy"},
      {"new.ivecs", NULL, (guint64)1 << 31, "write .npy instead"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    ResultsSpec spec = {cases[i].path, cases[i].scores_path, FALSE, plain, plain, cases[i].k};
    g_assert_null(results_new(&spec, &error));
    assert_failure(&error, RIFFLE_ERROR_USAGE, cases[i].cause);
    g_assert_false(g_file_test(cases[i].path, G_FILE_TEST_EXISTS));
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/results/tsv-and-csv", test_tsv_and_csv);
  g_test_add_func("/results/float64-scores", test_float64_scores);
  g_test_add_func("/results/scores-print-as-printf-does", test_scores_print_as_printf_does);
  g_test_add_func("/results/counts-print-as-printf-does", test_counts_print_as_printf_does);
  g_test_add_func("/results/large-batches", test_large_batches);
  g_test_add_func("/results/json", test_json);
  g_test_add_func("/results/grids", test_grids);
  g_test_add_func("/results/refusals", test_refusals);
  return harness_run();
}
