#include "capture/layer/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

HostBox host_box(const void *first, const size_t *sides, gsize element_bytes, gsize row_pitch, gsize slice_pitch) {
  HostBox box = {.first = first, .row_bytes = sides[0] * element_bytes, .rows = sides[1], .slices = sides[2]};
  box.row_pitch = row_pitch ? row_pitch : box.row_bytes;
  box.slice_pitch = slice_pitch ? slice_pitch : box.row_pitch * box.rows;
  return box;
}

gsize host_box_get_span(const HostBox *box) {
  if (host_box_get_bytes(box) == 0)
    return 0;
  return (box->slices - 1) * box->slice_pitch + (box->rows - 1) * box->row_pitch + box->row_bytes;
}

guint64 hash_box(const HostBox *box) {
  gsize bytes = host_box_get_bytes(box);
  if (host_box_get_span(box) == bytes)
    return hash_more(0, box->first, bytes);
  XXH3_state_t state = {0};
  XXH3_64bits_reset(&state);
  for (gsize slice = 0; slice < box->slices; slice++) {
    for (gsize row = 0; row < box->rows; row++)
      XXH3_64bits_update(&state, box->first + slice * box->slice_pitch + row * box->row_pitch, box->row_bytes);
  }
  guint64 hash = XXH3_64bits_digest(&state);
  return MAX(hash, 1);
}

guint64 hash_more(guint64 before, const void *part, gsize bytes) {
  guint64 hash = XXH3_64bits_withSeed(part, bytes, before);
  return MAX(hash, 1);
}
