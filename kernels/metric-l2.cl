#define WEIGHS_RECORDS 0

/* From differences, so that a large common offset cancels before it is squared. */
INLINE Sum accumulate(Sum sum, Slab record, Slab probe) {
  Slab difference = record - probe;
  return sum + difference * difference;
}

INLINE long key_of(Sum sum, Weight record, Gate gate) {
  return total_key(total_of_squares(sum));
}

INLINE bool may_pass(Sum sum, Weight record, Gate gate) {
  return key_of(sum, record, gate) <= gate.limit;
}
