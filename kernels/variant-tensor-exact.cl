/* NVIDIA's integer tensor cores, sm_80 and later, on bits or bytes. One instruction gives the inner products of 16
 * records with 8 probes over a step of 32 bytes. A warp holds STACK such tiles of records while the probes go by.
 *
 * Lane 4 q + p holds quarter p of a step of records q and q + 8, and of probe q. It receives the counts of those
 * records against probes 2 p and 2 p + 1. */

#define STEPS ((RECORD_BYTES + 31) / 32)
#define STAGED_PROBES (STEPS <= 2 ? 512 / STEPS : 1024 / STEPS / 8 * 8)
#define EACH_TILE UNROLL for (uint t = 0; t < STACK; t++)
#define EACH_STEP UNROLL for (uint s = 0; s < STEPS; s++)

#ifndef rank_of
#define rank_of(count, record, sieve) (count)
#endif

#ifdef DIMENSION
#define TEXT_(name) #name
#define TEXT(name) TEXT_(name)
#define MULTIPLY "mma.sync.aligned.m16n8k32.row.col.s32." TEXT(RECORD_SIGN) "8." TEXT(PROBE_SIGN) "8.s32 "

INLINE int weigh_word(uint word) {
  int sum;
  __asm__("dp4a." TEXT(RECORD_SIGN) "32." TEXT(RECORD_SIGN) "32 %0, %1, %1, 0;" : "=r"(sum) : "r"(word));
  return sum;
}
#else
#define MULTIPLY "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
#define weigh_word(word) popcount(word)
#endif

typedef struct {
  uint first; /* the lane's upper record in the first tile */
  uint2 upper[STACK][STEPS], lower[STACK][STEPS];
  int upper_weight[STACK], lower_weight[STACK];
} Stack;

INLINE int weigh(const uint2 *quarters) {
  int weight = 0;
  EACH_STEP weight += weigh_word(quarters[s].x) + weigh_word(quarters[s].y);
  weight += from_lane_xor(weight, 1);
  return weight + from_lane_xor(weight, 2);
}

INLINE int4 multiply(uint2 upper, uint2 lower, uint2 probe, int4 start) {
  int a, b, c, d;
  __asm__ volatile(MULTIPLY "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(probe.x), "r"(probe.y), "r"(start.x),
                     "r"(start.y), "r"(start.z), "r"(start.w));
  return (int4)(a, b, c, d);
}

INLINE void stack_load(Stack *stack, const Scan *scan, uint lane) {
  stack->first = scan->first_record + get_local_id(0) / 32 * 16 * STACK + lane / 4;
  EACH_TILE EACH_STEP {
    stack->upper[t][s] = load_pair(record_at(scan, stack->first + 16 * t), 4 * s + lane % 4);
    stack->lower[t][s] = load_pair(record_at(scan, stack->first + 16 * t + 8), 4 * s + lane % 4);
  }
  EACH_TILE {
    stack->upper_weight[t] = weigh(stack->upper[t]);
    stack->lower_weight[t] = weigh(stack->lower[t]);
  }
}

/* Lays probes out so that a warp's lanes read neighbouring words. */
INLINE void stage_probes(const Scan *scan, uint first, uint count, local uint2 *quarters, local int2 *sieves) {
  global const uchar *probes = scan->probes + first * PROBE_BYTES + NARROW_OFFSET;
  uint padded = (count + 7) / 8 * 8;
  for (uint i = get_local_id(0); i < padded * 4 * STEPS; i += GROUP_SIZE) {
    uint probe = i / (32 * STEPS) * 8 + i / 4 % 8, step = i / 32 % STEPS;
    quarters[i] = ((global const uint2 *)(probes + min(probe, count - 1) * PROBE_BYTES))[4 * step + i % 4];
  }
  for (uint i = get_local_id(0); i < padded; i += GROUP_SIZE)
    sieves[i] = i < count ? sieve_of(scan->probe_limits[first + i]) : (int2)(INT_MAX, 0);
}

INLINE void offer(const Scan *scan, int count, int weight, int2 sieve, uint record, uint probe) {
  if (rank_of(count, weight, sieve) >= sieve.x)
    emit(scan, key_of_count(count - count_start(weight), weight, scan->probe_limits[probe]), record, probe);
}

/* `probe` is the first of the lane's two. */
INLINE void scan_eight_probes(const Stack *stack, const Scan *scan, local const uint2 *quarters, int4 sieves,
                              uint probe) {
  int4 counts[STACK];
  EACH_TILE counts[t] = (int4)((int2)count_start(stack->upper_weight[t]), (int2)count_start(stack->lower_weight[t]));
  EACH_STEP {
    uint2 quarter = quarters[32 * s];
    EACH_TILE counts[t] = multiply(stack->upper[t][s], stack->lower[t][s], quarter, counts[t]);
  }
  int left = INT_MIN, right = INT_MIN;
  EACH_TILE {
    left = max(left, max(rank_of(counts[t].x, stack->upper_weight[t], sieves.lo),
                         rank_of(counts[t].z, stack->lower_weight[t], sieves.lo)));
    right = max(right, max(rank_of(counts[t].y, stack->upper_weight[t], sieves.hi),
                           rank_of(counts[t].w, stack->lower_weight[t], sieves.hi)));
  }
  if (left < sieves.x && right < sieves.z)
    return;
  EACH_TILE {
    uint record = stack->first + 16 * t;
    offer(scan, counts[t].x, stack->upper_weight[t], sieves.lo, record, probe);
    offer(scan, counts[t].y, stack->upper_weight[t], sieves.hi, record, probe + 1);
    offer(scan, counts[t].z, stack->lower_weight[t], sieves.lo, record + 8, probe);
    offer(scan, counts[t].w, stack->lower_weight[t], sieves.hi, record + 8, probe + 1);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(SCAN_PARAMETERS) {
  local uint2 quarters[STAGED_PROBES * 4 * STEPS];
  local int4 sieves[STAGED_PROBES / 2];
  const Scan scan = SCAN_FROM_PARAMETERS;
  uint lane = get_local_id(0) % 32;
  Stack stack;
  stack_load(&stack, &scan, lane);
  for (uint first = 0; first < scan.probe_count; first += STAGED_PROBES) {
    uint count = min((uint)STAGED_PROBES, scan.probe_count - first);
    barrier(CLK_LOCAL_MEM_FENCE);
    stage_probes(&scan, first, count, quarters, (local int2 *)sieves);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < count; i += 8) {
      scan_eight_probes(&stack, &scan, quarters + 4 * STEPS * i + lane, sieves[i / 2 + lane % 4],
                        first + i + 2 * (lane % 4));
    }
  }
}
