/* A weight is a squared norm. The gate holds the bits of the probe's. */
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
  return cosine_key(total_of(sum), record, as_float((int)gate.weight));
}

/* Rejects only what is surely below the limit, so that NaN passes and is reported. */
INLINE bool may_pass(Sum sum, Weight record, Gate gate) {
  int bits = clamp(gate.limit, (long)-as_int(2.0f), (long)as_int(2.0f));
  float least = bits < 0 ? as_float(-bits) : -as_float(bits);
  float norms = sqrt(record) * sqrt(as_float((int)gate.weight));
  return !((float)total_of(sum) < (least - 1e-5f) * norms) || !isfinite(norms);
}
