/* Fails the Nth OpenCL call of each suite: for a spread of N, or with `-m thorough` for every N. */
#include "cards.h"
#include "harness.h"
#include "simcard.h"
#include "support/units.h"

#define POINTS 16

static const char *const cards[] = {"pose=nvidia,hold=100", "pose=amd,hold=100,fail_status=-30"};

static void assert_survives(const DeviceInfo *device, const BenchSpec *spec, const BenchReport *clean, guint64 nth,
                            gboolean for_good) {
  g_autoptr(GError) error = NULL;
  simcard_fail(nth, for_good);
  g_autoptr(BenchReport) report = bench_run(device, spec, NULL, NULL, &error);
  assert_card_is_clean();
  if (!report) {
    g_assert_cmpuint(error->domain, ==, RIFFLE_ERROR);
    assert_contains(error->message, " failed with CL_");
    return;
  }
  g_assert_no_error(error);
  g_assert_cmpuint(report->wrong_cases, ==, 0);
  /* A card that is lost must not pass for one that is short of memory. */
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT && for_good; suite++)
    g_assert_cmpuint(report->suites[suite].skipped->len, ==, clean->suites[suite].skipped->len);
}

static void test_suite(gconstpointer data) {
  BenchSuite suite = GPOINTER_TO_UINT(data);
  BenchSpec spec = {.suites = 1U << suite, .size = 100, .count = 2, .runs = 1, .host_memory = 16 * MIB};
  for (gsize i = 0; i < G_N_ELEMENTS(cards); i++) {
    /* The first run also fills the cache of kernels, which takes other calls. */
    bench_report_free(cards_run(cards[i], spec));
    g_autoptr(BenchReport) clean = cards_run(cards[i], spec);
    guint64 calls = simcard_state().calls, step = g_test_thorough() ? 1 : calls / POINTS + 1;
    DeviceInfo device = cards_get(cards[i]);
    for (guint64 nth = 1 + i * step / 2, turn = 0; nth <= calls; nth += step, turn++) {
      assert_survives(&device, &spec, clean, nth, turn % 2 == 1);
      if (g_test_thorough())
        assert_survives(&device, &spec, clean, nth, turn % 2 == 0);
    }
  }
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  for (BenchSuite suite = 0; suite < BENCH_SUITE_COUNT; suite++) {
    g_autofree char *path = g_strconcat("/bench/faults/", bench_choice(&bench_suite_choices, suite)->name, NULL);
    g_test_add_data_func(path, GUINT_TO_POINTER(suite), test_suite);
  }
  return harness_run();
}
