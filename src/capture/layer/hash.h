/* XXH3, compiled into the layer. No hash is 0, which in a record means unknown. */
#pragma once

#include <glib.h>

/* Rows of the host's memory, in slices. The pitches are the bytes from one to the next. */
typedef struct {
  const guint8 *first;
  gsize row_bytes, rows, slices;
  gsize row_pitch, slice_pitch;
} HostBox;

static inline HostBox host_stretch(const void *first, gsize bytes) {
  return (HostBox){.first = first, .row_bytes = bytes, .rows = 1, .slices = 1};
}

/* As OpenCL has it, a pitch of 0 means that the rows, or the slices, are packed. */
HostBox host_box(const void *first, const size_t *sides, gsize element_bytes, gsize row_pitch, gsize slice_pitch);
static inline gsize host_box_get_bytes(const HostBox *box) {
  return box->row_bytes * box->rows * box->slices;
}

/* From its first byte to its last. */
gsize host_box_get_span(const HostBox *box);
/* Whether they share a byte. Rows that only interleave do not. It takes a step for each row of the first. */
gboolean host_boxes_overlap(const HostBox *box, const HostBox *other);
/* A faulty program may free a read's memory without ever waiting for it, and must not crash for being watched. */
gboolean host_box_is_mapped(const HostBox *box);

/* The same for the same bytes, however they are cut into rows. */
guint64 hash_box(const HostBox *box);
/* The hash of something made of parts, given the hash of those before. */
guint64 hash_more(guint64 before, const void *part, gsize bytes);
