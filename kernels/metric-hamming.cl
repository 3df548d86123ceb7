/* README.md says what a metric must define. */

/* A key is the distance. A limit runs from -1 to the number of bits. */
#define COMBINE(record, probe) ((record) ^ (probe))
#define WEIGHS_RECORDS 0

INLINE long key_of(Sum differing, Weight record, ProbeLimit probe_limit) {
  return differing;
}

INLINE bool may_pass(Sum differing, Weight record, ProbeLimit probe_limit) {
  return (int)differing <= (int)probe_limit.limit;
}

/* For variants that count the bits in common. A pair may pass only if the rank of its count reaches the sieve's x. */

INLINE long key_of_count(int common, int record, ProbeLimit probe_limit) {
  return record + (int)probe_limit.weight - 2 * common;
}

INLINE int count_start(int record) {
  return -(record >> 1);
}

INLINE int2 sieve_of(ProbeLimit probe_limit) {
  return (int2)(((int)probe_limit.weight - (int)probe_limit.limit + 1) >> 1, 0);
}

/* For variants that take eight probes at a time. A lane is negative where its pair may pass. */

typedef long8 Sieve8;

INLINE Sieve8 sieve8_of(long8 limits, long8 weights) {
  return limits + 1;
}

INLINE long8 excess8(long8 differing, Weight record, Sieve8 sieve) {
  return differing - sieve;
}
