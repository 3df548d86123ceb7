/* Vectors, sixteen elements to a slab, each summed in its own lane. The order of every operation is fixed, so a score
 * does not depend on the variant. Probes come widened and padded to whole slabs, each followed by a
 * narrow copy for tensor cores. */

#pragma OPENCL FP_CONTRACT OFF

#define SLABS ((DIMENSION + 15) / 16)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if INTEGER_SUMS
/* Unsigned, so that negative values wrap by rule. No lane's true sum needs more than 32 bits. */
typedef uint16 Slab;
typedef uint Lane;
#define widen(elements) as_uint16(convert_int16(elements))
#else
typedef float16 Slab;
typedef float Lane;
#define widen(elements) convert_float16(elements)
#endif

typedef Slab Sum;
typedef float Weight;

#if HALF_ELEMENTS
#define load_elements(record, slab) vload_half16(slab, (global const half *)(record))
#define load_element(record, index) vload_half(index, (global const half *)(record))
#elif DIMENSION % 16 == 0
#define load_elements(record, slab) ((global const JOIN(ELEMENT, 16) *)(record))[slab]
#else
#define load_elements(record, slab) vload16(slab, (global const ELEMENT *)(record))
#define load_element(record, index) ((global const ELEMENT *)(record))[index]
#endif

INLINE Slab load_slab(global const uchar *record, uint slab) {
#if DIMENSION % 16 != 0
  if (slab == SLABS - 1) {
    Lane lanes[16];
    UNROLL for (uint i = 0; i < 16; i++) lanes[i] = i < DIMENSION % 16 ? load_element(record, 16 * (SLABS - 1) + i) : 0;
    return vload16(0, lanes);
  }
#endif
  return widen(load_elements(record, slab));
}

#define FOLD(type, lanes)                                                                                              \
  type##8 eight = (lanes).lo + (lanes).hi;                                                                             \
  type##4 four = eight.lo + eight.hi;                                                                                  \
  type##2 two = four.lo + four.hi;                                                                                     \
  return two.x + two.y

/* Floats in the order of their values, with both zeros equal. */
INLINE long float_key(float score) {
  int bits = as_int(score);
  return !isfinite(score) ? KEY_UNSCORED : bits < 0 ? -(long)(bits & INT_MAX) : bits;
}

#if INTEGER_SUMS
INLINE long fold(long16 lanes) {
  FOLD(long, lanes);
}
#define total_of(sum) fold(convert_long16(as_int16(sum)))
#define total_of_squares(sum) fold(convert_long16(sum))
#define total_key(total) (total)
#else
INLINE float fold(float16 lanes) {
  FOLD(float, lanes);
}
#define total_of(sum) fold(sum)
#define total_of_squares(sum) fold(sum)
#define total_key(total) float_key(total)
#endif

/* A gate's weight is the probe's squared norm: as a float, and above that as an int where it fits one. */
#define probe_norm(gate) as_float((int)(gate).weight)
#define probe_whole_norm(gate) (int)((gate).weight >> 32)

INLINE float limit_as_float(Gate gate) {
  int bits = clamp(gate.limit, (long)-as_int(INFINITY), (long)as_int(INFINITY));
  return bits < 0 ? -as_float(-bits) : as_float(bits);
}

INLINE int limit_as_int(Gate gate) {
  return clamp(gate.limit, -(1L << 30), 1L << 30);
}

#if INTEGER_SUMS
#define limit_as_total(gate) convert_float_rtp((gate).limit)
#else
#define limit_as_total(gate) limit_as_float(gate)
#endif

/* For variants that estimate the inner product p. Where p is wrong by at most `error` |a| |b|, and sums of squares by
 * the factor `rounding`, a pair can pass only if p + sieve.y |a| - handicap >= sieve.x. */
typedef struct {
  float error, rounding;
} Doubt;

#define add_weight(sum, record) ((sum) + (record) * (record))
#define weight_from(sum) ((float)total_of_squares(sum))
