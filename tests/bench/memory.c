/* `bench memory` must find the truths planted in the simulated card, whose link is slow beside a busy machine's delays.
 */
#include "cards.h"
#include "harness.h"
#include "support/units.h"

static BenchReport *examine(const char *settings) {
  return cards_run(settings, (BenchSpec){.suites = 1 << BENCH_MEMORY, .size = MIB, .runs = 3, .host_memory = 16 * MIB});
}

static void assert_kind(const BenchReport *report, const char *memory, BenchVerdict shadowed, BenchVerdict zero_copy) {
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_PINNED)->verdict, ==, BENCH_YES);
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_SHADOWED)->verdict, ==, shadowed);
  g_assert_cmpint(bench_report_find_fact(report, memory, BENCH_IS_ZERO_COPY)->verdict, ==, zero_copy);
}

static void test_memory_nvidia(void) {
  g_autoptr(BenchReport) report = examine("link=12M,pageable=4M,pose=nvidia,pinned=5632K");
  g_assert_cmpint(bench_report_find_fact(report, "heap", BENCH_IS_PINNED)->verdict, ==, BENCH_NO);
  assert_kind(report, "alloc-host", BENCH_YES, BENCH_NO);
  assert_kind(report, "use-host", BENCH_YES, BENCH_NO);
  assert_kind(report, "vendor-pinned", BENCH_NO, BENCH_YES);
  const BenchFact *held = bench_report_find_fact(report, "vendor-pinned", BENCH_CAPACITY);
  g_assert_cmpint(held->verdict, ==, BENCH_YES);
  g_assert_cmpuint(held->amount, ==, 5632 * KIB);
}

static void test_unmap_starts_to_copy(void) {
  g_autoptr(BenchReport) report = examine("link=8M,pose=amd,unmap_copy=600K,hide_copy=1,persistent=3M");
  const char *kinds[] = {"alloc-host", "use-host"};
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    const BenchFact *fact = bench_report_find_fact(report, kinds[i], BENCH_IS_ZERO_COPY);
    g_assert_cmpuint(fact->amount, >=, 300 * KIB);
    g_assert_cmpuint(fact->amount, <=, 600 * KIB);
    assert_contains(fact->answer, "up to ");
  }
  g_assert_cmpuint(bench_report_find_fact(report, "persistent", BENCH_CAPACITY)->amount, ==, 3 * MIB);
  /* Heap is as fast as the link on this card. */
  g_assert_cmpint(bench_report_find_fact(report, "alloc-host", BENCH_IS_PINNED)->verdict, !=, BENCH_NO);
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  g_test_add_func("/bench/memory-nvidia", test_memory_nvidia);
  g_test_add_func("/bench/unmap-starts-to-copy", test_unmap_starts_to_copy);
  return harness_run();
}
