/* A filter for vectors on processors with AVX2 or AVX-512, which multiply 16-bit integers twice as fast as floats.
 * Each vector is scaled to the length LENGTH and rounded. The rounded vectors' inner product is exact, and estimates
 * the true one. The few pairs that an error bound cannot rule out go to the exact scorer.
 *
 * A lane holds a pair of neighbouring elements of one probe. A tile is COLUMNS vectors of such lanes against RUN
 * records, and its sums stay in registers. */

#ifdef __AVX2__

#ifdef __AVX512BW__
#define WIDTH 16
#define RUN 8
#define multiply_pairs __builtin_ia32_pmaddwd512
#define lanes_not_below(a, b) __builtin_ia32_cmpps512_mask(a, b, NOT_BELOW, -1, CURRENT_ROUNDING)
#else
#define WIDTH 8
#define RUN 4
#define multiply_pairs __builtin_ia32_pmaddwd256
#define lanes_not_below(a, b) __builtin_ia32_movmskps256(__builtin_ia32_cmpps256(a, b, NOT_BELOW))
#endif
/* These are operands of the comparing instructions. NaN is not below anything. */
#define NOT_BELOW 5
#define CURRENT_ROUNDING 4

#define COLUMNS 2
#define TILE_PROBES (COLUMNS * WIDTH)
#define PAIRS ((DIMENSION + 1) / 2)
#define EACH_COLUMN UNROLL for (uint c = 0; c < COLUMNS; c++)
#define EACH_OF_RUN UNROLL for (uint r = 0; r < RUN; r++)
#define IN_TURN _Pragma("clang loop unroll(disable) vectorize(disable)")

/* The probes that are rounded at once. They take up to 256 KiB of the stack, and stay in the second-level cache. */
#define LOT_TILES ((65536 / PAIRS < 512 ? 65536 / PAIRS : 512) / TILE_PROBES)
#define LOT_PROBES (LOT_TILES * TILE_PROBES)

/* Rounding moves each element by at most a half, and so a vector by at most e = sqrt(DIMENSION) / 2, which is at most
 * 32. So a rounded vector is shorter than 2^15: its elements fit 16 bits, and by Cauchy and Schwarz every partial sum
 * fits 32. The inner product moves by at most 2 e LENGTH + e^2. ROUNDING covers the exact scorer's sums, the norms, and
 * the one rounding each of centring and scaling. Vectors that are not moderate go to the exact scorer unseen. */
#define LENGTH 32000.0f
#define DOUBT ((Doubt){1.01f * __builtin_sqrtf(DIMENSION) / LENGTH + 2 * ROUNDING, ROUNDING})

/* A distance is the same from any origin. From the probes' mean the vectors are short, and so the bound is tight. */
#define CENTRES (DIRECTION > 0)

typedef JOIN(int, WIDTH) Ints;
typedef JOIN(float, WIDTH) Floats;
typedef short Shorts __attribute__((vector_size(4 * WIDTH)));
typedef JOIN(float, LANES) FloatSlab;

#if INTEGER_SUMS
typedef FloatSlab RealSlab;
#define reals_of(slab) __builtin_convertvector(as_int16(slab), FloatSlab)
#else
typedef Slab RealSlab;
#define reals_of(slab) (slab)
#endif

#if HAS_VNNI && WIDTH == 16
/* PoCL compiles for a processor that lacks this instruction, even on one that has it. */
#define add_products(sums, a, b) __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b))
#else
#define add_products(sums, a, b) sums += multiply_pairs(__builtin_astype(a, Shorts), __builtin_astype(b, Shorts))
#endif

typedef union {
  JOIN(ushort, LANES) slabs[SLABS];
  int pairs[SLABS * LANES / 2];
} Rounded;

typedef union {
  Ints columns[COLUMNS];
  int lanes[TILE_PROBES];
} TileInts;

typedef union {
  Floats columns[COLUMNS];
  float lanes[TILE_PROBES];
} TileFloats;

typedef struct {
  TileInts pairs[PAIRS];
  TileFloats scales, slopes, floors; /* what undoes the scaling, and the sieves' y and x */
} ProbeTile;

typedef struct {
  Rounded rounded[RUN];
  float lengths[RUN], handicaps[RUN];
  global const uchar *next; /* the records of the run after this */
} Run;

INLINE Slab slab_of_probe(const Scan *scan, uint probe, uint slab) {
  return ((global const Slab *)scan->probes)[probe * PROBE_SLABS + slab];
}

INLINE FloatSlab centred(Slab slab, const RealSlab *centre, uint s) {
  return __builtin_convertvector(CENTRES ? reals_of(slab) - centre[s] : reals_of(slab), FloatSlab);
}

INLINE float add_lanes(FloatSlab lanes) {
#if LANES == 16
  FOLD(float, lanes.lo + lanes.hi);
#else
  FOLD(float, lanes);
#endif
}

/* Adding 1.5 x 2^23 leaves the nearest integer in a float's lowest bits. */
INLINE JOIN(ushort, LANES) round_slab(FloatSlab values) {
  return __builtin_convertvector(JOIN(as_uint, LANES)(values + 0x1.8p23f), JOIN(ushort, LANES));
}

/* Any centre gives right answers, so the mean of a few probes will do. */
INLINE void find_centre(RealSlab *centre, const Scan *scan, uint first) {
  IN_TURN for (uint s = 0; s < SLABS; s++) {
    RealSlab sum = 0;
    IN_TURN for (uint p = 0; p < FEWEST_FILTERED; p++) sum += reals_of(slab_of_probe(scan, first + p, s));
    centre[s] = sum / FEWEST_FILTERED;
  }
}

INLINE void tile_set_probe(ProbeTile *tile, uint lane, const Scan *scan, uint probe, const RealSlab *centre) {
  FloatSlab squares = 0;
  IN_TURN for (uint s = 0; s < SLABS; s++) {
    FloatSlab values = centred(slab_of_probe(scan, probe, s), centre, s);
    squares += values * values;
  }
  float norm = add_lanes(squares), length = __builtin_sqrtf(norm), scale = LENGTH / length;
  Rounded rounded;
  IN_TURN for (uint s = 0; s < SLABS; s++) {
    rounded.slabs[s] = round_slab(centred(slab_of_probe(scan, probe, s), centre, s) * scale);
  }
  IN_TURN for (uint i = 0; i < PAIRS; i++) tile->pairs[i].lanes[lane] = rounded.pairs[i];

  ProbeLimit probe_limit = scan->probe_limits[probe];
#if DOUBLE_SUMS
  probe_limit.weight = as_long((double)norm);
#else
  probe_limit.weight = as_int(norm);
#endif
  float2 sieve = is_moderate(norm) ? rough_sieve_of(probe_limit, DOUBT) : (float2)(-INFINITY, 0);
  tile->scales.lanes[lane] = length / (LENGTH * LENGTH);
  tile->slopes.lanes[lane] = sieve.y;
  tile->floors.lanes[lane] = sieve.x;
}

INLINE void run_load(Run *run, const Scan *scan, uint first, const RealSlab *centre) {
  float scales[RUN];
  run->next = record_at(scan, first + RUN);
  IN_TURN for (uint r = 0; r < RUN; r++) {
    global const uchar *record = record_at(scan, first + r);
    FloatSlab squares = 0;
    IN_TURN for (uint s = 0; s < SLABS; s++) {
      FloatSlab values = centred(load_slab(record, s), centre, s);
      squares += values * values;
    }
    float norm = add_lanes(squares);
    run->lengths[r] = __builtin_sqrtf(norm);
    run->handicaps[r] = is_moderate(norm) ? handicap_of(norm, DOUBT) : -INFINITY;
    scales[r] = LENGTH / run->lengths[r];
  }
  IN_TURN for (uint r = 0; r < RUN; r++) {
    global const uchar *record = record_at(scan, first + r);
    IN_TURN for (uint s = 0; s < SLABS; s++) {
      run->rounded[r].slabs[s] = round_slab(centred(load_slab(record, s), centre, s) * scales[r]);
    }
  }
}

/* Gives each record a mask of the tile's probes that it may match, and returns the masks' union. */
INLINE uint find_survivors(uint *masks, const Run *run, const ProbeTile *tile) {
  Ints sums[RUN][COLUMNS];
  EACH_OF_RUN EACH_COLUMN sums[r][c] = 0;
  IN_TURN for (uint i = 0; i < PAIRS; i++) {
    /* The next run arrives from memory meanwhile. A prefetch past the end of a buffer does nothing. */
    __builtin_prefetch((const void *)((size_t)run->next + i * (size_t)(RUN * RECORD_BYTES / PAIRS)), 0, 2);
    EACH_OF_RUN {
      Ints record = run->rounded[r].pairs[i];
      EACH_COLUMN add_products(sums[r][c], record, tile->pairs[i].columns[c]);
    }
  }
  uint any_mask = 0;
  EACH_OF_RUN {
    uint mask = 0;
    EACH_COLUMN {
      Floats reach = __builtin_convertvector(sums[r][c], Floats) * tile->scales.columns[c] + tile->slopes.columns[c];
      mask |= (uint)lanes_not_below(reach * run->lengths[r] - run->handicaps[r], tile->floors.columns[c]) << WIDTH * c;
    }
    any_mask |= masks[r] = mask;
  }
  return any_mask;
}

/* The operations are those of rows.cl, in its order. */
INLINE void score_pair(const Scan *scan, uint index, uint probe) {
  global const uchar *record = record_at(scan, index);
  Sum sum = 0, weight = 0;
  IN_TURN for (uint s = 0; s < SLABS; s++) {
    Slab slab = load_slab(record, s);
    sum = accumulate(sum, slab, slab_of_probe(scan, probe, s));
    if (WEIGHS_RECORDS)
      weight = add_weight(weight, slab);
  }
  long key = pair_key(sum, weight_from(weight), scan->probe_limits[probe], record, scan->probes + probe * PROBE_BYTES);
  emit(scan, key, index, probe);
}

/* Scans records from `begin` against at most LOT_PROBES probes. Where so many pairs survive that rows.cl would be
 * faster, it stops. Returns the first record that it left. Not inlined: PoCL 5 crashes on assembly in a kernel's body.
 */
static __attribute__((noinline)) uint scan_filtered(Scan copy, uint first_probe, uint probes, uint begin, uint end) {
  const Scan *scan = &copy;
  RealSlab centre[SLABS];
  ProbeTile tiles[LOT_TILES];
  uint tile_count = (probes + TILE_PROBES - 1) / TILE_PROBES;
  if (CENTRES)
    find_centre(centre, scan, first_probe);
  /* Spare lanes repeat the last probe. */
  IN_TURN for (uint p = 0; p < tile_count * TILE_PROBES; p++) {
    tile_set_probe(&tiles[p / TILE_PROBES], p % TILE_PROBES, scan, first_probe + min(p, probes - 1), centre);
  }
  uint first = begin, survivors = 0;
  for (; first < end && 4 * survivors <= (first - begin + RUN) * probes; first += RUN) {
    Run run;
    run_load(&run, scan, first, centre);
    IN_TURN for (uint t = 0; t < tile_count; t++) {
      uint masks[RUN];
      if (!find_survivors(masks, &run, &tiles[t]))
        continue;
      IN_TURN for (uint r = 0; r < RUN && first + r < end; r++) {
        for (uint mask = is_in_subset(scan, first + r) ? masks[r] : 0; mask; mask &= mask - 1) {
          uint probe = t * TILE_PROBES + __builtin_ctz(mask);
          if (probe >= probes)
            break;
          score_pair(scan, first + r, first_probe + probe);
          survivors++;
        }
      }
    }
  }
  return first;
}

#endif
