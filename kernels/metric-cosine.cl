/* README.md says what a metric must define. */

/* A weight is a squared norm. One root of the two weights' product gives exactly 1 for a vector and itself. */
#define WEIGHS_RECORDS 1
#define DIRECTION (-1)
#define ZERO_SCORES_ZERO
#define DIVIDES_BY_NORMS

#define term_of(record, probe) product_of(record, probe)

/* A little below the lowest score that passes. */
#define least_cosine(probe_limit) (clamp(-limit_as_float(probe_limit), -2.0f, 2.0f) - 1e-5f)

#if DOUBLE_SUMS
INLINE bool is_safe_norm(double norm) {
  return (norm > 0x1p-400) & (norm < 0x1p400);
}

INLINE long cosine_key(double product, double record, double probe) {
  return double_key(-clamp(product / sqrt(record * probe), -1.0, 1.0));
}
#else
INLINE bool is_safe_norm(float norm) {
  return (norm > MIN_SAFE_SUM) & (norm < 0x1p126f);
}

/* Powers of two keep the product of the weights in range. */
INLINE long cosine_key(float product, float record, float probe) {
  int record_exponent = ilogb(record), middle = (record_exponent + ilogb(probe)) >> 1;
  float norms = sqrt(ldexp(record, -record_exponent) * ldexp(probe, record_exponent - 2 * middle));
  float cosine = clamp(ldexp(product, -middle) / norms, -1.0f, 1.0f);
  return fabs(cosine) < FLT_MIN ? 0 : float_key(-cosine);
}
#endif

static __attribute__((noinline)) long key_of_totals(Real product, Real record, Real probe) {
  if (is_safe_norm(record) && is_safe_norm(probe))
    return cosine_key(product, record, probe);
  /* The norm of integers is unsafe only where it is zero. */
  return INTEGER_SUMS ? 0 : KEY_DOUBTFUL;
}

INLINE long key_of(Sum sum, Weight record, ProbeLimit probe_limit) {
  return key_of_totals(total_of(sum), record, probe_norm(probe_limit));
}

INLINE bool may_pass(Sum sum, Weight record, ProbeLimit probe_limit) {
  Real norms = sqrt(record) * sqrt(probe_norm(probe_limit));
  return ((Real)total_of(sum) >= least_cosine(probe_limit) * norms) | !is_safe_norm(record) | !is_safe_norm(probe_norm(probe_limit));
}

/* For float64 scores that are estimated. */
INLINE bool estimate_may_pass(float total, float record, ProbeLimit probe_limit) {
  return total >= (least_cosine(probe_limit) - 2 * ROUNDING) * sqrt(record) * sqrt((float)probe_norm(probe_limit));
}

/* For variants that estimate the inner product. */

#define handicap_of(record, doubt) 0.0f

INLINE float2 rough_sieve_of(ProbeLimit probe_limit, Doubt doubt) {
  return (float2)(0, (doubt.error + 2 * doubt.rounding - least_cosine(probe_limit)) * sqrt((float)probe_norm(probe_limit)));
}
