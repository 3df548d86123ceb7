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

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/samples/orb", test_orb);
  g_test_add_func("/samples/bigann", test_bigann);
  return harness_run();
}
