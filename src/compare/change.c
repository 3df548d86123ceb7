#include "compare/change.h"

#include <math.h>

/* This share of the passes is set aside at each end, so that a cold first pass or a stall does not decide. */
#define TRIMMED_SHARE 0.2
#define MOST_STRETCHES 10
#define SHORTEST_SECONDS 1e-9

/* How many standard errors a 95% confidence interval reaches to each side, by Student's t distribution. */
static double reach_of(double degrees_of_freedom) {
  static const double exact[] = {12.71, 4.30, 3.18, 2.78, 2.57};
  double whole = MAX(round(degrees_of_freedom), 1);
  if (whole <= G_N_ELEMENTS(exact))
    return exact[(gsize)whole - 1];
  /* The start of its series in 1/n, which is within 0.01 from here on. */
  return 1.96 + 2.37 / whole + 3.2 / (whole * whole);
}

static double mean_of(const double *values, guint count) {
  double sum = 0;
  for (guint i = 0; i < count; i++)
    sum += values[i];
  return sum / count;
}

static double squared_deviations(const double *values, guint count) {
  double mean = mean_of(values, count), sum = 0;
  for (guint i = 0; i < count; i++)
    sum += (values[i] - mean) * (values[i] - mean);
  return sum;
}

static int compare_doubles(gconstpointer first, gconstpointer second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

/* The trimmed mean of the passes' logarithms, in which a difference is a ratio of times. */
typedef struct {
  double mean;
  double variance; /* of that mean */
  guint kept;
} TrimmedMean;

/* As in Yuen's test, the passes that are set aside count towards the variance with the nearest value that is kept. */
static TrimmedMean trim(const GArray *passes) {
  guint count = passes->len, trimmed = (guint)(TRIMMED_SHARE * count), kept = count - 2 * trimmed;
  g_autoptr(GArray) sorted = g_array_copy((GArray *)passes);
  g_array_sort(sorted, compare_doubles);
  double *values = &g_array_index(sorted, double, 0);
  double lowest = values[trimmed], highest = values[count - 1 - trimmed];
  for (guint i = 0; i < count; i++)
    values[i] = log(MAX(CLAMP(values[i], lowest, highest), SHORTEST_SECONDS));
  return (TrimmedMean){.mean = mean_of(values + trimmed, kept),
                       .variance = kept > 1 ? squared_deviations(values, count) / kept / (kept - 1) : 0,
                       .kept = kept};
}

static double margin_between(TrimmedMean first, TrimmedMean second) {
  TrimmedMean fewer = first.kept <= second.kept ? first : second, more = first.kept <= second.kept ? second : first;
  if (first.variance + second.variance == 0)
    return 0;
  /* A single pass is taken to vary as much as one of the other run's. */
  if (fewer.kept == 1)
    return reach_of(more.kept - 1) * sqrt(more.variance * (1 + more.kept));
  /* Welch's degrees of freedom. */
  double variance = first.variance + second.variance;
  double weight =
      pow(first.variance / variance, 2) / (first.kept - 1) + pow(second.variance / variance, 2) / (second.kept - 1);
  return reach_of(1 / weight) * sqrt(variance);
}

TimeChange time_change_of_passes(const GArray *before, const GArray *after) {
  TrimmedMean first = trim(before), second = trim(after);
  double difference = second.mean - first.mean, margin = margin_between(first, second);
  return (TimeChange){.before_seconds = exp(first.mean),
                      .after_seconds = exp(second.mean),
                      .share = expm1(difference),
                      .least = expm1(difference - margin),
                      .most = expm1(difference + margin),
                      .spread = before->len > 1 || after->len > 1 ? SPREAD_OF_PASSES : SPREAD_UNKNOWN};
}

/* The seconds of one of `count` equal stretches of the turns. A turn that two stretches share is split between them. */
static double seconds_of_stretch(const GArray *turns, guint stretch, guint count) {
  double begin = (double)turns->len * stretch / count, end = (double)turns->len * (stretch + 1) / count, seconds = 0;
  for (guint i = (guint)begin; i < end && i < turns->len; i++)
    seconds += g_array_index(turns, double, i) * (MIN(end, i + 1) - MAX(begin, i));
  return seconds;
}

/* Neighbouring turns share their noise, so they are pooled into a few stretches. Each is set against the same stretch
 * of the other run, so that what both runs have, such as a slow first turn, does not count as noise. */
TimeChange time_change_of_turns(const GArray *before, const GArray *after) {
  guint count = MIN(MOST_STRETCHES, MIN(before->len, after->len));
  TimeChange change = {.spread = SPREAD_OF_TURNS};
  double differences[MOST_STRETCHES] = {0};
  for (guint i = 0; i < count; i++) {
    double first = seconds_of_stretch(before, i, count), second = seconds_of_stretch(after, i, count);
    change.before_seconds += first;
    change.after_seconds += second;
    differences[i] = second - first;
  }
  double error = sqrt(squared_deviations(differences, count) * count / (count - 1));
  double base = MAX(change.before_seconds, SHORTEST_SECONDS), margin = reach_of(count - 1) * error / base;
  change.share = change.after_seconds / base - 1;
  change.least = MAX(change.share - margin, -1);
  change.most = change.share + margin;
  return change;
}
