/* Holds large results, which threads print and which are written in large parts, to a plain serial printer. */
#include "gallery/binary/npy.h"
#include "gallery/files.h"
#include "results/results.h"
#include "support/random.h"

#include <math.h>

#define PROBES 1000
#define K 400

/* Most probes have k matches. Some have fewer, and some none, the first and last among them. */
typedef struct {
  guint64 offsets[PROBES + 1];
  gint64 records[PROBES * K];
  double scores[PROBES * K];
} Matches;

static Matches *matches_new(void) {
  Matches *matches = g_new0(Matches, 1);
  for (guint64 probe = 0; probe < PROBES; probe++) {
    guint64 count = probe % 333 == 0 ? 0 : probe % 100 < 3 ? random_at(1, probe) % K : K;
    matches->offsets[probe + 1] = matches->offsets[probe] + count;
  }
  for (guint64 i = 0; i < matches->offsets[PROBES]; i++) {
    matches->records[i] = (gint64)(random_at(2, i) % PROBES);
    matches->scores[i] = (double)(random_at(3, i) % 200) / (double)(1 + i % 97);
  }
  return matches;
}

static RiffleGallery *open_plain(void) {
  g_autoptr(GBytes) rows = g_bytes_new_take(g_malloc0(PROBES), PROBES);
  return riffle_gallery_new_bits(rows, 1, NULL);
}

/* The first batch ends within a probe, and the second has more rows than are printed at once. */
static gboolean write_matches(const Matches *matches, const ResultsSpec *spec, GError **error) {
  g_autoptr(Results) results = results_new(spec, NULL);
  g_autofree guint64 *offsets = g_memdup2(matches->offsets, sizeof matches->offsets);
  const gsize split = 50;
  offsets[split + 1] = offsets[split] + 7;
  if (!results_write(&(RiffleBatch){0, split + 1, offsets, matches->records, matches->scores}, results, error))
    return FALSE;
  offsets[split] = offsets[split + 1];
  offsets[split + 1] = matches->offsets[split + 1];
  if (!results_write(&(RiffleBatch){split, PROBES - split, offsets + split, matches->records, matches->scores}, results,
                     error))
    return FALSE;
  return results_finish(results, error) && results_commit(results, error);
}

static void assert_contents(const char *path, gsize skipped, const GString *expected) {
  g_autofree char *found = NULL;
  gsize length = 0;
  g_assert_true(g_file_get_contents(path, &found, &length, NULL));
  g_assert_cmpmem(found + skipped, length - skipped, expected->str, expected->len);
}

static void test_text(void) {
  g_autofree Matches *matches = matches_new();
  g_autoptr(RiffleGallery) plain = open_plain();
  g_autoptr(GString) expected = g_string_new("probe\trank\trecord\tscore\n");
  for (int probe = 0; probe < PROBES; probe++) {
    int rank = 0;
    for (guint64 i = matches->offsets[probe]; i < matches->offsets[probe + 1]; i++)
      g_string_append_printf(expected, "%d\t%d\t%d\t%.9g\n", probe, ++rank, (int)matches->records[i],
                             matches->scores[i]);
  }
  g_assert_true(write_matches(matches, &(ResultsSpec){"a.tsv", .gallery = plain, .probes = plain}, NULL));
  assert_contents("a.tsv", 0, expected);
}

static void test_grids(void) {
  g_autofree Matches *matches = matches_new();
  g_autoptr(RiffleGallery) plain = open_plain();
  g_autoptr(GString) records = g_string_new(NULL), scores = g_string_new(NULL), ivecs = g_string_new(NULL);
  for (guint64 probe = 0; probe < PROBES; probe++) {
    g_string_append_len(ivecs, (const char *)&(gint32){K}, sizeof(gint32));
    for (guint64 i = matches->offsets[probe]; i < matches->offsets[probe] + K; i++) {
      gboolean is_padding = i >= matches->offsets[probe + 1];
      gint64 record = is_padding ? -1 : matches->records[i];
      double score = is_padding ? NAN : matches->scores[i];
      g_string_append_len(records, (const char *)&record, sizeof record);
      g_string_append_len(scores, (const char *)&score, sizeof score);
      g_string_append_len(ivecs, (const char *)&(gint32){(gint32)record}, sizeof(gint32));
    }
  }
  g_assert_true(write_matches(matches, &(ResultsSpec){"a.npy", "b.npy", FALSE, plain, plain, K}, NULL));
  assert_contents("a.npy", NPY_HEADER_BYTES, records);
  assert_contents("b.npy", NPY_HEADER_BYTES, scores);
  g_assert_true(write_matches(matches, &(ResultsSpec){"a.ivecs", NULL, FALSE, plain, plain, K}, NULL));
  assert_contents("a.ivecs", 0, ivecs);
}

/* JSON spells a control character in six bytes, which is the most that any format takes. */
static void test_longest_escapes(void) {
  g_autofree char *id = g_strnfill(30000, '\x01'), *table = g_strdup_printf("a%s,0x01\nb,0x02\n", id);
  harness_write("named.csv", table, -1);
  g_autoptr(RiffleGallery) named = open_file("named.csv", NULL);
  g_autoptr(Results) results = results_new(&(ResultsSpec){"a.json", .gallery = named, .probes = named}, NULL);
  g_assert_true(results_write(&(RiffleBatch){0, 1, (guint64[]){0, 1}, (gint64[]){0}, (double[]){2}}, results, NULL));
  g_assert_true(results_finish(results, NULL) && results_commit(results, NULL));
  g_autoptr(GString) escaped = g_string_new(id), expected = g_string_new(NULL);
  g_string_replace(escaped, "\x01", "\\u0001", 0);
  g_string_printf(expected,
                  "{\"format\": 1, \"matches\": [\n{\"probe\": 0, \"rank\": 1, \"record\": 0, \"score\": 2, "
                  "\"probe_id\": \"a%s\", \"record_id\": \"a%s\"}\n]}\n",
                  escaped->str, escaped->str);
  assert_contents("a.json", 0, expected);
}

static void test_full_disk(void) {
  g_autofree Matches *matches = matches_new();
  g_autoptr(RiffleGallery) plain = open_plain();
  const ResultsSpec specs[] = {{"/dev/full", NULL, FALSE, plain, plain, K}, {NULL, "/dev/full", TRUE, plain, plain, K}};
  for (gsize i = 0; i < G_N_ELEMENTS(specs); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_false(write_matches(matches, &specs[i], &error));
    assert_failure(&error, RIFFLE_ERROR_OUTPUT, "free some space");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/large/text", test_text);
  g_test_add_func("/large/grids", test_grids);
  g_test_add_func("/large/longest-escapes", test_longest_escapes);
  g_test_add_func("/large/full-disk", test_full_disk);
  return harness_run();
}
