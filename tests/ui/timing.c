/* When one time counts as faster than another, and how that is said. */
#include "harness.h"

#include "model/timing.h"

#define TIMING(...) timing_of((const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

static void assert_said(Timing before, Timing after, SpeedupKind kind, const char *pattern) {
  Speedup speedup = speedup_between(&before, &after);
  g_autofree char *text = speedup_dup_text(&speedup);
  g_assert_cmpint(speedup.kind, ==, kind);
  if (!g_pattern_match_simple(pattern, text))
    g_error("'%s' is not '%s'", text, pattern);
}

static void test_noise_is_told_from_a_change(void) {
  assert_said(TIMING(2, 2, 2), TIMING(1, 1, 1), SPEEDUP_FASTER, "is 2.00 times as fast (1.94 to 2.06)");
  assert_said(TIMING(1, 1, 1), TIMING(2, 2, 2), SPEEDUP_SLOWER, "takes 2.00 times as long (1.94 to 2.06)");
  assert_said(TIMING(1, 1.6, 0.8, 1.4), TIMING(0.7, 1.3, 0.9, 1.1), SPEEDUP_NOISE,
              "is 1.* times as fast (0.* to *), which is within the noise");
  assert_said(TIMING(2), TIMING(1), SPEEDUP_UNSURE, "is 2.00 times as fast, but each was timed once*");
  /* Neither steady passes nor a stall make a difference of 2% count. */
  assert_said(TIMING(1.02, 1.02, 9, 1.02, 1.02), TIMING(1, 1, 1, 1, 1), SPEEDUP_NOISE, "is 1.02 times*noise");
}

/* As independent passes, so many would prove a difference that is only the drift of a shared machine. */
static void test_many_passes_that_drift_prove_little(void) {
  double before[4000], after[4000];
  for (guint i = 0; i < G_N_ELEMENTS(before); i++) {
    before[i] = i < 2000 ? 1.0 : 1.4;
    after[i] = before[i] * 1.08;
  }
  Timing first = timing_of(before, G_N_ELEMENTS(before));
  g_assert_true(first.count == 4000 && first.low == 1.0 && first.high == 1.4);
  assert_said(first, timing_of(after, G_N_ELEMENTS(after)), SPEEDUP_NOISE, "takes 1.08 times as long*noise");
}

static void test_the_parts_add_up(void) {
  Timing timing = TIMING(1);
  Figures figures = {
      {[FIGURE_TIME] = 10, [FIGURE_TRANSFER_TIME] = 7, [FIGURE_KERNEL_TIME] = 4, [FIGURE_OVERLAP] = 0.75}};
  timing_split(&timing, &figures);
  static const double shares[] = {
      [TIMING_TRANSFER] = 0.4, [TIMING_BOTH] = 0.3, [TIMING_KERNEL] = 0.1, [TIMING_HOST] = 0.2};
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++)
    g_assert_cmpfloat_with_epsilon(timing.shares[part], shares[part], 1e-12);
  Timing untimed = TIMING(1);
  figures_forget_device_times(&figures);
  timing_split(&untimed, &figures);
  g_assert_false(timing_is_split(&untimed));
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/timing/noise", test_noise_is_told_from_a_change);
  g_test_add_func("/timing/drift", test_many_passes_that_drift_prove_little);
  g_test_add_func("/timing/parts", test_the_parts_add_up);
  return harness_run();
}
