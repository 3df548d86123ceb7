/* For processors: one work-item walks a slice of records. Each 64-bit word meets that word of eight probes at once. */

#define WORDS ((RECORD_BYTES + 7) / 8)
#define EACH_WORD _Pragma("unroll 8") for (uint w = 0; w < WORDS; w++)
/* Records between tests for a survivor. */
#define RUN 8

#if HAS_VPOPCNTQ && defined(__AVX512F__)
#define USES_PLANES 0
#define FEWEST_SIDE_BY_SIDE 2
/* PoCL compiles for a processor that lacks this instruction, even on one that has it. */
#define count_lanes(lanes)                                                                                             \
  ({                                                                                                                   \
    ulong8 counts_;                                                                                                    \
    __asm__("vpopcntq %1, %0" : "=v"(counts_) : "v"(lanes));                                                           \
    counts_;                                                                                                           \
  })
#else
#if defined(__AVX2__) && !WEIGHS_RECORDS && RECORD_BYTES <= 48
#define USES_PLANES 1
#else
#define USES_PLANES 0
#endif
#define FEWEST_SIDE_BY_SIDE 6
#define count_lanes(lanes) popcount(lanes)
#endif

typedef struct {
  ulong8 words[WORDS];
  Sieve8 sieve;
} Eight;

/* Cores that append one candidate at a time fight over the count's cache line, so a work-item gathers its own first. */
#define MOST_GATHERED 256

typedef struct {
  uint count;
  Candidate candidates[MOST_GATHERED];
} Gathered;

static __attribute__((noinline)) void append_gathered(Scan scan, Gathered *gathered) {
  if (gathered->count > 0 && !is_overflowing(&scan)) {
    uint first = atomic_add(&scan.header->candidates, gathered->count) - scan.header_base;
    for (uint i = 0; i < gathered->count && first + i < scan.capacity; i++)
      ((global Candidate *)(scan.header + 1))[first + i] = gathered->candidates[i];
  }
  gathered->count = 0;
}

INLINE void gather(const Scan *scan, Gathered *gathered, long key, uint record, uint probe) {
  gathered->candidates[gathered->count] = (Candidate){key, record, scan->first_probe + probe};
  gathered->count += key <= scan->probe_limits[probe].limit && is_in_subset(scan, record);
  if (gathered->count == MOST_GATHERED)
    append_gathered(*scan, gathered);
}

/* The subset's bits from this record on, up to the next multiple of 32. Records outside it are then spared the exact
 * scan, which matters where they are near copies of the probes. */
#ifdef HAS_SUBSET
#define subset_bits(scan, record) ((record) < (scan)->record_count ? (scan)->subset[(record) / 32] >> (record) % 32 : 0)
#else
#define subset_bits(scan, record) UINT_MAX
#endif

INLINE ulong record_word(global const uchar *record, uint w) {
  return as_ulong(load_pair(record, w));
}

INLINE ulong probe_word(const Scan *scan, uint probe, uint w) {
  return ((global const ulong *)scan->probes)[probe * 4 * SLABS + w];
}

INLINE Weight weigh(global const uchar *record) {
  Weight weight = 0;
#if WEIGHS_RECORDS
  EACH_WORD weight += popcount(record_word(record, w));
#endif
  return weight;
}

INLINE void scan_one_probe(const Scan *scan, Gathered *gathered, uint probe, uint begin, uint end) {
  ProbeLimit probe_limit = scan->probe_limits[probe];
  ulong words[WORDS];
  EACH_WORD words[w] = probe_word(scan, probe, w);
  _Pragma("clang loop vectorize(disable)") for (uint index = begin; index < end; index++) {
    global const uchar *record = scan->records + (ulong)index * RECORD_BYTES;
    Sum sum = 0;
    EACH_WORD sum += popcount(COMBINE(record_word(record, w), words[w]));
    Weight weight = weigh(record);
    if (may_pass(sum, weight, probe_limit))
      gather(scan, gathered, key_of(sum, weight, probe_limit), index, probe);
  }
}

INLINE void eight_load(Eight *eight, const Scan *scan, uint first_probe) {
  long limits[8], weights[8];
  for (uint lane = 0; lane < 8; lane++) {
    uint probe = min(first_probe + lane, scan->probe_count - 1);
    limits[lane] = scan->probe_limits[probe].limit;
    weights[lane] = scan->probe_limits[probe].weight;
  }
  eight->sieve = sieve8_of(vload8(0, limits), vload8(0, weights));
  EACH_WORD {
    ulong lanes[8];
    UNROLL for (uint lane = 0; lane < 8; lane++) lanes[lane] =
        probe_word(scan, min(first_probe + lane, scan->probe_count - 1), w);
    eight->words[w] = vload8(0, lanes);
  }
}

INLINE long8 eight_excess(const Eight *eight, global const uchar *record, Weight weight) {
  ulong8 sums = 0;
  EACH_WORD sums += count_lanes(COMBINE(eight->words[w], record_word(record, w)));
  return excess8(as_long8(sums), weight, eight->sieve);
}

static __attribute__((noinline)) void rescan(Scan scan, Gathered *gathered, uint first_probe, uint lanes, uint begin,
                                             uint end) {
  for (; lanes; lanes &= lanes - 1) {
    uint probe = first_probe + 31 - clz(lanes & -lanes);
    if (probe < scan.probe_count)
      scan_one_probe(&scan, gathered, probe, begin, end);
  }
}

/* Not inlined: PoCL 5 crashes on assembly in a kernel's own body. */
static __attribute__((noinline)) void scan_eight_probes(const Scan *scan, Gathered *gathered, uint first_probe,
                                                        uint begin, uint end, const Weight *weights) {
  Eight eight;
  eight_load(&eight, scan, first_probe);
  uint index = begin;
  for (; index + RUN <= end; index += RUN) {
    global const uchar *run = scan->records + (ulong)index * RECORD_BYTES;
    long8 excess = 0;
    uint bits_of_run = subset_bits(scan, index);
    UNROLL for (uint i = 0; i < RUN; i++) {
      Weight weight = WEIGHS_RECORDS ? weights[index - begin + i] : 0;
      excess |= eight_excess(&eight, run + i * RECORD_BYTES, weight) & -(long)(bits_of_run >> i & 1);
    }
    long4 four = excess.lo | excess.hi;
    long2 two = four.lo | four.hi;
    if ((two.x | two.y) < 0) {
      uchar8 bits = convert_uchar8(excess >> 63) & (uchar8)(1, 2, 4, 8, 16, 32, 64, 128);
      uchar lanes = bits.s0 | bits.s1 | bits.s2 | bits.s3 | bits.s4 | bits.s5 | bits.s6 | bits.s7;
      rescan(*scan, gathered, first_probe, lanes, index, index + RUN);
    }
  }
  if (index < end)
    rescan(*scan, gathered, first_probe, 0xff, index, end);
}

#if USES_PLANES
/* Hamming without a vector popcount. Records are laid out as planes of nibbles, so that one byte shuffle looks up 32
 * records' distances to a nibble of the probe. Sums wrap at 256, which can only let more through to the exact scan. */

#define PLANE_VECTORS 8
#define PLANE_RECORDS (32 * PLANE_VECTORS)
#define FEWEST_FOR_PLANES 24
#define EACH_VECTOR UNROLL for (uint v = 0; v < PLANE_VECTORS; v++)

typedef uchar Bytes __attribute__((ext_vector_type(32)));
typedef char ByteOperand __attribute__((vector_size(32)));

#define as_operand(bytes) __builtin_astype(bytes, ByteOperand)
#define look_up(table, nibbles) __builtin_astype(__builtin_ia32_pshufb256(table, nibbles), Bytes)

INLINE void scan_planes(const Scan *scan, Gathered *gathered, const Bytes *planes, const Bytes *tables, uint probe,
                        uint begin, uint end) {
  /* A probe that already has k equal records wants no more, but the unsigned comparison below would let them all by. */
  if (scan->probe_limits[probe].limit < 0)
    return;
  global const uchar *bytes = scan->probes + probe * PROBE_BYTES;
  Bytes sums[PLANE_VECTORS];
  EACH_VECTOR sums[v] = 0;
  _Pragma("unroll 1") for (uint b = 0; b < RECORD_BYTES; b++) {
    ByteOperand low = as_operand(tables[bytes[b] & 15]), high = as_operand(tables[bytes[b] >> 4]);
    EACH_VECTOR {
      sums[v] += look_up(low, as_operand(planes[2 * b * PLANE_VECTORS + v])) +
                 look_up(high, as_operand(planes[(2 * b + 1) * PLANE_VECTORS + v]));
    }
  }
  Bytes limit = (uchar)min(scan->probe_limits[probe].limit, 255L);
  EACH_VECTOR {
    uint mask = __builtin_ia32_pmovmskb256(as_operand(sums[v] <= limit)) & subset_bits(scan, begin + 32 * v);
    for (; mask; mask &= mask - 1) {
      uint index = begin + 32 * v + 31 - clz(mask & -mask);
      rescan(*scan, gathered, probe, 1, index, min(index + 1, end));
    }
  }
}

static __attribute__((noinline)) void scan_by_planes(const Scan *scan, Gathered *gathered, uint begin, uint end) {
  Bytes tables[16], planes[2 * RECORD_BYTES * PLANE_VECTORS];
  for (uint i = 0; i < 16 * 32; i++)
    ((uchar *)tables)[i] = popcount((i / 32 ^ i) & 15);
  for (; begin < end; begin += PLANE_RECORDS) {
    for (uint r = 0; r < PLANE_RECORDS; r++) {
      global const uchar *record = record_at(scan, begin + r);
      UNROLL for (uint b = 0; b < RECORD_BYTES; b++)((uchar *)planes)[2 * b * PLANE_RECORDS + r] = record[b];
    }
    for (uint b = 0; b < RECORD_BYTES; b++) {
      Bytes *low = planes + 2 * b * PLANE_VECTORS, *high = low + PLANE_VECTORS;
      EACH_VECTOR {
        high[v] = low[v] >> (uchar)4;
        low[v] &= (uchar)15;
      }
    }
    for (uint probe = 0; probe < scan->probe_count; probe++)
      scan_planes(scan, gathered, planes, tables, probe, begin, end);
  }
}
#endif

INLINE void scan_group(const Scan *scan, Gathered *gathered) {
  uint begin = scan->first_record, end = min(begin + GROUP_RECORDS, scan->record_count);
#if USES_PLANES
  if (scan->probe_count >= FEWEST_FOR_PLANES) {
    scan_by_planes(scan, gathered, begin, end);
    return;
  }
#endif
  Weight weights[WEIGHS_RECORDS ? GROUP_RECORDS : 1];
  for (uint index = begin; WEIGHS_RECORDS && scan->probe_count >= FEWEST_SIDE_BY_SIDE && index < end; index++)
    weights[index - begin] = weigh(record_at(scan, index));
  uint probe = 0;
  for (; probe + FEWEST_SIDE_BY_SIDE <= scan->probe_count; probe += 8)
    scan_eight_probes(scan, gathered, probe, begin, end, weights);
  if (probe < scan->probe_count)
    rescan(*scan, gathered, probe, 0xff, begin, end);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void scan(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  if (is_overflowing(&scan))
    return;
  Gathered gathered;
  gathered.count = 0;
  scan_group(&scan, &gathered);
  append_gathered(scan, &gathered);
}
