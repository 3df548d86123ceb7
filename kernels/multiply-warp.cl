/* `mma`, on compute capability 8.0 and later: each warp multiplies 16 records by a step of a tile of probes. */

#if NARROWS
#define MULTIPLY "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
#elif defined(DIMENSION)
#define MULTIPLY "mma.sync.aligned.m16n8k32.row.col.s32." TEXT(RECORD_SIGN) "8." TEXT(PROBE_SIGN) "8.s32 "
#else
#define MULTIPLY "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
#endif

INLINE void await_probes(void) {
  await_own_copies();
  barrier(CLK_LOCAL_MEM_FENCE);
}

/* `mma` has finished when it returns. */
#define multiply_begin()
#define multiply_end()
#define products_arrive(products)

INLINE void multiply_column(uint *four, uint4 records, uint first_word, uint second_word) {
  __asm__ volatile(MULTIPLY "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+r"(four[0]), "+r"(four[1]), "+r"(four[2]), "+r"(four[3])
                   : "r"(records.x), "r"(records.y), "r"(records.z), "r"(records.w), "r"(first_word), "r"(second_word));
}

/* Two sets of records share each load of probes. */
INLINE void multiply_both(uint products[2][PRODUCTS], uint4 first, uint4 second, local const uint4 *step, bool adds) {
  if (!adds) {
    UNROLL for (uint i = 0; i < PRODUCTS; i++) products[0][i] = products[1][i] = 0;
  }
  UNROLL for (uint column = 0; column < 16; column += 2) {
    uint words[4];
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(local_address(step + 16 * column + get_local_id(0) % 32))
                     : "memory");
    UNROLL for (uint i = 0; i < 2; i++) {
      multiply_column(products[0] + 4 * (column + i), first, words[2 * i], words[2 * i + 1]);
      multiply_column(products[1] + 4 * (column + i), second, words[2 * i], words[2 * i + 1]);
    }
  }
}
