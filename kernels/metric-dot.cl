#define WEIGHS_RECORDS ESTIMATED
#define DIRECTION (-1)
#define ZERO_SCORES_ZERO

#define term_of(record, probe) ((record) * (probe))

INLINE long key_of(Sum sum, Weight record, Gate gate) {
  return total_key(-total_of(sum));
}

INLINE bool may_pass(Sum sum, Weight record, Gate gate) {
#if INTEGER_SUMS || DOUBLE_SUMS
  return key_of(sum, record, gate) <= gate.limit;
#else
  /* A tiny sum counts as the best that it may turn out to be. */
  float total = total_of(sum), best = fabs(total) < LEAST_SAFE_SUM ? 2 * LEAST_SAFE_SUM : total;
  return (float_key(-best) <= gate.limit) | !isfinite(total);
#endif
}

/* For float64 scores that are estimated. */
INLINE bool estimate_may_pass(float total, float record, Gate gate) {
  return total + ROUNDING * sqrt(record) * sqrt((float)probe_norm(gate)) >= -limit_as_float(gate);
}

/* For variants that have the exact inner product of bytes. A pair may pass only if its rank reaches the sieve's x. */

INLINE long key_of_count(int product, int record, Gate gate) {
  return -product;
}

#define count_start(record) 0
#define sieve_of(gate) (int2)(-limit_as_int(gate), 0)

/* For variants that estimate it. */

#define handicap_of(record, doubt) 0.0f

INLINE float2 rough_sieve_of(Gate gate, Doubt doubt) {
  return (float2)(-limit_as_total(gate), doubt.error * sqrt((float)probe_norm(gate)));
}
