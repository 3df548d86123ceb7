#define WEIGHS_RECORDS 0

INLINE Sum accumulate(Sum sum, Slab record, Slab probe) {
  return sum + record * probe;
}

INLINE long key_of(Sum sum, Weight record, Gate gate) {
  return total_key(-total_of(sum));
}

INLINE bool may_pass(Sum sum, Weight record, Gate gate) {
  return key_of(sum, record, gate) <= gate.limit;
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
  return (float2)(-limit_as_total(gate), doubt.error * sqrt(probe_norm(gate)));
}
