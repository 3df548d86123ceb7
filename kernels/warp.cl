/* What NVIDIA's variants share. */

INLINE int from_lane_xor(int value, uint distance) {
  int other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(value), "r"(distance));
  return other;
}
