/* The keys of vectors' scores, as src/engine/score/metric.c reads them.
 *
 * A float64 score's key is its bits, negated where it is negative. A float32 score's key is that of the same number as
 * a double, less the 29 places that a float lacks. So it has room for the scores that overflow or underflow a float. */

#define SPARE_PLACES 29
/* The difference between the two types' exponent biases, in a float's place for exponents. */
#define BIAS_GAP (896L << 23)
/* A float32 sum this large has lost nothing that matters to underflow. */
#define MIN_SAFE_SUM 0x1p-100f

#if HAS_DOUBLES
INLINE long double_key(double score) {
  long bits = as_long(score) & LONG_MAX;
#if !FLOAT64_SCORES
  bits = (bits + (1L << (SPARE_PLACES - 1)) - 1 + (bits >> SPARE_PLACES & 1)) >> SPARE_PLACES;
#endif
  return score < 0 ? -bits : bits;
}
#endif

/* For a float that is finite, and not subnormal or zero. */
INLINE long float_key(float score) {
  long magnitude = (as_int(score) & INT_MAX) + BIAS_GAP;
  return score < 0 ? -magnitude : magnitude;
}

/* The limit, or a little more. Below the least normal float, it is only near. */
INLINE float limit_as_float(ProbeLimit probe_limit) {
  long limit = FLOAT64_SCORES ? (probe_limit.limit >> SPARE_PLACES) + 1 : probe_limit.limit;
  long most = as_int(INFINITY) + BIAS_GAP;
  float magnitude = as_float((int)max((long)abs(clamp(limit, -most, most)) - BIAS_GAP, 0L));
  return limit < 0 ? -magnitude : magnitude;
}

INLINE int limit_as_int(ProbeLimit probe_limit) {
  return clamp(probe_limit.limit, -(1L << 30), 1L << 30);
}

/* For metrics whose score is a sum. */
#if INTEGER_SUMS
#define limit_as_total(probe_limit) convert_float_rtp((probe_limit).limit)
#define total_key(total) (total)
#elif DOUBLE_SUMS
#define limit_as_total(probe_limit) limit_as_float(probe_limit)

INLINE long total_key(double total) {
  return isfinite(total) ? double_key(total) : KEY_DOUBTFUL;
}
#else
#define limit_as_total(probe_limit) limit_as_float(probe_limit)

INLINE long total_key(float total) {
  return !isfinite(total) ? KEY_DOUBTFUL : fabs(total) < MIN_SAFE_SUM ? KEY_TINY : float_key(total);
}
#endif
