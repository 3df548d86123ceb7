/* `wgmma`, on compute capability 9.0 alone: four warps together multiply 64 records by a step of a tile of probes, and
 * go on while the tensor cores work. */

/* The compiler does not take these instructions, so they pass through it as comments. src/device/hopper.c uncovers
 * them. */
#define HOPPER(instruction) "//hopper " instruction "\n"

#if NARROWS
#define MULTIPLY "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
#define UNSCALED ", 1, 1, 0"
#elif defined(DIMENSION)
#define MULTIPLY "wgmma.mma_async.sync.aligned.m64n128k32.s32." TEXT(RECORD_SIGN) "8." TEXT(PROBE_SIGN) "8 "
#define UNSCALED ""
#else
#define MULTIPLY "wgmma.mma_async.sync.aligned.m64n128k256.s32.b1.b1.and.popc "
#define UNSCALED ""
#endif

#define PRODUCT_NAMES                                                                                                  \
  "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, "    \
  "%24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, "     \
  "%46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}"
#define OPERANDS_4(use, at) use((at)[0]), use((at)[1]), use((at)[2]), use((at)[3])
#define OPERANDS_16(use, at)                                                                                           \
  OPERANDS_4(use, at), OPERANDS_4(use, at + 4), OPERANDS_4(use, at + 8), OPERANDS_4(use, at + 12)
#define OPERANDS_64(use, at)                                                                                           \
  OPERANDS_16(use, at), OPERANDS_16(use, at + 16), OPERANDS_16(use, at + 32), OPERANDS_16(use, at + 48)
#define RECORD_OPERANDS(records) "r"(records.x), "r"(records.y), "r"(records.z), "r"(records.w)

/* Tensor cores read local memory by another path than ordinary loads, which needs a fence of its own. */
INLINE void await_probes(void) {
  await_own_copies();
  __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

/* In units of 16 bytes: the step's address, the way from a probe's first half to its second, and that to the next eight
 * probes. */
INLINE ulong descriptor_of(local const uint4 *step) {
  return upsample(16U, 8U << 16 | (local_address(step) & 0x3ffff) >> 4);
}

INLINE void multiply_begin(void) {
  __asm__ volatile(HOPPER("wgmma.fence.sync.aligned;")::: "memory");
}

INLINE void multiply_end(void) {
  __asm__ volatile(HOPPER("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")::: "memory");
}

/* Keeps the compiler from reading the products before `multiply_end`. */
INLINE void products_arrive(uint *products) {
  __asm__ volatile("" : OPERANDS_64("+r", products));
}

INLINE void multiply_anew(uint *products, uint4 records, local const uint4 *step) {
  __asm__ volatile(HOPPER(MULTIPLY PRODUCT_NAMES ", {%64, %65, %66, %67}, %68, 0" UNSCALED ";")
                   : OPERANDS_64("=r", products)
                   : RECORD_OPERANDS(records), "l"(descriptor_of(step)));
}

INLINE void multiply(uint *products, uint4 records, local const uint4 *step, bool adds) {
  __asm__ volatile(HOPPER("{.reg .pred adds; setp.ne.b32 adds, %69, 0; " MULTIPLY PRODUCT_NAMES
                          ", {%64, %65, %66, %67}, %68, adds" UNSCALED ";}")
                   : OPERANDS_64("+r", products)
                   : RECORD_OPERANDS(records), "l"(descriptor_of(step)), "r"((uint)adds));
}

INLINE void multiply_both(uint products[2][PRODUCTS], uint4 first, uint4 second, local const uint4 *step, bool adds) {
  multiply(products[0], first, step, adds);
  multiply(products[1], second, step, adds);
}
