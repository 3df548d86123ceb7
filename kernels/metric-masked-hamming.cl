/* README.md says what a metric must define. */

/* A key is the score in fixed point. A limit runs from -1 to the key of 1. */
#define WEIGHS_RECORDS 0

/* So many binary places tell apart any two fractions of up to 2^20 bits. */
#define PLACES 42

INLINE long key_of(Sum counts, Weight record, ProbeLimit probe_limit) {
  return counts.y ? (long)(((ulong)counts.x << PLACES) / counts.y) : 1L << PLACES;
}

INLINE bool may_pass(Sum counts, Weight record, ProbeLimit probe_limit) {
  return (long)counts.x << PLACES < (probe_limit.limit + 1) * counts.y || probe_limit.limit == 1L << PLACES;
}

/* For tensor cores, which count the allowed bits that agree and those that differ. Up to 2^15 of them fit. */

#define RATIO_PLACES 14

/* In x, a share above every score that passes. In y, the least margin: only a limit of 1 lets empty masks pass. */
INLINE int2 sieve_of(ProbeLimit probe_limit) {
  int share = (probe_limit.limit + (1L << (PLACES - RATIO_PLACES))) >> (PLACES - RATIO_PLACES);
  return (int2)(share, probe_limit.limit < 1L << PLACES);
}

/* Negative where the pair cannot pass. */
INLINE int margin_of_counts(int agreeing, int differing, int2 sieve) {
  return sieve.x * (agreeing + differing) - (differing << RATIO_PLACES) - sieve.y;
}
