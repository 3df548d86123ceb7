/* Counts the pairs of 128-byte records and probes whose dot product is above the threshold. The probes come in a
 * multiple of 8, and the records in a multiple of 512. */

#define GROUP_SIZE 256
#define STAGED_PROBES 256
#define TILES 4

/* Adds to `sums` the products of 32 bytes each of 16 records and 8 probes. It is NVIDIA's own instruction. */
#define MMA(sums, upper0, lower0, upper1, lower1, probe0, probe1)                                                      \
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"    \
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                                            \
               : "r"(upper0), "r"(lower0), "r"(upper1), "r"(lower1), "r"(probe0), "r"(probe1))

/* A warp holds tiles of 16 records. In each, a lane holds a quarter of both halves of an upper and a lower record. */
kernel void tensor(global const uint4 *records, global const uint4 *probes, int probe_count, int threshold,
                   global uint *hits) {
  local uint4 staged[8 * STAGED_PROBES];
  int lane = get_local_id(0) & 31, quarter = lane & 3;
  size_t row = (get_global_id(0) >> 5) * 16 * TILES + (lane >> 2);
  uint4 upper[TILES][2], lower[TILES][2];
#pragma unroll
  for (int t = 0; t < TILES; t++) {
    for (int h = 0; h < 2; h++) {
      upper[t][h] = records[(row + 16 * t) * 8 + 4 * h + quarter];
      lower[t][h] = records[(row + 16 * t + 8) * 8 + 4 * h + quarter];
    }
  }
  for (int first_probe = 0; first_probe < probe_count; first_probe += STAGED_PROBES) {
    int count = min(STAGED_PROBES, probe_count - first_probe);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* The first halves of each 8 probes go before their second halves, so that a warp reads 32 parts in a row. */
    for (int i = get_local_id(0); i < 8 * count; i += GROUP_SIZE)
      staged[(i & ~63) | (i & 4) << 3 | (i >> 3 & 7) << 2 | (i & 3)] = probes[8 * first_probe + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int probe = 0; probe < count; probe += 8) {
      int sums[TILES][4] = {0}, best = 0;
#pragma unroll
      for (int h = 0; h < 2; h++) {
        uint4 words = staged[8 * probe + 32 * h + lane];
#pragma unroll
        for (int t = 0; t < TILES; t++) {
          MMA(sums[t], upper[t][h].x, lower[t][h].x, upper[t][h].y, lower[t][h].y, words.x, words.y);
          MMA(sums[t], upper[t][h].z, lower[t][h].z, upper[t][h].w, lower[t][h].w, words.z, words.w);
        }
      }
#pragma unroll
      for (int t = 0; t < TILES; t++)
        best = max(max(best, max(sums[t][0], sums[t][1])), max(sums[t][2], sums[t][3]));
      if (best > threshold) {
        int found = 0;
#pragma unroll
        for (int t = 0; t < TILES; t++)
          found += (sums[t][0] > threshold) + (sums[t][1] > threshold) + (sums[t][2] > threshold) +
                   (sums[t][3] > threshold);
        atomic_add(hits, found);
      }
    }
  }
}
