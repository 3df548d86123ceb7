/* Real data, against the answers of other programs. */
#include "engine/search-setup.h"

#include <string.h>

#define OUTPUT_OF(name, ...)                                                                                           \
  g_autoptr(Outcome) name = harness_shell("set -o pipefail; " __VA_ARGS__);                                            \
  assert_outcome(name, 0, "")

static void check_orb(const char *folder, const char *options) {
  OUTPUT_OF(same, "cd '%s'; riffle match gallery.npy probes.npy --metric hamming -k 10 %s | cmp - opencv_top10.tsv",
            folder, options);
}

static void test_orb(void) {
  g_autofree char *folder = harness_dup_sample("orb");
  if (!folder)
    return;
  g_auto(GStrv) modes = search_setup_dup_supported("transfer");
  g_auto(GStrv) kernels = search_setup_dup_supported("kernel");
  g_auto(GStrv) readbacks = search_setup_dup_supported("readback");
  for (guint i = 0; modes[i]; i++) {
    for (guint j = 1; kernels[j]; j++) {
      g_autofree char *options = g_strdup_printf("--transfer %s --kernel %s --readback %s --chunk 300K", modes[i],
                                                 kernels[j], readbacks[i % g_strv_length(readbacks)]);
      check_orb(folder, options);
    }
  }
}

static void test_chebi(void) {
  static const char *const counts[][2] = {{"0.7", "4 179 40 32 1 3 28 11 46 7 "}, {"0.9", "0 97 7 1 0 1 1 0 1 1 "}};
  g_autofree char *folder = harness_dup_sample("chebi");
  for (gsize i = 0; folder && i < G_N_ELEMENTS(counts); i++) {
    OUTPUT_OF(hits,
              "cd '%s'; riffle match chebi_rdmaccs.fps chebi_queries.fps.gz --threshold %s | "
              "awk 'NR > 1 { n[$1]++ } END { for (p = 0; p < 10; p++) printf \"%%d \", n[p] }'",
              folder, counts[i][0]);
    g_assert_cmpstr(hits->out, ==, counts[i][1]);
  }
}

static void test_bigann(void) {
  enum {
    PROBES = 100,
    K = 100
  };
  g_autofree char *folder = harness_dup_sample("bigann");
  if (!folder)
    return;
  OUTPUT_OF(run,
            "ln -s '%s' s; riffle match s/bigann10k_base.u8bin s/bigann10k_query.u8bin -k 200 -o ours.ivecs "
            "--scores scores.npy && tail -c %zu scores.npy >scores",
            folder, sizeof(double[PROBES][2 * K]));
  g_autofree gint32 *ours = (gint32 *)harness_dup_contents("ours.ivecs");
  g_autofree gint32 *truth = (gint32 *)harness_dup_contents("s/bigann10k_groundtruth.ivecs");
  g_autofree double *scores = (double *)harness_dup_contents("scores");
  for (gsize probe = 0; probe < PROBES; probe++) {
    const gint32 *our_row = ours + probe * (2 * K + 1) + 1, *true_row = truth + probe * (K + 1) + 1;
    /* Ties may stand in another order, so compare the scores that the two records have. */
    for (gsize rank = 0; rank < K; rank++) {
      gsize our_rank = 0;
      while (our_rank < 2 * K - 1 && our_row[our_rank] != true_row[rank])
        our_rank++;
      g_assert_cmpfloat(scores[probe * 2 * K + our_rank], ==, scores[probe * 2 * K + rank]);
    }
  }
}

static void test_pdq(void) {
  g_autofree char *folder = harness_dup_sample("pdq");
  if (!folder)
    return;
  OUTPUT_OF(pairs,
            "cd '%s'; for most in 0 31 64; do riffle match haystack.txt needles.txt --threshold $most | "
            "tail -n +2 | wc -l; done",
            folder);
  g_assert_cmpstr(pairs->out, ==, "50\n250\n352\n");
}

static void test_faiss(void) {
  g_autofree char *folder = harness_dup_sample("faiss");
  if (!folder)
    return;
  OUTPUT_OF(bits,
            "ln -s '%s'/.. all; riffle match all/orb/gallery.npy all/orb/probes.npy --metric hamming --limit 1000 "
            ">source.tsv && riffle match all/faiss/binary_flat.index all/orb/probes.npy | cmp - source.tsv && "
            "riffle match all/faiss/binary_idmap.index all/orb/probes.npy >ids.tsv && cut -f 1-4 ids.tsv | "
            "cmp - source.tsv && awk 'NR > 1 && $5 == 5000000000 + 7 * $3' ids.tsv | wc -l",
            folder);
  g_assert_cmpstr(bits->out, ==, "5000\n");
  OUTPUT_OF(floats, "riffle match all/bigann/bigann10k_base.u8bin all/bigann/bigann10k_query.u8bin --limit 200 "
                    ">source.tsv && riffle match all/faiss/flat_l2.index all/bigann/bigann10k_query.u8bin | "
                    "cmp - source.tsv && wc -l <source.tsv");
  g_assert_cmpstr(floats->out, ==, "1001\n");
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/samples/orb", test_orb);
  g_test_add_func("/samples/chebi", test_chebi);
  g_test_add_func("/samples/bigann", test_bigann);
  g_test_add_func("/samples/pdq", test_pdq);
  g_test_add_func("/samples/faiss", test_faiss);
  return harness_run();
}
