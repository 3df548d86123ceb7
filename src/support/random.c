#include "support/random.h"

#include <string.h>

void random_fill(guint64 seed, guint64 offset, guint8 *into, gsize length) {
  while (length > 0) {
    guint64 word = GUINT64_TO_LE(random_at(seed, offset / 8));
    gsize skip = offset % 8;
    gsize taken = MIN(8 - skip, length);
    /* A copy of constant size is one store. */
    if (G_LIKELY(taken == 8))
      memcpy(into, &word, 8);
    else
      memcpy(into, (const guint8 *)&word + skip, taken);
    into += taken;
    offset += taken;
    length -= taken;
  }
}
