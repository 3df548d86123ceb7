/* README.md says what a metric must define. */

#define WEIGHS_RECORDS ESTIMATED
#define DIRECTION 1
#define IGNORES_OFFSETS

/* From differences, so that a large common offset cancels before it is squared. */
#define term_of(record, probe) product_of((record) - (probe), (record) - (probe))

INLINE long key_of(Sum sum, Weight record, ProbeLimit probe_limit) {
  return total_key(total_of_squares(sum));
}

INLINE bool may_pass(Sum sum, Weight record, ProbeLimit probe_limit) {
#if INTEGER_SUMS || DOUBLE_SUMS
  return key_of(sum, record, probe_limit) <= probe_limit.limit;
#else
  /* The sum is never negative, so its bits are in order. Any tiny sum may turn out to be zero. */
  uint bits = as_uint(total_of_squares(sum));
  long most_bits = probe_limit.limit < 0 ? -1 : max(probe_limit.limit - BIAS_GAP, (long)as_int(MIN_SAFE_SUM));
  return (bits <= most_bits) | (bits >= as_uint(INFINITY));
#endif
}

/* For float64 scores that are estimated. Cutting a vector down to floats moves it by less than 2^-23 of its length. */
INLINE bool estimate_may_pass(float total, float record, ProbeLimit probe_limit) {
  float moved = 0x1p-22f * (sqrt(record) + sqrt((float)probe_norm(probe_limit)));
  return (1 - ROUNDING) * sqrt(total) - moved <= sqrt(fmax(limit_as_float(probe_limit), 0.0f));
}

/* For variants that have the exact inner product of bytes. A pair may pass only if its rank reaches the sieve's x. */

INLINE long key_of_count(int product, int record, ProbeLimit probe_limit) {
  return record + probe_whole_norm(probe_limit) - 2 * product;
}

INLINE int count_start(int record) {
  return -(record >> 1);
}

INLINE int2 sieve_of(ProbeLimit probe_limit) {
  return (int2)((probe_whole_norm(probe_limit) - limit_as_int(probe_limit) + 1) >> 1, 0);
}

/* For variants that estimate it: the distance is |a|^2 + |b|^2 - 2 p. */

INLINE float handicap_of(float record, Doubt doubt) {
  return (1 - doubt.rounding) * record / 2;
}

INLINE float2 rough_sieve_of(ProbeLimit probe_limit, Doubt doubt) {
  return (float2)(handicap_of(probe_norm(probe_limit), doubt) - limit_as_total(probe_limit) / 2,
                  doubt.error * sqrt((float)probe_norm(probe_limit)));
}
