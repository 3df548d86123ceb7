#include "bench/link.h"
#include "cards.h"
#include "harness.h"
#include "simcard.h"
#include "support/units.h"

static void test_cache(void) {
  LinkRate rate = {0};
  g_assert_false(link_rate_load("A/B [card]", NULL, &rate));
  link_rate_store("A/B [card]", "1.0; beta", (LinkRate){55.25e9, 52e9});
  g_assert_false(link_rate_load("Another card", NULL, &rate));
  g_assert_false(link_rate_load("A/B [card]", "2.0", &rate));
  g_assert_true(link_rate_load("A/B [card]", "1.0; beta", &rate));
  g_assert_true(link_rate_load("A/B [card]", NULL, &rate));
  g_assert_cmpfloat(rate.upload, ==, 55.25e9);
  g_assert_cmpfloat(rate.download, ==, 52e9);
}

static void assert_measures(const char *settings, guint64 planted) {
  DeviceInfo device = cards_get(settings);
  g_autoptr(GError) error = NULL;
  LinkRate rate = {0}, cached = {0};
  bench_get_link_rate(&device, &rate, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpfloat(MAX(rate.upload, rate.download), <, 1.01 * (double)planted);
  g_assert_cmpfloat(MIN(rate.upload, rate.download), >, (double)planted / 3);
  assert_card_is_clean();

  guint64 calls = simcard_state().calls;
  g_assert_true(bench_get_link_rate(&device, &cached, NULL, NULL));
  g_assert_cmpfloat(cached.upload, ==, rate.upload);
  g_assert_cmpuint(simcard_state().calls, ==, calls);
}

static void test_measures_once_for_each_driver(void) {
  assert_measures("link=16M", 16 * MIB);
  assert_measures("link=4M", 4 * MIB);
}

int main(int argc, char **argv) {
  cards_init(&argc, &argv, TRUE);
  g_test_add_func("/link-rate/cache", test_cache);
  g_test_add_func("/link-rate/measures-once-for-each-driver", test_measures_once_for_each_driver);
  return harness_run();
}
