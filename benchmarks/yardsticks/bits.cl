/* Each kernel counts the pairs of 256-bit records and probes whose Hamming distance is below the threshold. The probes
 * come in a multiple of 8, and the records in a multiple of 1,024. */

#define GROUP_SIZE 256
#define STAGED_PROBES 512
#define RECORDS_PER_ITEM 4

static int count_bits(uint4 low, uint4 high) {
#ifdef CARRY_SAVE
  /* Three full adders leave five words to count in place of eight, and a GPU's popcount is its slow step. */
  uint sum1 = low.x ^ low.y ^ low.z, carry1 = (low.x & low.y) | (low.z & (low.x | low.y));
  uint sum2 = low.w ^ high.x ^ high.y, carry2 = (low.w & high.x) | (high.y & (low.w | high.x));
  uint sum3 = sum1 ^ sum2 ^ high.z, carry3 = (sum1 & sum2) | (high.z & (sum1 | sum2));
  return popcount(sum3) + popcount(high.w) + 2 * (popcount(carry1) + popcount(carry2) + popcount(carry3));
#else
  uint4 counts = popcount(low) + popcount(high);
  return counts.x + counts.y + counts.z + counts.w;
#endif
}

/* A work-item keeps its records in registers, and its group stages the probes in local memory. */
kernel void plain(global const uint4 *records, global const uint4 *probes, int probe_count, int threshold,
                  global uint *hits) {
  local uint4 staged[2 * STAGED_PROBES];
  uint4 low[RECORDS_PER_ITEM], high[RECORDS_PER_ITEM];
  size_t first_record = get_group_id(0) * GROUP_SIZE * RECORDS_PER_ITEM + get_local_id(0);
  for (int r = 0; r < RECORDS_PER_ITEM; r++) {
    low[r] = records[2 * (first_record + r * GROUP_SIZE)];
    high[r] = records[2 * (first_record + r * GROUP_SIZE) + 1];
  }
  for (int first_probe = 0; first_probe < probe_count; first_probe += STAGED_PROBES) {
    int count = min(STAGED_PROBES, probe_count - first_probe);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 2 * count; i += GROUP_SIZE)
      staged[i] = probes[2 * first_probe + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int probe = 0; probe < count; probe++) {
      uint4 probe_low = staged[2 * probe], probe_high = staged[2 * probe + 1];
#pragma unroll
      for (int r = 0; r < RECORDS_PER_ITEM; r++) {
        if (count_bits(low[r] ^ probe_low, high[r] ^ probe_high) < threshold)
          atomic_inc(hits);
      }
    }
  }
}

#ifdef TENSOR
#define TILES 8

/* A warp holds tiles of 16 records, and one NVIDIA `mma` counts the bits that a tile shares with each of 8 probes. A
 * lane holds a quarter of an upper and of a lower record in each tile, and receives their counts for two probes.
 *
 * The distance is record weight + probe weight - 2 * shared, so a pair is a hit when 2 * shared - record weight exceeds
 * the probe's bar, which is its weight less the threshold. The sums start at minus half the record's weight. */
kernel void tensor(global const uint2 *records, global const uint2 *probes, int probe_count, int threshold,
                   global uint *hits) {
  local uint2 staged[4 * STAGED_PROBES];
  local int bars[STAGED_PROBES];
  int lane = get_local_id(0) & 31, quarter = lane & 3;
  size_t row = (get_global_id(0) >> 5) * 16 * TILES + (lane >> 2);
  uint2 upper[TILES], lower[TILES];
  int upper_weight[TILES], lower_weight[TILES];
#pragma unroll
  for (int t = 0; t < TILES; t++) {
    upper[t] = records[(row + 16 * t) * 4 + quarter];
    lower[t] = records[(row + 16 * t + 8) * 4 + quarter];
    /* Both weights share a word while the four lanes of a row add up their quarters. */
    int weights = (popcount(upper[t].x) + popcount(upper[t].y)) | (popcount(lower[t].x) + popcount(lower[t].y)) << 16;
    int neighbours;
    asm volatile("shfl.sync.bfly.b32 %0,%1,1,31,-1;" : "=r"(neighbours) : "r"(weights));
    weights += neighbours;
    asm volatile("shfl.sync.bfly.b32 %0,%1,2,31,-1;" : "=r"(neighbours) : "r"(weights));
    weights += neighbours;
    upper_weight[t] = weights & 0xffff;
    lower_weight[t] = weights >> 16;
  }
  for (int first_probe = 0; first_probe < probe_count; first_probe += STAGED_PROBES) {
    int count = min(STAGED_PROBES, probe_count - first_probe);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 4 * count; i += GROUP_SIZE)
      staged[i] = probes[4 * first_probe + i];
    for (int i = get_local_id(0); i < count; i += GROUP_SIZE) {
      int weight = 0;
      for (int part = 0; part < 4; part++) {
        uint2 words = probes[4 * (first_probe + i) + part];
        weight += popcount(words.x) + popcount(words.y);
      }
      bars[i] = weight - threshold;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int probe = 0; probe < count; probe += 8) {
      uint2 words = staged[4 * probe + lane];
      int even_bar = bars[probe + 2 * quarter], odd_bar = bars[probe + 2 * quarter + 1];
      int sums[TILES][4], even_best = -999, odd_best = -999;
#pragma unroll
      for (int t = 0; t < TILES; t++) {
        asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                     "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%10,%10,%11,%11};"
                     : "=r"(sums[t][0]), "=r"(sums[t][1]), "=r"(sums[t][2]), "=r"(sums[t][3])
                     : "r"(upper[t].x), "r"(lower[t].x), "r"(upper[t].y), "r"(lower[t].y), "r"(words.x), "r"(words.y),
                       "r"(-(upper_weight[t] >> 1)), "r"(-(lower_weight[t] >> 1)));
        even_best = max(even_best, max(sums[t][0], sums[t][2]));
        odd_best = max(odd_best, max(sums[t][1], sums[t][3]));
      }
      if (2 * even_best > even_bar || 2 * odd_best > odd_bar) {
        int found = 0;
#pragma unroll
        for (int t = 0; t < TILES; t++) {
          found += 2 * sums[t][0] - (upper_weight[t] & 1) > even_bar;
          found += 2 * sums[t][1] - (upper_weight[t] & 1) > odd_bar;
          found += 2 * sums[t][2] - (lower_weight[t] & 1) > even_bar;
          found += 2 * sums[t][3] - (lower_weight[t] & 1) > odd_bar;
        }
        if (found)
          atomic_add(hits, found);
      }
    }
  }
}
#endif

#ifdef WIDE
#define SLICE 1024

#ifdef AVX512
/* Naming the instruction leaves nothing to how the driver implements `popcount`. */
#define COUNT_EACH(words)                                                                                              \
  ({                                                                                                                   \
    ulong8 input = (words), counts;                                                                                    \
    __asm__("vpopcntq %1,%0" : "=v"(counts) : "v"(input));                                                             \
    counts;                                                                                                            \
  })
#else
#define COUNT_EACH popcount
#endif

/* For a processor: a work-item walks a slice of the records, and each vector holds the same word of eight probes. */
kernel void wide(global const ulong *records, global const ulong *probes, int probe_count, int threshold,
                 global uint *hits) {
  size_t first_record = get_global_id(0) * SLICE;
  uint found = 0;
  for (int probe = 0; probe < probe_count; probe += 8) {
    ulong8 words[4];
    for (int word = 0; word < 4; word++) {
      ulong gathered[8];
      for (int lane = 0; lane < 8; lane++)
        gathered[lane] = probes[4 * (probe + lane) + word];
      words[word] = vload8(0, gathered);
    }
    for (size_t r = first_record; r < first_record + SLICE; r++) {
      ulong8 distances = COUNT_EACH(words[0] ^ records[4 * r]) + COUNT_EACH(words[1] ^ records[4 * r + 1]) +
                         COUNT_EACH(words[2] ^ records[4 * r + 2]) + COUNT_EACH(words[3] ^ records[4 * r + 3]);
      long8 margins = as_long8(distances) - threshold;
      if (__builtin_reduce_or(margins) < 0) {
        /* A comparison of vectors gives -1 for true. */
        long8 is_hit = margins < 0;
        found -= is_hit.s0 + is_hit.s1 + is_hit.s2 + is_hit.s3 + is_hit.s4 + is_hit.s5 + is_hit.s6 + is_hit.s7;
      }
    }
  }
  if (found)
    atomic_add(hits, found);
}
#endif
