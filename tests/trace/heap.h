#pragma once

#include <malloc.h>

/* What the process holds from malloc. Under a sanitizer it stays the same, and the leak check stands in. */
static inline size_t heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
