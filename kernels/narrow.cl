/* Copies vectors into float16, for a filter that estimates their inner products. Each is scaled to one length, so that
 * float16 has the range for it, and its squared norm is kept beside it. Where the metric allows, the vectors are first
 * moved to stand around the origin, since the filter's error grows with their lengths.
 *
 * The buffer `narrowed` starts with the centre. A row has NARROW_BYTES, and ends in zeros. */

#define NARROW_LENGTH 0x1p10f
#define ITEMS_A_VECTOR 8

/* The exact scorer and the norms here sum in lanes, so that a term passes through fewer than DIMENSION / 8 + 32
 * roundings of 2^-24. This allows for both sums, and for the centring and the margin's own arithmetic. */
#define LANE_ROUNDING ((DIMENSION / 4 + 128) * 0x1p-24f)

/* By Cauchy and Schwarz, the magnitudes of an inner product's terms come to at most |a| |b|. Rounding both factors to
 * 11 bits errs by (2 + 2^-11) 2^-11 of that, and the filter's sum by less than half of ROUNDING. The rest covers the
 * exact scorer, the scaling, and elements too small for float16. */
#define DOUBT ((Doubt){0x1.01p-10f + ROUNDING / 2 + 2 * LANE_ROUNDING, LANE_ROUNDING})

typedef JOIN(float, LANES) Floats;
#if INTEGER_SUMS
typedef float16 Reals;
#define reals_of(slab) convert_float16(as_int16(slab))
#else
typedef Slab Reals;
#define reals_of(slab) (slab)
#endif

INLINE Reals median_of(Reals a, Reals b, Reals c) {
  return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

INLINE Reals median_of_three(const Scan *scan, uint slab, uint first) {
  Reals values[3];
  UNROLL for (uint i = 0; i < 3; i++) {
    values[i] = reals_of(load_slab(record_at(scan, (ulong)scan->record_count * (first + 9 * i) / 27), slab));
  }
  return median_of(values[0], values[1], values[2]);
}

/* Any centre gives the right results. Medians of 27 records give a good one, whatever a few of them hold. */
kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void find_centre(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  for (uint s = get_local_id(0); s < SLABS; s += SELECT_SIZE) {
    Reals centre = 0;
#ifdef IGNORES_OFFSETS
    Reals medians[3];
    _Pragma("unroll 1") for (uint i = 0; i < 3; i++) {
      medians[i] = median_of(median_of_three(&scan, s, i), median_of_three(&scan, s, 3 + i),
                             median_of_three(&scan, s, 6 + i));
    }
    centre = median_of(medians[0], medians[1], medians[2]);
    centre = isfinite(centre) ? centre : (Reals)0;
#endif
    ((global Reals *)narrowed)[s] = centre;
  }
}

INLINE Floats load_centred(global const uchar *vector, bool is_probe, global const uchar *centre, uint slab) {
  Slab values = is_probe ? ((global const Slab *)vector)[slab] : load_slab(vector, slab);
  return JOIN(convert_float, LANES)(reals_of(values) - ((global const Reals *)centre)[slab]);
}

/* The eights pass through private memory so that each is one store. */
INLINE void store_narrow(Floats values, global uchar *row, uint slab) {
  uint4 eights[LANES / 8];
  JOIN(JOIN(vstorea_half, LANES), _rte)(values, 0, (half *)eights);
  UNROLL for (uint i = 0; i < LANES / 8; i++) ((global uint4 *)row)[slab * (LANES / 8) + i] = eights[i];
}

/* ITEMS_A_VECTOR neighbouring work-items share a vector. One that is not moderate becomes zeros. */
INLINE void narrow_vectors(global const uchar *vectors, uint count, bool are_probes, global const uchar *centre,
                           global uchar *rows, global float *norms, local float *shares) {
  uint index = get_global_id(0) / ITEMS_A_VECTOR, part = get_local_id(0) % ITEMS_A_VECTOR;
  global const uchar *vector = vectors + (ulong)min(index, count - 1) * (are_probes ? PROBE_BYTES : RECORD_BYTES);
  Floats squares = 0;
  for (uint s = part; s < SLABS; s += ITEMS_A_VECTOR) {
    Floats values = load_centred(vector, are_probes, centre, s);
    squares += values * values;
  }
  float lanes[LANES], share = 0, norm = 0;
  JOIN(vstore, LANES)(squares, 0, lanes);
  UNROLL for (uint i = 0; i < LANES; i++) share += lanes[i];
  shares[get_local_id(0)] = share;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (uint i = 0; i < ITEMS_A_VECTOR; i++) norm += shares[get_local_id(0) - part + i];

  float scale = NARROW_LENGTH / sqrt(norm);
  for (uint s = part; s < NARROW_BYTES / 2 / LANES && index < count; s += ITEMS_A_VECTOR) {
    Floats values = 0;
    if (s < SLABS && is_moderate(norm))
      values = scale * load_centred(vector, are_probes, centre, s);
    store_narrow(values, rows + (ulong)index * NARROW_BYTES, s);
  }
  if (part == 0 && index < count)
    norms[index] = norm;
}

kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void narrow_records(SCAN_PARAMETERS) {
  local float shares[SELECT_SIZE];
  narrow_vectors(chunk + chunk_offset, record_count, false, narrowed, narrowed + rows_offset,
                 (global float *)(narrowed + norms_offset), shares);
}

kernel __attribute__((reqd_work_group_size(SELECT_SIZE, 1, 1))) void narrow_probes(SCAN_PARAMETERS) {
  local float shares[SELECT_SIZE];
  narrow_vectors(inputs + probes_offset, probe_count, true, narrowed, scratch + probe_rows_offset,
                 (global float *)(scratch + probe_terms_offset), shares);
}

/* What a filter needs to know of a record, and of a probe. */

typedef struct {
  float length, handicap;
  uint forced; /* all ones where the record is not moderate, and so survives unseen */
} RecordTerms;

INLINE RecordTerms record_terms_of(float norm) {
  return (RecordTerms){sqrt(norm), handicap_of(norm, DOUBT), is_moderate(norm) ? 0 : UINT_MAX};
}

/* The metric's sieve is in x and y. With z, a product of narrow copies becomes one with the probe at its true
 * length. */
typedef float4 Sieve;

INLINE Sieve sieve_for(const Scan *scan, global const float *probe_norms, uint probe) {
  if (probe >= scan->probe_count || scan->probe_limits[probe].limit == LONG_MIN)
    return (Sieve)(INFINITY, 0, 0, 0);
  float norm = probe_norms[scan->first_probe + probe];
  if (!is_moderate(norm))
    return (Sieve)(-INFINITY, 0, 0, 0);
#if DOUBLE_SUMS
  ProbeLimit probe_limit = {scan->probe_limits[probe].limit, as_long((double)norm)};
#else
  ProbeLimit probe_limit = {scan->probe_limits[probe].limit, as_uint(norm)};
#endif
  return (Sieve)(rough_sieve_of(probe_limit, DOUBT), sqrt(norm) / (NARROW_LENGTH * NARROW_LENGTH), 0);
}

/* Its sign is set where the pair cannot pass. */
INLINE uint margin_of(float product, RecordTerms record, Sieve sieve) {
  return as_uint(fma(fma(product, sieve.z, sieve.y), record.length, -record.handicap) - sieve.x);
}
