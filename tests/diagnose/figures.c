/* The figures of a range, against a count of every nanosecond. */
#include "diagnose/figures.h"

#include <math.h>

#define END 400
#define ROUNDS 300

static void assert_nanoseconds(const Figures *figures, Figure figure, gint64 nanoseconds) {
  g_assert_cmpint(llround(figures->of[figure] * NS_PER_SECOND), ==, nanoseconds);
}

static void check_random_commands(void) {
  g_autoptr(GArray) range = spans_new();
  spans_add(range, g_test_rand_int_range(0, 100), g_test_rand_int_range(100, 200));
  spans_add(range, g_test_rand_int_range(200, 300), g_test_rand_int_range(300, END));
  spans_settle(range);
  gboolean runs[END][TRAFFIC_COUNT] = {0};
  FigureSum sum = figure_sum_start(range);
  for (gint64 begin = 0; begin < END; begin += g_test_rand_int_range(0, 30)) {
    TimedCommand command = {.span = {begin, begin + g_test_rand_int_range(0, 40)},
                            .traffic = (Traffic)g_test_rand_int_range(0, TRAFFIC_COUNT)};
    figure_sum_add(&sum, &command);
    for (gint64 time = begin; time < MIN(command.span.end, END); time++)
      runs[time][command.traffic] = TRUE;
  }

  gint64 uploads = 0, transfers = 0, kernels = 0, both = 0, idle = 0;
  for (gint64 time = 0; time < END; time++) {
    if (spans_length_between(range, time, time + 1) == 0)
      continue;
    const gboolean *now = runs[time];
    gboolean is_transferring = now[TRAFFIC_UPLOAD] || now[TRAFFIC_DOWNLOAD];
    uploads += now[TRAFFIC_UPLOAD];
    transfers += is_transferring;
    kernels += now[TRAFFIC_SCAN];
    both += is_transferring && now[TRAFFIC_SCAN];
    idle += !is_transferring && !now[TRAFFIC_SCAN] && !now[TRAFFIC_NONE];
  }
  Figures figures = figure_sum_finish(&sum);
  assert_nanoseconds(&figures, FIGURE_UPLOAD_TIME, uploads);
  assert_nanoseconds(&figures, FIGURE_TRANSFER_TIME, transfers);
  assert_nanoseconds(&figures, FIGURE_KERNEL_TIME, kernels);
  assert_nanoseconds(&figures, FIGURE_IDLE_TIME, idle);
  gint64 shorter = MIN(transfers, kernels);
  if (shorter == 0)
    g_assert_true(isnan(figures.of[FIGURE_OVERLAP]));
  else
    g_assert_cmpfloat_with_epsilon(figures.of[FIGURE_OVERLAP], (double)both / (double)shorter, 1e-12);
}

static void test_times_count_each_instant_once(void) {
  for (int round = 0; round < ROUNDS; round++)
    check_random_commands();
}

static void test_bytes_count_in_proportion(void) {
  g_autoptr(GArray) range = spans_new();
  spans_add(range, 100, 200);
  spans_add(range, 300, 400);
  FigureSum sum = figure_sum_start(range);
  figure_sum_add(&sum, &(TimedCommand){.span = {70, 110}, .bytes = 4000, .traffic = TRAFFIC_UPLOAD});
  figure_sum_add(&sum, &(TimedCommand){.span = {190, 310}, .bytes = 600, .traffic = TRAFFIC_UPLOAD});
  figure_sum_add(&sum, &(TimedCommand){.span = {310, 320}, .bytes = 0, .traffic = TRAFFIC_DOWNLOAD});
  Figures figures = figure_sum_finish(&sum);
  g_assert_cmpfloat(figures.of[FIGURE_UPLOADED], ==, 1000 + 600);
  g_assert_cmpstr(figure_text(&figures, FIGURE_UPLOAD_THROUGHPUT).text, ==, "8 GB/s");
  g_assert_cmpstr(figure_text(&figures, FIGURE_DOWNLOADED).text, ==, "–");

  Figures half = figures_divide(&figures, 2);
  g_assert_cmpfloat(half.of[FIGURE_UPLOADED], ==, 800);
  g_assert_cmpstr(figure_text(&half, FIGURE_UPLOAD_THROUGHPUT).text, ==, "8 GB/s");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/figures/times-count-each-instant-once", test_times_count_each_instant_once);
  g_test_add_func("/figures/bytes-count-in-proportion", test_bytes_count_in_proportion);
  return g_test_run();
}
