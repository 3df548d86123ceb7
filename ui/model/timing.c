#include "model/timing.h"

#include "chart/words.h"

#include <math.h>

/* Two runs of one job differ by about this ratio, even where the passes within each agree closely. */
#define MIN_NOISE 1.03
#define SHORTEST_SECONDS 1e-9

static int compare_doubles(gconstpointer first, gconstpointer second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static GArray *array_of(const double *values, guint count) {
  return g_array_append_vals(g_array_sized_new(FALSE, FALSE, sizeof(double), count), values, count);
}

static GArray *dup_sorted(const double *values, guint count) {
  GArray *sorted = array_of(values, count);
  g_array_sort(sorted, compare_doubles);
  return sorted;
}

static double median_of(const double *values, guint count) {
  g_autoptr(GArray) sorted = dup_sorted(values, count);
  return (g_array_index(sorted, double, (count - 1) / 2) + g_array_index(sorted, double, count / 2)) / 2;
}

static TimeChange change_between(const Timing *before, const Timing *after) {
  g_autoptr(GArray) first = array_of(before->samples, before->sample_count);
  g_autoptr(GArray) second = array_of(after->samples, after->sample_count);
  return time_change_of_passes(first, second);
}

Timing timing_of(const double *seconds, guint count) {
  Timing timing = {.count = count, .sample_count = MIN(count, TIMING_MAX_SAMPLES)};
  if (count == 0)
    return timing;
  for (guint64 i = 0; i < timing.sample_count; i++) {
    guint first = i * count / timing.sample_count, end = (i + 1) * count / timing.sample_count;
    timing.samples[i] = MAX(median_of(seconds + first, end - first), SHORTEST_SECONDS);
  }
  /* Taken from the comparison itself, so that a ratio is always that of the two times beside it. */
  timing.typical = change_between(&timing, &timing).before_seconds;
  g_autoptr(GArray) sorted = dup_sorted(seconds, count);
  timing.low = MIN(g_array_index(sorted, double, count / 10), timing.typical);
  timing.high = MAX(g_array_index(sorted, double, count - 1 - count / 10), timing.typical);
  return timing;
}

Timing timing_of_spans(const GArray *spans) {
  g_autofree double *seconds = g_new(double, spans->len);
  for (guint i = 0; i < spans->len; i++)
    seconds[i] = (double)span_length(g_array_index(spans, Span, i)) / NS_PER_SECOND;
  return timing_of(seconds, spans->len);
}

void timing_split(Timing *timing, const Figures *figures) {
  double whole = figures->of[FIGURE_TIME], overlap = figures->of[FIGURE_OVERLAP];
  double transfer = figures->of[FIGURE_TRANSFER_TIME], kernel = figures->of[FIGURE_KERNEL_TIME];
  if (!(whole > 0) || isnan(transfer) || isnan(kernel))
    return;
  double both = isnan(overlap) ? 0 : overlap * MIN(transfer, kernel);
  timing->shares[TIMING_TRANSFER] = MAX(transfer - both, 0) / whole;
  timing->shares[TIMING_BOTH] = both / whole;
  timing->shares[TIMING_KERNEL] = MAX(kernel - both, 0) / whole;
  timing->shares[TIMING_HOST] = MAX(whole - transfer - kernel + both, 0) / whole;
}

gboolean timing_is_split(const Timing *timing) {
  double sum = 0;
  for (TimingPart part = 0; part < TIMING_PART_COUNT; part++)
    sum += timing->shares[part];
  return sum > 0;
}

const char *timing_part_name(TimingPart part) {
  static const char *const names[TIMING_PART_COUNT] = {
      [TIMING_TRANSFER] = "transfer", [TIMING_BOTH] = "both", [TIMING_KERNEL] = "kernel", [TIMING_HOST] = "host"};
  return names[part];
}

char *timing_dup_spread(const Timing *timing) {
  if (timing->count < 2)
    return g_strdup("timed once");
  return g_strdup_printf("%s to %s", duration_text(timing->low).text, duration_text(timing->high).text);
}

Speedup speedup_of_change(const TimeChange *change) {
  double ratio = 1 / MAX(1 + change->share, SHORTEST_SECONDS);
  if (change->spread == SPREAD_UNKNOWN)
    return (Speedup){.kind = SPEEDUP_UNSURE, .ratio = ratio, .least = ratio, .most = ratio};
  Speedup speedup = {.kind = SPEEDUP_NOISE,
                     .ratio = ratio,
                     .least = MIN(1 / (1 + change->most), ratio / MIN_NOISE),
                     .most = MAX(1 / MAX(1 + change->least, SHORTEST_SECONDS), ratio * MIN_NOISE)};
  if (speedup.least > 1)
    speedup.kind = SPEEDUP_FASTER;
  else if (speedup.most < 1)
    speedup.kind = SPEEDUP_SLOWER;
  return speedup;
}

Speedup speedup_between(const Timing *before, const Timing *after) {
  TimeChange change = change_between(before, after);
  return speedup_of_change(&change);
}

Speedup speedup_reverse(const Speedup *speedup) {
  Speedup reverse = {
      .kind = speedup->kind, .ratio = 1 / speedup->ratio, .least = 1 / speedup->most, .most = 1 / speedup->least};
  if (speedup->kind == SPEEDUP_FASTER || speedup->kind == SPEEDUP_SLOWER)
    reverse.kind = speedup->kind == SPEEDUP_FASTER ? SPEEDUP_SLOWER : SPEEDUP_FASTER;
  return reverse;
}

gboolean speedup_is_slight(const Speedup *speedup) {
  return MAX(speedup->ratio, 1 / speedup->ratio) < MIN_NOISE;
}

/* A few passes that differ widely leave a bound that says nothing. */
static ShortText bound_text(double ratio) {
  return ratio < 1000 ? ratio_text(ratio) : (ShortText){"over 1,000"};
}

char *speedup_dup_range(const Speedup *speedup) {
  return g_strdup_printf("%s to %s", bound_text(speedup->least).text, bound_text(speedup->most).text);
}

char *speedup_dup_text(const Speedup *speedup) {
  gboolean is_gain = speedup->ratio >= 1;
  Speedup shown = is_gain ? *speedup : speedup_reverse(speedup);
  g_autofree char *range = speedup_dup_range(&shown);
  GString *text = g_string_new(NULL);
  g_string_printf(text, is_gain ? "is %s times as fast" : "takes %s times as long", ratio_text(shown.ratio).text);
  if (speedup->kind == SPEEDUP_UNSURE)
    g_string_append(text, ", but each was timed once, so that may be noise");
  else
    g_string_append_printf(text, " (%s)", range);
  if (speedup->kind == SPEEDUP_NOISE)
    g_string_append(text, ", which is within the noise");
  return g_string_free(text, FALSE);
}

const char *speedup_get_style(const Speedup *speedup) {
  if (speedup->kind == SPEEDUP_FASTER)
    return "success";
  return speedup->kind == SPEEDUP_SLOWER ? "error" : "dim-label";
}
