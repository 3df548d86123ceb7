/* README.md says what a metric must define. */

/* A key is minus the score, in fixed point. A limit runs from just below minus one to zero. */
#define COMBINE(record, probe) ((record) & (probe))
#define WEIGHS_RECORDS 1

/* So many binary places tell apart any two fractions of up to 2^20 bits. */
#define PLACES 42

INLINE long key_of(Sum common, Weight record, ProbeLimit probe_limit) {
  uint either = record + (uint)probe_limit.weight - common;
  return common ? -(long)(((ulong)common << PLACES) / either) : 0;
}

INLINE bool may_pass(Sum common, Weight record, ProbeLimit probe_limit) {
  return (long)common << PLACES >= -probe_limit.limit * max(record + (uint)probe_limit.weight - common, 1U);
}

/* For variants that count the bits in common. With r = t / (1 + t), a score of t needs common >= r (record + probe). */

#define RATIO_PLACES 14

INLINE long key_of_count(int common, int record, ProbeLimit probe_limit) {
  return may_pass(common, record, probe_limit) ? key_of(common, record, probe_limit) : LONG_MAX;
}

INLINE int count_start(int record) {
  return 0;
}

INLINE int2 sieve_of(ProbeLimit probe_limit) {
  long least = -probe_limit.limit;
  int ratio = (least << RATIO_PLACES) / ((1L << PLACES) + least);
  return (int2)(ratio * (int)probe_limit.weight, ratio);
}

#define rank_of(count, record, sieve) (((count) << RATIO_PLACES) - (sieve).y * (record))

/* For variants that take eight probes at a time. A lane is negative where its pair may pass. */

typedef struct {
  long8 least, weights;
} Sieve8;

INLINE Sieve8 sieve8_of(long8 limits, long8 weights) {
  return (Sieve8){-limits, weights};
}

INLINE long8 excess8(long8 common, Weight record, Sieve8 sieve) {
  return sieve.least * max(sieve.weights + record - common, 1L) - (common << PLACES) - 1;
}
