/* Vectors, LANES elements to a slab, each summed in its own lane. The order of every operation is fixed, so a score
 * does not depend on the variant. Probes come widened and padded to whole slabs, each followed by a narrow copy for
 * tensor cores.
 *
 * INTEGER_SUMS is set where neither side holds floats, and FLOAT64_SCORES where either holds float64. On a device that
 * lacks doubles, the latter are only ESTIMATED, in float32, and the host scores the pairs that may pass. */

#pragma OPENCL FP_CONTRACT OFF
#if HAS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define DOUBLE_SUMS (FLOAT64_SCORES && HAS_DOUBLES)
#define ESTIMATED (FLOAT64_SCORES && !HAS_DOUBLES)
#define SLABS ((DIMENSION + LANES - 1) / LANES)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if INTEGER_SUMS
/* Unsigned, so that negative values wrap by rule. No lane's true sum needs more than 32 bits. */
typedef uint16 Slab;
typedef uint4 Quad;
typedef uint Lane;
typedef float Real;
#define widen(elements) as_uint16(convert_int16(elements))
#define widen_quad(elements) as_uint4(convert_int4(elements))
#elif DOUBLE_SUMS
typedef double8 Slab;
typedef double4 Quad;
typedef double Lane;
typedef double Real;
#define widen(elements) convert_double8(elements)
#define widen_quad(elements) convert_double4(elements)
#else
typedef JOIN(float, LANES) Slab;
typedef float4 Quad;
typedef float Lane;
typedef float Real;
#define widen(elements) JOIN(convert_float, LANES)(elements)
#define widen_quad(elements) convert_float4(elements)
#endif

typedef Slab Sum;
typedef Real Weight;

/* NVIDIA's compiler loads halves one by one, unless they are first copied as words. */
INLINE float8 load_eight_halves(global const uchar *record, uint eighth) {
  uint4 words = ((global const uint4 *)record)[eighth];
  return vloada_half8(0, (const half *)&words);
}

#if HALF_ELEMENTS && DIMENSION % LANES == 0 && LANES == 16
#define load_elements(record, slab)                                                                                    \
  (float16)(load_eight_halves(record, 2 * (slab)), load_eight_halves(record, 2 * (slab) + 1))
#elif HALF_ELEMENTS
#define load_elements(record, slab) JOIN(vload_half, LANES)(slab, (global const half *)(record))
#define load_element(record, index) vload_half(index, (global const half *)(record))
#elif ESTIMATED && RECORD_BYTES == 8 * DIMENSION
/* The bits of a double, cut down to a float. What is finite stays finite, and what is not zero stays so. */
INLINE float8 cut_to_floats(ulong8 doubles) {
  long8 magnitudes = as_long8(doubles) & LONG_MAX;
  int8 bits = convert_int8(clamp((magnitudes >> 29) - (896L << 23), (long)as_int(FLT_MIN), (long)as_int(FLT_MAX)));
  bits += convert_int8(magnitudes >= 0x7ffL << 52) & 1;
  bits &= convert_int8(magnitudes != 0);
  return as_float8(bits | (convert_int8(as_long8(doubles) < 0) & INT_MIN));
}
#define load_elements(record, slab) cut_to_floats(vload8(slab, (global const ulong *)(record)))
#define load_element(record, index) cut_to_floats(((global const ulong *)(record))[index]).s0
#elif DIMENSION % LANES == 0
#define load_elements(record, slab) ((global const JOIN(ELEMENT, LANES) *)(record))[slab]
#else
#define load_elements(record, slab) JOIN(vload, LANES)(slab, (global const ELEMENT *)(record))
#define load_element(record, index) ((global const ELEMENT *)(record))[index]
#endif

INLINE Slab load_slab(global const uchar *record, uint slab) {
#if DIMENSION % LANES != 0
  if (slab == SLABS - 1) {
    Lane lanes[LANES];
    UNROLL for (uint i = 0; i < LANES; i++) {
      lanes[i] = i < DIMENSION % LANES ? load_element(record, LANES * (SLABS - 1) + i) : 0;
    }
    return JOIN(vload, LANES)(0, lanes);
  }
#endif
  return widen(load_elements(record, slab));
}

#if FILTERS
/* Four lanes of a slab. */
INLINE Quad load_quad(global const uchar *record, uint quad) {
#if DIMENSION % 4 != 0
  Lane lanes[4];
  UNROLL for (uint i = 0; i < 4; i++) lanes[i] = 4 * quad + i < DIMENSION ? load_element(record, 4 * quad + i) : 0;
  return vload4(0, lanes);
#else
  if (DIMENSION % LANES != 0 && quad >= DIMENSION / 4)
    return 0;
#if HALF_ELEMENTS
  uint2 words = ((global const uint2 *)record)[quad];
  return widen_quad(vloada_half4(0, (const half *)&words));
#else
  return widen_quad(((global const JOIN(ELEMENT, 4) *)record)[quad]);
#endif
#endif
}
#endif

/* The body of a function that adds up eight lanes. */
#define FOLD(type, lanes)                                                                                              \
  type##8 eight = (lanes);                                                                                             \
  type##4 four = eight.lo + eight.hi;                                                                                  \
  type##2 two = four.lo + four.hi;                                                                                     \
  return two.x + two.y

#if HAS_DOUBLES
INLINE double fold_doubles(double8 lanes) {
  FOLD(double, lanes);
}
#endif

#if INTEGER_SUMS
INLINE long fold(long16 lanes) {
  FOLD(long, lanes.lo + lanes.hi);
}
#define total_of(sum) fold(convert_long16(as_int16(sum)))
#define total_of_squares(sum) fold(convert_long16(sum))
#elif DOUBLE_SUMS
#define total_of(sum) fold_doubles(sum)
#define total_of_squares(sum) fold_doubles(sum)
#else
INLINE float total_of(Sum sum) {
#if LANES == 16
  FOLD(float, sum.lo + sum.hi);
#else
  FOLD(float, sum);
#endif
}
#define total_of_squares(sum) total_of(sum)
#endif

/* Bytes and their differences fit in 24 bits, which some GPUs multiply four times as fast as 32. */
#ifdef SHORT_MULTIPLIES
#define product_of(a, b) as_uint16(mul24(as_int16(a), as_int16(b)))
#else
#define product_of(a, b) ((a) * (b))
#endif

/* The metric file that follows defines term_of, for slabs of any type. */
#define accumulate(sum, record, probe) ((sum) + term_of(record, probe))
#define add_weight(sum, record) ((sum) + product_of(record, record))
#define weight_from(sum) ((Real)total_of_squares(sum))

/* A limit's weight is the probe's squared norm, as a Real. For integers, its upper half has that as an int too. */
#if DOUBLE_SUMS
#define probe_norm(probe_limit) as_double((probe_limit).weight)
#else
#define probe_norm(probe_limit) as_float((int)(probe_limit).weight)
#endif
#define probe_whole_norm(probe_limit) (int)((probe_limit).weight >> 32)

/* For variants that estimate the inner product p. Where p is wrong by at most `error` |a| |b|, and sums of squares by
 * the factor `rounding`, a pair can pass only if p + sieve.y |a| - handicap >= sieve.x. */
typedef struct {
  float error, rounding;
} Doubt;

/* A float32 sum of n terms is wrong by less than n 2^-22 of its terms' magnitudes, even where tensor cores truncate.
 * This allows for two such sums, and for elements that were cut down from float64. */
#define ROUNDING ((DIMENSION + 64) * 0x1p-21f)

/* Such bounds assume that nothing underflows or overflows, which holds for vectors whose squared norm is moderate. */
INLINE bool is_moderate(float norm) {
  return norm > 0x1p-70f && norm < 0x1p120f;
}
