/* Counts the same hits as bits.cl, with Hopper's `wgmma`. A work-group is one warpgroup: four warps, which together
 * count the bits that 64 records in their registers share with each of 128 probes in local memory. The probes come in a
 * multiple of 128 and lightest first, and the records in a multiple of 256. */

#define GROUP_SIZE 128
#define STAGED_PROBES 512
#define TILE_PROBES 128
/* Each warp holds this many tiles of 16 records. */
#define TILES 4
#define SUMS 64

/* The rest of the line is a comment until hopper.c removes this mark. */
#define HOPPER_ONLY "//sm_90a "

#define EIGHT_SUMS(access, at)                                                                                         \
  access(sums[at]), access(sums[at + 1]), access(sums[at + 2]), access(sums[at + 3]), access(sums[at + 4]),            \
      access(sums[at + 5]), access(sums[at + 6]), access(sums[at + 7])
#define EVERY_SUM(access)                                                                                              \
  EIGHT_SUMS(access, 0), EIGHT_SUMS(access, 8), EIGHT_SUMS(access, 16), EIGHT_SUMS(access, 24),                        \
      EIGHT_SUMS(access, 32), EIGHT_SUMS(access, 40), EIGHT_SUMS(access, 48), EIGHT_SUMS(access, 56)
#define TEN_OPERANDS(tens)                                                                                             \
  "%" tens "0,%" tens "1,%" tens "2,%" tens "3,%" tens "4,%" tens "5,%" tens "6,%" tens "7,%" tens "8,%" tens "9,"
#define SUM_OPERANDS                                                                                                   \
  TEN_OPERANDS("") TEN_OPERANDS("1") TEN_OPERANDS("2") TEN_OPERANDS("3") TEN_OPERANDS("4") TEN_OPERANDS("5")           \
  "%60,%61,%62,%63"

/* `wgmma` reads blocks of eight rows of 16 bytes. A probe's second half lies one block after its first, and the next
 * eight probes two blocks after. */
#define BLOCK_BYTES 128

static int staged_place(int probe, int part) {
  return 2 * (probe & ~7) + 8 * part + (probe & 7);
}

/* A matrix descriptor holds the address and those two strides, each in units of 16 bytes. */
static ulong descriptor_of(local const uint4 *probes) {
  ulong address = ((ulong)probes >> 4) & 0x3fff, to_second_half = BLOCK_BYTES / 16, to_next_eight = 2 * BLOCK_BYTES / 16;
  return address | to_second_half << 16 | to_next_eight << 32;
}

/* Four neighbouring lanes each hold a quarter of the same record. */
static int add_quarters(int value) {
#pragma unroll
  for (int distance = 1; distance <= 2; distance++) {
    int other;
    __asm__ volatile("shfl.sync.bfly.b32 %0,%1,%2,31,-1;" : "=r"(other) : "r"(value), "r"(distance));
    value += other;
  }
  return value;
}

/* Of each four sums, the first two are the upper record's and the others the lower's. Returns each record's highest.
 * `shift` is 65,536, in a form that the compiler cannot see through. */
static int2 highest_sums(const int *sums, uint shift) {
#ifdef PACKED
  /* Two sums share a word, which halves the comparisons. A multiplication packs them, since the unit that would do a
   * shift also compares, and is the busier one. */
  uint highest = 0;
#pragma unroll
  for (int i = 0; i < SUMS; i += 4) {
    uint even = sums[i] + shift * sums[i + 2], odd = sums[i + 1] + shift * sums[i + 3];
    __asm__("max.u16x2 %0,%0,%1;" : "+r"(even) : "r"(odd));
    __asm__("max.u16x2 %0,%1,%0;" : "+r"(highest) : "r"(even));
  }
  return (int2)(highest & 0xffff, highest >> 16);
#else
  int upper = 0, lower = 0;
#pragma unroll
  for (int i = 0; i < SUMS; i += 4) {
    upper = max(upper, max(sums[i], sums[i + 1]));
    lower = max(lower, max(sums[i + 2], sums[i + 3]));
  }
  return (int2)(upper, lower);
#endif
}

/* A pair is a hit when twice the shared bits exceed the record's bar, which is its weight less the threshold, plus the
 * probe's weight. A tile's first probe is its lightest, so one comparison for each record rules out most tiles. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
warpgroup(global const uint *records, global const uint4 *probes, int probe_count, int threshold, global uint *hits,
          global const int *probe_weights) {
  local uint4 staged[2 * STAGED_PROBES] __attribute__((aligned(BLOCK_BYTES)));
  int lane = get_local_id(0) & 31, quarter = lane & 3;
  size_t row = (get_global_id(0) >> 5) * 16 * TILES + (lane >> 2);
  uint shift = threshold < 0 ? 0 : 1 << 16;
  uint2 upper[TILES], lower[TILES];
  int upper_bar[TILES], lower_bar[TILES];
#pragma unroll
  for (int t = 0; t < TILES; t++) {
    global const uint *upper_words = records + 8 * (row + 16 * t), *lower_words = upper_words + 8 * 8;
    upper[t] = (uint2)(upper_words[quarter], upper_words[quarter + 4]);
    lower[t] = (uint2)(lower_words[quarter], lower_words[quarter + 4]);
    upper_bar[t] = add_quarters(popcount(upper[t].x) + popcount(upper[t].y)) - threshold;
    lower_bar[t] = add_quarters(popcount(lower[t].x) + popcount(lower[t].y)) - threshold;
  }
  for (int first_probe = 0; first_probe < probe_count; first_probe += STAGED_PROBES) {
    int count = min(STAGED_PROBES, probe_count - first_probe);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 2 * count; i += GROUP_SIZE)
      staged[staged_place(i >> 1, i & 1)] = probes[2 * first_probe + i];
    /* `wgmma` reads by another path than ordinary loads, which a barrier alone does not order. */
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int probe = 0; probe < count; probe += TILE_PROBES) {
      global const int *weights = probe_weights + first_probe + probe;
      int least_weight = weights[0];
      ulong descriptor = descriptor_of(staged + 2 * probe);
#pragma unroll
      for (int t = 0; t < TILES; t++) {
        int sums[SUMS];
        __asm__ volatile(HOPPER_ONLY "wgmma.fence.sync.aligned;\n" ::: "memory");
        __asm__ volatile(HOPPER_ONLY "wgmma.mma_async.sync.aligned.m64n128k256.s32.b1.b1.and.popc {" SUM_OPERANDS
                                     "},{%64,%65,%66,%67},%68,0;\n"
                         : EVERY_SUM("=r")
                         : "r"(upper[t].x), "r"(lower[t].x), "r"(upper[t].y), "r"(lower[t].y), "l"(descriptor));
        /* Naming the sums keeps the compiler from reading them before the wait. */
        __asm__ volatile(HOPPER_ONLY "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\n"
                         : EVERY_SUM("+r")
                         :
                         : "memory");
        int2 highest = highest_sums(sums, shift);
        if (2 * highest.x > upper_bar[t] + least_weight || 2 * highest.y > lower_bar[t] + least_weight) {
          int found = 0;
#pragma unroll
          for (int i = 0; i < SUMS; i += 4) {
            int even_weight = weights[2 * i + 2 * quarter], odd_weight = weights[2 * i + 2 * quarter + 1];
            found += 2 * sums[i] > upper_bar[t] + even_weight;
            found += 2 * sums[i + 1] > upper_bar[t] + odd_weight;
            found += 2 * sums[i + 2] > lower_bar[t] + even_weight;
            found += 2 * sums[i + 3] > lower_bar[t] + odd_weight;
          }
          if (found)
            atomic_add(hits, found);
        }
      }
    }
  }
}
