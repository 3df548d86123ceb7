/* The statistics behind a comparison. */
#include "compare/change.h"

#include "harness.h"

#include <math.h>

static GArray *array_of(const double *values, guint count) {
  return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), values, count);
}

#define TIMES(...) array_of((const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

/* Logarithms of -0.1, 0 and 0.1 have a standard error of 0.1 / sqrt(3), and two such runs 4 degrees of freedom. */
static void test_interval(void) {
  g_autoptr(GArray) before = TIMES(exp(-0.1), 1, exp(0.1));
  g_autoptr(GArray) after = TIMES(2 * exp(0.1), 2 * exp(-0.1), 2);
  TimeChange change = time_change_of_passes(before, after);
  double margin = 2.776 * 0.1 * sqrt(2.0 / 3);
  g_assert_cmpfloat_with_epsilon(change.share, 1, 1e-9);
  g_assert_cmpfloat_with_epsilon(change.least, 2 * exp(-margin) - 1, 0.002);
  g_assert_cmpfloat_with_epsilon(change.most, 2 * exp(margin) - 1, 0.002);
}

static void test_one_stall_does_not_decide(void) {
  g_autoptr(GArray) steady = TIMES(1, 1.01, 0.99, 1, 1.01);
  g_autoptr(GArray) stalled = TIMES(9, 1.01, 0.99, 1, 1.01);
  g_autoptr(GArray) slower = TIMES(9, 1.31, 1.29, 1.3, 1.31);
  g_assert_cmpfloat(time_change_of_passes(steady, stalled).most, <, 0.05);
  g_assert_cmpfloat(time_change_of_passes(stalled, slower).least, >, 0.2);
}

static void test_single_passes(void) {
  g_autoptr(GArray) one = TIMES(1);
  g_autoptr(GArray) other = TIMES(1.2);
  g_autoptr(GArray) noisy = TIMES(0.8, 1.2, 1, 1.1, 0.9);
  TimeChange change = time_change_of_passes(one, other);
  g_assert_cmpint(change.spread, ==, SPREAD_UNKNOWN);
  g_assert_cmpfloat_with_epsilon(change.least, 0.2, 1e-9);
  g_assert_cmpfloat(time_change_of_passes(noisy, other).least, <, 0);
  g_assert_cmpfloat(time_change_of_passes(other, noisy).most, >, 0);
}

static void test_turns(void) {
  g_autoptr(GArray) before = TIMES(10, 2, 2, 2, 2, 2);
  g_autoptr(GArray) slower = TIMES(11, 3, 3, 3, 3, 3);
  g_autoptr(GArray) stalled = TIMES(10, 2, 2, 8, 2, 2);
  g_autoptr(GArray) halved = TIMES(5, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
  g_assert_cmpfloat_with_epsilon(time_change_of_turns(before, slower).least, 0.3, 1e-9);
  g_assert_cmpfloat_with_epsilon(time_change_of_turns(before, stalled).share, 0.3, 1e-9);
  g_assert_cmpfloat(time_change_of_turns(before, stalled).least, <, 0);
  g_assert_cmpfloat_with_epsilon(time_change_of_turns(before, halved).most, 0, 1e-9);
}

static GArray *draw_times(GRand *random, guint count) {
  GArray *times = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint i = 0; i < count; i++) {
    double seconds = 1 - 0.2 * log(1 - g_rand_double(random));
    g_array_append_val(times, seconds);
  }
  return times;
}

/* Two runs of one program, with noise that only ever delays. The interval should exclude 0 about one time in twenty. */
static void test_false_alarms(void) {
  static const guint counts[] = {3, 5, 10, 40};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    guint by_passes = 0, by_turns = 0;
    for (guint trial = 0; trial < 2000; trial++) {
      g_autoptr(GArray) before = draw_times(random, counts[i]);
      g_autoptr(GArray) after = draw_times(random, counts[i]);
      TimeChange passes = time_change_of_passes(before, after), turns = time_change_of_turns(before, after);
      by_passes += passes.least > 0 || passes.most < 0;
      by_turns += turns.least > 0 || turns.most < 0;
    }
    g_assert_cmpfloat_with_epsilon(by_passes / 2000.0, 0.04, 0.03);
    g_assert_cmpfloat_with_epsilon(by_turns / 2000.0, 0.04, 0.03);
  }
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/change/interval", test_interval);
  g_test_add_func("/change/one-stall", test_one_stall_does_not_decide);
  g_test_add_func("/change/single-passes", test_single_passes);
  g_test_add_func("/change/turns", test_turns);
  g_test_add_func("/change/false-alarms", test_false_alarms);
  return harness_run();
}
