/* A weight is a squared norm. */
#define WEIGHS_RECORDS 1

INLINE Sum accumulate(Sum sum, Slab record, Slab probe) {
  return sum + record * probe;
}

/* One root of the product gives exactly 1 for a vector and itself. Powers of two keep that product in range. */
static __attribute__((noinline)) long cosine_key(float product, float record, float probe) {
  if (!isfinite(record) || !isfinite(product))
    return KEY_UNSCORED;
  if (record == 0 || probe == 0)
    return 0;
  int record_exponent = ilogb(record), middle = (record_exponent + ilogb(probe)) >> 1;
  float norms = sqrt(ldexp(record, -record_exponent) * ldexp(probe, record_exponent - 2 * middle));
  return float_key(-clamp(ldexp(product, -middle) / norms, -1.0f, 1.0f));
}

INLINE long key_of(Sum sum, Weight record, Gate gate) {
  return cosine_key(total_of(sum), record, probe_norm(gate));
}

/* A little below the lowest score that passes. */
#define least_cosine(gate) (clamp(-limit_as_float(gate), -2.0f, 2.0f) - 1e-5f)

/* Rejects only what is surely below the limit, so that NaN passes and is reported. */
INLINE bool may_pass(Sum sum, Weight record, Gate gate) {
  float norms = sqrt(record) * sqrt(probe_norm(gate));
  return !((float)total_of(sum) < least_cosine(gate) * norms) || !isnormal(norms);
}

/* For variants that estimate the inner product. */

#define handicap_of(record, doubt) 0.0f

INLINE float2 rough_sieve_of(Gate gate, Doubt doubt) {
  return (float2)(0, (doubt.error + 2 * doubt.rounding - least_cosine(gate)) * sqrt(probe_norm(gate)));
}
