#include "bench/suites/sweep.h"

#include "support/units.h"

/* Each as a result that has no method yet. */
static GArray *dup_cases(const BenchRunner *runner, const Sweep *sweep) {
  const guint64 asked_size[] = {runner->spec.size, 0}, asked_count[] = {runner->spec.count, 0};
  const guint64 *sizes = runner->spec.size ? asked_size : sweep->sizes;
  const guint64 *counts = runner->spec.count ? asked_count : sweep->counts;
  GArray *cases = g_array_new(FALSE, FALSE, sizeof(BenchResult));
  for (const guint64 *count = counts; *count; count++) {
    for (const guint64 *size = sizes; *size; size++) {
      BenchResult each = {.direction = sweep->direction, .bytes = *size, .count = *count};
      if (cases->len == 0 || *size <= sweep->most_bytes / *count)
        g_array_append_val(cases, each);
    }
  }
  return cases;
}

static gboolean measure_case(BenchRunner *runner, const Sweep *sweep, BenchResult result, GError **error) {
  for (gsize i = 1; i < sweep->modes->count; i++) {
    const Choice *mode = choices_get(sweep->modes, i);
    if (sweep->why_lacking(mode, runner->info))
      continue;
    result.method = mode->name;
    GError *cause = NULL;
    if (sweep->measure(runner, mode, &result, &cause))
      runner_add(runner, result);
    else if (!runner_skip(runner, &result, cause, error))
      return FALSE;
  }
  return TRUE;
}

static char *dup_margin(const BenchResult *winner, const BenchResult *other) {
  if (bench_results_are_within_spread(winner, other))
    return g_strdup_printf(", though within the spread of %s", other->method);
  double times = other->median_seconds / winner->median_seconds;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(number, sizeof number, times < 10 ? "%.1f" : "%.0f", times);
  return g_strdup_printf(", %s times as fast as %s", number, other->method);
}

/* Sets the winner against the table's first mode, which is what a program does that gives it no thought. */
static void answer_case(BenchRunner *runner, const Sweep *sweep, const BenchResult *of) {
  const char *plain_name = bench_choice(sweep->modes, 1)->name;
  const BenchResult *winner =
      bench_report_find(runner->report, runner->suite, NULL, of->direction, of->bytes, of->count);
  const BenchResult *plain =
      bench_report_find(runner->report, runner->suite, plain_name, of->direction, of->bytes, of->count);
  if (!winner)
    return;
  g_autofree char *margin = plain && plain != winner ? dup_margin(winner, plain) : g_strdup("");
  runner_answer(runner, "For %s %s%s of %s, %s is fastest: %s, or %s%s.", count_text(of->count).text, sweep->noun,
                of->count == 1 ? "" : "s", size_text(of->bytes).text, winner->method,
                duration_text(winner->median_seconds).text, rate_text(bench_result_get_rate(winner), "B/s").text,
                margin);
}

/* For each count, its largest size; and the smallest case of all. */
static void answer(BenchRunner *runner, const Sweep *sweep, const GArray *cases) {
  const BenchResult *each = (const BenchResult *)cases->data;
  for (guint i = 0; i < cases->len; i++) {
    if (i == 0 || i + 1 == cases->len || each[i + 1].count != each[i].count)
      answer_case(runner, sweep, &each[i]);
  }
}

gboolean sweep_run(BenchRunner *runner, const Sweep *sweep, GError **error) {
  for (gsize i = 1; i < sweep->modes->count; i++) {
    const Choice *mode = choices_get(sweep->modes, i);
    runner_lacks(runner, mode->name, sweep->why_lacking(mode, runner->info));
  }
  g_autoptr(GArray) cases = dup_cases(runner, sweep);
  progress_start(runner->hooks.progress, sweep->stage, cases->len);
  for (guint i = 0; i < cases->len; i++) {
    if (!measure_case(runner, sweep, g_array_index(cases, BenchResult, i), error))
      return FALSE;
    progress_advance(runner->hooks.progress, 1);
  }
  answer(runner, sweep, cases);
  return TRUE;
}
