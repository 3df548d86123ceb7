/* Under each driver's pose, the measurement must find that driver's facts and the bench must give its answers. The
 * card's copies are slow, so that a busy machine's delays are small beside them. */
#include "cards.h"
#include "device/facts.h"
#include "harness.h"
#include "simcard.h"
#include "support/units.h"
#include "transfer/measure-facts.h"

typedef struct {
  const char *pose, *rates, *facts;
  const char *streaming, *readback, *link; /* parts of the bench's answers */
} Case;

#define CARD "link=400M,pageable=50M"

static const Case cases[] = {
    {"rocm", CARD, "measured", "ALLOC_HOST_PTR buffers, which stay on the host", "read-pinned", "WRITE_INVALIDATE"},
    {"arc", CARD, "measured", "CL_MEM_FORCE_HOST_MEMORY_INTEL", "read-pinned", "WRITE_INVALIDATE"},
    {"apu", "link=400M", "measured,device-maps-copy", "USE_HOST_PTR", "use-host-ptr", "An ALLOC_HOST_PTR or aligned"},
    {"rusticl", "link=400M", "measured,device-maps-copy,alloc-host-maps-copy", "USE_HOST_PTR", "use-host-ptr",
     "Only an aligned USE_HOST_PTR"},
    {"rusticl-card", "link=400M,pageable=100M", "measured,pinning-gains-nothing", "from heap", "read-pinned",
     "Pinning gains nothing"},
};

static void test_measurement(gconstpointer data) {
  const Case *it = data;
  g_unsetenv(FACTS_VARIABLE);
  g_autofree char *settings = g_strdup_printf("pose=%s,%s", it->pose, it->rates);
  DeviceInfo first = cards_get(settings), second = first;
  facts_learn(&first);
  g_autofree char *words = memory_facts_dup_text(first.link.facts);
  g_assert_cmpstr(words, ==, it->facts);
  assert_card_is_clean();

  guint64 calls = simcard_state().calls;
  facts_learn(&second);
  g_assert_cmpint(second.link.facts, ==, first.link.facts);
  g_assert_cmpuint(simcard_state().calls, ==, calls);
  g_assert_cmpint(facts_load(first.name, "another driver"), ==, 0);
}

static void test_nvidia_is_not_measured(void) {
  g_unsetenv(FACTS_VARIABLE);
  DeviceInfo device = cards_get("pose=nvidia");
  guint64 calls = simcard_state().calls;
  facts_learn(&device);
  g_assert_cmpuint(simcard_state().calls, ==, calls);
}

static void test_failed_measurement_is_not_kept(void) {
  g_unsetenv(FACTS_VARIABLE);
  DeviceInfo device = cards_get("pose=generic");
  for (guint nth = 1; nth < 40; nth++) {
    simcard_fail(nth, TRUE);
    facts_learn(&device);
    g_assert_cmpint(device.link.facts, ==, 0);
    simcard_fail(0, FALSE);
    assert_card_is_clean();
  }
}

static void test_cure_follows_the_cache(void) {
  g_unsetenv(FACTS_VARIABLE);
  facts_store("Simulated card (amd)", "any", FACTS_MEASURED | FACT_PINNING_GAINS_NOTHING);
  g_autoptr(Outcome) outcome =
      harness_shell("OPENCL_LAYERS=$RIFFLE_SIMCARD RIFFLE_SIMCARD_SETTINGS=pose=amd riffle cure "
                    "-- \"$RIFFLE_FAULT_PROGRAM\" pageable-transfer faulty 4M 2 0");
  assert_outcome(outcome, 0, "pinned memory is no faster on this device");
}

static void test_answers(gconstpointer data) {
  const Case *it = data;
  g_setenv(FACTS_VARIABLE, it->facts, TRUE);
  g_autofree char *settings = g_strdup_printf("pose=%s,link=100M", it->pose);
  BenchSpec spec = {.suites = 1 << BENCH_LINK | 1 << BENCH_READBACK | 1 << BENCH_MEMORY,
                    .size = MIB,
                    .count = 1,
                    .runs = 1,
                    .host_memory = 16 * MIB};
  g_autoptr(BenchReport) report = cards_run(settings, spec);
  assert_some_line_contains(report->suites[BENCH_MEMORY].answers, it->streaming);
  assert_some_line_contains(report->suites[BENCH_LINK].answers, it->link);
  g_autofree char *readback = g_strdup_printf("--readback auto is %s.", it->readback);
  assert_some_line_contains(report->suites[BENCH_READBACK].answers, readback);
  assert_some_line_contains(report->suites[BENCH_LINK].skipped, "persistent");
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *measurement = g_strconcat("/poses/measurement/", cases[i].pose, NULL);
    g_autofree char *answers = g_strconcat("/poses/answers/", cases[i].pose, NULL);
    g_test_add_data_func(measurement, &cases[i], test_measurement);
    g_test_add_data_func(answers, &cases[i], test_answers);
  }
  g_test_add_func("/poses/nvidia-is-not-measured", test_nvidia_is_not_measured);
  g_test_add_func("/poses/failed-measurement-is-not-kept", test_failed_measurement_is_not_kept);
  g_test_add_func("/poses/cure-follows-the-cache", test_cure_follows_the_cache);
  return harness_run();
}
