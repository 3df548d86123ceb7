/* The rule `narrow-link`, on made-up runs. */
#include "made-up-run.h"

#define CHUNK 30000000
#define ROUNDS 10

/* The lanes of this link carry 3.94 GB/s, and the card's would carry 8 times as much. */
static const DeviceLink narrow = {.generation = 3, .lanes = 4, .card_generation = 4, .card_lanes = 16};

/* Each upload takes `run` microseconds. */
static Diagnosis *diagnose_uploads(DeviceLink link, Memory memory, gint64 run) {
  g_auto(MadeUpRun) made_up = made_up_start(FALSE);
  trace_append(made_up.trace, &(TraceRecord){.kind = RECORD_DEVICE, .name = "Made-up", .link = link});
  for (int i = 0; i < ROUNDS; i++)
    made_up_enqueue(&made_up, (Step){ACTIVITY_WRITE, memory, CHUNK, .buffer = 1, .address = 4096, .run = run});
  made_up_finish(&made_up, 0, 0);
  return made_up_diagnose(&made_up, 0);
}

static void test_the_full_link_prices_it(void) {
  g_autoptr(Diagnosis) pinned = diagnose_uploads(narrow, MEMORY_ALLOC_HOST, 10000);
  assert_findings(pinned, "narrow-link");
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(pinned, 0)->seconds_lost, 0.1 * 7 / 8, 1e-4);
  assert_contains(diagnosis_get_finding(pinned, 0)->evidence, "ran on PCIe 3 x4, and it can do PCIe 4 x16");

  /* Pinning would not help here, and the full link would take heap only to 10 GB/s. */
  g_autoptr(Diagnosis) heap = diagnose_uploads(narrow, MEMORY_HEAP, 10000);
  assert_findings(heap, "narrow-link");
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(heap, 0)->seconds_lost, 0.07, 1e-4);
}

static void test_another_node(void) {
  DeviceLink remote = {
      .generation = 3, .lanes = 4, .card_generation = 3, .card_lanes = 4, .card_node = 2, .memory_node = 1};
  g_autoptr(Diagnosis) slow = diagnose_uploads(remote, MEMORY_ALLOC_HOST, 20000);
  assert_findings(slow, "narrow-link");
  g_assert_cmpfloat_with_epsilon(diagnosis_get_finding(slow, 0)->seconds_lost, 0.2 - 0.3 / (0.75 * 3.94), 1e-4);
  assert_contains(diagnosis_get_finding(slow, 0)->remedy, "--cpunodebind=1 --membind=1");

  g_autoptr(Diagnosis) unharmed = diagnose_uploads(remote, MEMORY_ALLOC_HOST, 10000);
  assert_findings(unharmed, "");
}

static void test_it_is_silent_unless_sure(void) {
  const struct {
    DeviceLink link;
    gint64 run;
  } cases[] = {
      /* The transfers beat the lanes, which were read while idle; or something else holds them back. */
      {.link = narrow, .run = 2000},
      {.link = narrow, .run = 40000},
      {.link = {.card_generation = 4, .card_lanes = 16}, .run = 10000},
      {.link = {.generation = 3, .lanes = 4}, .run = 10000},
      {.link = {.generation = 3, .lanes = 4, .card_generation = 3, .card_lanes = 4, .card_node = 2}, .run = 20000},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Diagnosis) diagnosis = diagnose_uploads(cases[i].link, MEMORY_ALLOC_HOST, cases[i].run);
    assert_findings(diagnosis, "");
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/narrow-link/the-full-link-prices-it", test_the_full_link_prices_it);
  g_test_add_func("/narrow-link/another-node", test_another_node);
  g_test_add_func("/narrow-link/it-is-silent-unless-sure", test_it_is_silent_unless_sure);
  return harness_run();
}
