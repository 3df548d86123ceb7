/* README.md says what a metric must define. */

#define WEIGHS_RECORDS ESTIMATED
#define DIRECTION (-1)
#define ZERO_SCORES_ZERO

#define term_of(record, probe) product_of(record, probe)

INLINE long key_of(Sum sum, Weight record, ProbeLimit probe_limit) {
  return total_key(-total_of(sum));
}

INLINE bool may_pass(Sum sum, Weight record, ProbeLimit probe_limit) {
#if INTEGER_SUMS || DOUBLE_SUMS
  return key_of(sum, record, probe_limit) <= probe_limit.limit;
#else
  /* A tiny sum counts as the best that it may turn out to be. */
  float total = total_of(sum), best = fabs(total) < MIN_SAFE_SUM ? 2 * MIN_SAFE_SUM : total;
  return (float_key(-best) <= probe_limit.limit) | !isfinite(total);
#endif
}

/* For float64 scores that are estimated. */
INLINE bool estimate_may_pass(float total, float record, ProbeLimit probe_limit) {
  return total + ROUNDING * sqrt(record) * sqrt((float)probe_norm(probe_limit)) >= -limit_as_float(probe_limit);
}

/* For variants that have the exact inner product of bytes. A pair may pass only if its rank reaches the sieve's x. */

INLINE long key_of_count(int product, int record, ProbeLimit probe_limit) {
  return -product;
}

#define count_start(record) 0
#define sieve_of(probe_limit) (int2)(-limit_as_int(probe_limit), 0)

/* For variants that estimate it. */

#define handicap_of(record, doubt) 0.0f

INLINE float2 rough_sieve_of(ProbeLimit probe_limit, Doubt doubt) {
  return (float2)(-limit_as_total(probe_limit), doubt.error * sqrt((float)probe_norm(probe_limit)));
}
