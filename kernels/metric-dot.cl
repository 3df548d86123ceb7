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
