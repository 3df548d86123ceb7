/* For processors: one work-item walks a slice of records. Each 64-bit word meets that word of eight probes at once. */

#define WORDS ((RECORD_BYTES + 7) / 8)
#define EACH_WORD _Pragma("unroll 8") for (uint w = 0; w < WORDS; w++)
/* Records between tests for a survivor. */
#define RUN 8

#if HAS_VPOPCNTQ && defined(__AVX512F__)
#define FEWEST_SIDE_BY_SIDE 2
/* PoCL compiles for a processor that lacks this instruction, even on one that has it. */
#define count_lanes(lanes)                                                                                             \
  ({                                                                                                                   \
    ulong8 counts_;                                                                                                    \
    __asm__("vpopcntq %1, %0" : "=v"(counts_) : "v"(lanes));                                                           \
    counts_;                                                                                                           \
  })
#else
#define FEWEST_SIDE_BY_SIDE 6
#define count_lanes(lanes) popcount(lanes)
#endif

typedef struct {
  ulong8 words[WORDS];
  Sieve8 sieve;
} Eight;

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

INLINE void scan_one_probe(const Scan *scan, uint probe, uint begin, uint end) {
  Gate gate = scan->gates[probe];
  ulong words[WORDS];
  EACH_WORD words[w] = probe_word(scan, probe, w);
  _Pragma("clang loop vectorize(disable)") for (uint index = begin; index < end; index++) {
    global const uchar *record = scan->records + (ulong)index * RECORD_BYTES;
    Sum sum = 0;
    EACH_WORD sum += popcount(COMBINE(record_word(record, w), words[w]));
    Weight weight = weigh(record);
    if (may_pass(sum, weight, gate))
      emit(scan, key_of(sum, weight, gate), index, probe);
  }
}

INLINE void eight_load(Eight *eight, const Scan *scan, uint first_probe) {
  long limits[8], weights[8];
  for (uint lane = 0; lane < 8; lane++) {
    uint probe = min(first_probe + lane, scan->probe_count - 1);
    limits[lane] = scan->gates[probe].limit;
    weights[lane] = scan->gates[probe].weight;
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

static __attribute__((noinline)) void rescan(Scan scan, uint first_probe, uchar lanes, uint begin, uint end) {
  for (uint lane = 0; lane < 8 && first_probe + lane < scan.probe_count; lane++) {
    if (lanes >> lane & 1)
      scan_one_probe(&scan, first_probe + lane, begin, end);
  }
}

/* Not inlined: PoCL 5 crashes on assembly in a kernel's own body. */
static __attribute__((noinline)) void scan_eight_probes(const Scan *scan, uint first_probe, uint begin, uint end,
                                                        const Weight *weights) {
  Eight eight;
  eight_load(&eight, scan, first_probe);
  uint index = begin;
  for (; index + RUN <= end; index += RUN) {
    global const uchar *run = scan->records + (ulong)index * RECORD_BYTES;
    long8 excess = 0;
    UNROLL for (uint i = 0; i < RUN; i++) excess |=
        eight_excess(&eight, run + i * RECORD_BYTES, WEIGHS_RECORDS ? weights[index - begin + i] : 0);
    long4 four = excess.lo | excess.hi;
    long2 two = four.lo | four.hi;
    if ((two.x | two.y) < 0) {
      uchar8 bits = convert_uchar8(excess >> 63) & (uchar8)(1, 2, 4, 8, 16, 32, 64, 128);
      uchar lanes = bits.s0 | bits.s1 | bits.s2 | bits.s3 | bits.s4 | bits.s5 | bits.s6 | bits.s7;
      rescan(*scan, first_probe, lanes, index, index + RUN);
    }
  }
  if (index < end)
    rescan(*scan, first_probe, 0xff, index, end);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void scan(SCAN_PARAMETERS) {
  const Scan scan = SCAN_FROM_PARAMETERS;
  if (is_overflowing(&scan))
    return;
  uint begin = scan.first_record, end = min(begin + GROUP_RECORDS, scan.record_count);
  Weight weights[WEIGHS_RECORDS ? GROUP_RECORDS : 1];
  for (uint index = begin; WEIGHS_RECORDS && scan.probe_count >= FEWEST_SIDE_BY_SIDE && index < end; index++)
    weights[index - begin] = weigh(record_at(&scan, index));
  uint probe = 0;
  for (; probe + FEWEST_SIDE_BY_SIDE <= scan.probe_count; probe += 8)
    scan_eight_probes(&scan, probe, begin, end, weights);
  if (probe < scan.probe_count)
    rescan(scan, probe, 0xff, begin, end);
}
