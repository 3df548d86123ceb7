/* Scores a pair again where its sums were too large or too small for their type. That is done in float64, exactly as
 * in src/engine/score/rescore.c, which takes over on a device that lacks doubles. */

#if !INTEGER_SUMS

/* Unrolled, these rare loops would claim registers, of which a GPU gives the whole kernel the most that any part needs.
 */
#define EACH_SLAB_IN_TURN _Pragma("unroll 1") for (uint s = 0; s < SLABS; s++)
#define probe_slab(probe, slab) ((global const Slab *)(probe))[slab]

#if DOUBLE_SUMS
#define magnitude_bits(slab) (as_long8(slab) & LONG_MAX)
#define from_bits(bits) as_double(bits)
typedef long8 Magnitudes;
typedef long Magnitude;
#else
#define magnitude_bits(slab) (JOIN(as_int, LANES)(slab) & INT_MAX)
#define from_bits(bits) as_float(bits)
typedef JOIN(int, LANES) Magnitudes;
typedef int Magnitude;
#endif

/* Magnitudes are compared as integers, among which NaN is the largest. */
INLINE Real largest_lane(Magnitudes magnitudes) {
  Magnitude lanes[LANES], largest = 0;
  JOIN(vstore, LANES)(magnitudes, 0, lanes);
  UNROLL for (uint i = 0; i < LANES; i++) largest = max(largest, lanes[i]);
  return from_bits(largest);
}

INLINE Real largest_of_record(global const uchar *record) {
  Magnitudes largest = 0;
  EACH_SLAB_IN_TURN
  largest = max(largest, magnitude_bits(load_slab(record, s)));
  return largest_lane(largest);
}

#if HAS_DOUBLES

#if LANES == 16
#define eight_of(slab, part) convert_double8((part) ? (slab).hi : (slab).lo)
#else
#define eight_of(slab, part) (slab)
#endif
#define EACH_EIGHT UNROLL for (uint part = 0; part < LANES / 8; part++)

#ifdef DIVIDES_BY_NORMS
/* The power of two that brings a vector's largest element near 1, or as near as a normal double can. */
INLINE double scale_for(double largest) {
  return as_double((2046 - clamp(as_long(largest) >> 52, 1L, 2045L)) << 52);
}

INLINE double score_in_doubles(global const uchar *record, global const uchar *probe, Real record_largest) {
  Magnitudes probe_largest = 0;
  EACH_SLAB_IN_TURN
  probe_largest = max(probe_largest, magnitude_bits(probe_slab(probe, s)));
  double record_scale = scale_for(record_largest), probe_scale = scale_for(largest_lane(probe_largest));
  double8 products = 0, record_squares = 0, probe_squares = 0;
  EACH_SLAB_IN_TURN {
    Slab record_slab = load_slab(record, s);
    EACH_EIGHT {
      double8 a = eight_of(record_slab, part) * record_scale, b = eight_of(probe_slab(probe, s), part) * probe_scale;
      products += a * b;
      record_squares += a * a;
      probe_squares += b * b;
    }
  }
  double norms = sqrt(fold_doubles(record_squares) * fold_doubles(probe_squares));
  return norms > 0 ? clamp(fold_doubles(products) / norms, -1.0, 1.0) : 0;
}
#else
/* A sum that overflows even a double counts as infinite. The host refuses to report such a score. */
INLINE double score_in_doubles(global const uchar *record, global const uchar *probe, Real record_largest) {
  double8 sum = 0;
  EACH_SLAB_IN_TURN {
    Slab record_slab = load_slab(record, s);
    EACH_EIGHT sum += term_of(eight_of(record_slab, part), eight_of(probe_slab(probe, s), part));
  }
  double total = fold_doubles(sum);
  return isfinite(total) ? total : INFINITY;
}
#endif

#endif

/* Takes the mark that the pair's key was, and gives its true key, or the mark again where the host must find that. */
static __attribute__((noinline)) long rescore(global const uchar *record, global const uchar *probe, long mark) {
  Real largest = largest_of_record(record);
  if (!isfinite(largest))
    return KEY_UNSCORED;
#ifdef ZERO_SCORES_ZERO
  if (largest == 0)
    return 0;
#endif
#if HAS_DOUBLES
  double score = score_in_doubles(record, probe, largest);
  /* A tiny sum whose true value is larger had large terms that cancelled, and zero is as near as float32 comes. The
   * metric's may_pass relies on this. */
  if (mark == KEY_TINY && fabs(score) > 2 * MIN_SAFE_SUM)
    return 0;
  return double_key(DIRECTION * score);
#else
  return mark;
#endif
}

/* These stand between rows.cl and the metric. */
#define RESCORES

INLINE bool pair_may_pass(Sum sum, Weight record, ProbeLimit probe_limit) {
#if ESTIMATED
  return !is_moderate(record) || !is_moderate(probe_norm(probe_limit)) || estimate_may_pass(total_of(sum), record, probe_limit);
#else
  return may_pass(sum, record, probe_limit);
#endif
}

INLINE long pair_key(Sum sum, Weight weight, ProbeLimit probe_limit, global const uchar *record, global const uchar *probe) {
  long key = ESTIMATED ? KEY_DOUBTFUL : key_of(sum, weight, probe_limit);
  if (key > KEY_TINY)
    return key;
  return pair_may_pass(sum, weight, probe_limit) ? rescore(record, probe, key) : LONG_MAX;
}

#endif
