/* The gain that `riffle cure --check` gives, from made-up times. */
#include "cure/check.h"
#include "harness.h"

#define MAX_RUNS 3

typedef struct {
  const char *name;
  double plain[MAX_RUNS], cured[MAX_RUNS]; /* a zero ends each */
  double hashing_seconds;
  gboolean is_idle;
  const char *words;
} Case;

static const Case cases[] = {
    {.name = "clear", .plain = {2.97, 3, 3.03}, .cured = {0.99, 1, 1.01}, .words = "3.0 times as fast (2.9 to 3.1)"},
    {.name = "cold-start", .plain = {9, 2, 2}, .cured = {1, 1, 1}, .words = "2.0 times as fast (2.0 to 2.0)"},
    {.name = "two-cold-starts", .plain = {9, 2, 2}, .cured = {5, 1, 1}, .words = "2.0 times as fast (2.0 to 2.0)"},
    /* With the hashing left in, the runs took 4 and 2 seconds. */
    {.name = "hashing",
     .plain = {3, 3, 3},
     .cured = {1, 1, 1},
     .hashing_seconds = 1,
     .words = "3.0 times as fast (2.0 to 3.0)"},
    {.name = "slower",
     .plain = {1, 1, 1},
     .cured = {2, 2, 2},
     .words = "0.50 times as fast (0.50 to 0.50), which is slower"},
    {.name = "noisy",
     .plain = {0.5, 1, 2},
     .cured = {0.5, 1, 2},
     .words = "1.00 times as fast (0.21 to 4.8), which is within the noise; more runs would narrow the spread"},
    {.name = "idle",
     .plain = {0.99, 1, 1.01},
     .cured = {0.99, 1, 1.01},
     .is_idle = TRUE,
     .words = "1.00 times as fast (0.98 to 1.02), which is within the noise; no cure acted"},
    {.name = "one-run",
     .plain = {2},
     .cured = {1},
     .words = "2.0 times as fast, from one run each way, which cannot tell a gain from noise or a cold start"},
};

static GArray *new_times(const double *seconds) {
  GArray *times = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint i = 0; i < MAX_RUNS && seconds[i] > 0; i++)
    g_array_append_val(times, seconds[i]);
  return times;
}

static void test_gain(gconstpointer data) {
  const Case *tried = data;
  g_auto(CheckReport) report = {.plain_seconds = new_times(tried->plain),
                                .cured_seconds = new_times(tried->cured),
                                .hashing_seconds = tried->hashing_seconds};
  report.totals.cures[CURE_STAGE].count = tried->is_idle ? 0 : 1;
  g_autofree char *words = check_report_dup_gain(&report);
  g_assert_cmpstr(words, ==, tried->words);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/cure-gain/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_gain);
  }
  return harness_run();
}
