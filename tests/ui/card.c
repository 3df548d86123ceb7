/* The window on a discrete card, which is simulated. */
#include "desk.h"

#include "../bench/cards.h"

static void test_closing_in_mid_run_releases_the_card(void) {
  cards_get("memory=256M");
  make_inputs(50000);
  desk_open("gallery.npy probes.npy --metric hamming --transfer pinned --chunk 64K");
  desk_click("Device");
  desk_click("0: gpu");
  desk_press("ctrl+shift+Return");
  desk_wait_for("200 found");
  const RunFacts *facts = run_get_facts(desk_get_run());
  assert_contains(facts->placement.device, "Simulated");
  g_assert_cmpfloat(facts->ceiling, >, 0);
  g_assert_cmpint(facts->state, ==, RUN_ACTIVE);
  desk_close();
  assert_card_is_clean();
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  desk_start();
  g_test_add_func("/card/closing-in-mid-run-releases-the-card", test_closing_in_mid_run_releases_the_card);
  return harness_run();
}
