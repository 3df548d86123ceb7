#include "capture/layer/hash.h"

#include "layer/entry.h"

#define XXH_INLINE_ALL
#include <sys/mman.h>
#include <unistd.h>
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

/* The address of the box's first byte at or after `address`, or G_MAXSIZE if it has none. */
static guintptr find_byte_from(const HostBox *box, guintptr address) {
  guintptr first = (guintptr)box->first;
  if (address <= first)
    return first;
  gsize row_pitch = MAX(box->row_pitch, box->row_bytes);
  gsize slice_pitch = MAX(box->slice_pitch, MAX(row_pitch * box->rows, 1));
  gsize slice = (address - first) / slice_pitch;
  gsize in_slice = (address - first) % slice_pitch;
  gsize row = in_slice / row_pitch;
  if (slice >= box->slices)
    return G_MAXSIZE;
  if (row < box->rows && in_slice % row_pitch < box->row_bytes)
    return address;
  if (row + 1 < box->rows)
    return first + slice * slice_pitch + (row + 1) * row_pitch;
  return slice + 1 < box->slices ? first + (slice + 1) * slice_pitch : G_MAXSIZE;
}

gboolean host_boxes_overlap(const HostBox *box, const HostBox *other) {
  guintptr first = (guintptr)box->first, other_first = (guintptr)other->first;
  gsize span = host_box_get_span(box), other_span = host_box_get_span(other);
  if (span == 0 || other_span == 0 || first >= other_first + other_span || other_first >= first + span)
    return FALSE;
  for (gsize slice = 0; slice < box->slices; slice++) {
    for (gsize row = 0; row < box->rows; row++) {
      guintptr start = first + slice * box->slice_pitch + row * box->row_pitch;
      if (find_byte_from(other, start) < start + box->row_bytes)
        return TRUE;
    }
  }
  return FALSE;
}

gboolean host_box_is_mapped(const HostBox *box) {
  DEFER_CANCELLATION();
  guintptr into_page = (guintptr)box->first % (guintptr)sysconf(_SC_PAGESIZE);
  return msync((void *)(box->first - into_page), into_page + host_box_get_span(box), MS_ASYNC) == 0;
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
