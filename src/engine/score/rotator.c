#include "engine/score/rotator.h"

#include <string.h>

struct Rotator {
  Shape shape;
  Rotations rotations;
  guint32 *places; /* of each bit, as `gallery_dup_bit_places` gives them */
  BitOrder order;  /* known where rows are whole bytes in their own order, and can be moved a byte at a time */
};

static gboolean lies_in_order(const Rotator *rotator, guint32 flipped_bits) {
  for (guint32 bit = 0; bit < rotator->shape.dimension; bit++) {
    if (rotator->places[bit] != (bit ^ flipped_bits))
      return FALSE;
  }
  return rotator->rotations.row_bits % 8 == 0;
}

Rotator *rotator_new(const RiffleGallery *gallery, Rotations rotations, GError **error) {
  guint32 *places = gallery_dup_bit_places(gallery, error);
  if (!places)
    return NULL;
  Rotator *rotator = g_new(Rotator, 1);
  *rotator = (Rotator){.shape = gallery_get_shape(gallery), .rotations = rotations, .places = places};
  if (lies_in_order(rotator, 7))
    rotator->order = BIT_ORDER_MSB;
  else if (lies_in_order(rotator, 0))
    rotator->order = BIT_ORDER_LSB;
  return rotator;
}

void rotator_free(Rotator *rotator) {
  g_free(rotator->places);
  g_free(rotator);
}

guint32 rotator_count(const Rotator *rotator) {
  return rotator ? (guint32)(2 * rotator->rotations.shifts + 1) : 1;
}

/* A byte of the result is the start of one byte of the row, after the end of the byte before that. */
static void move_bytes(const Rotator *rotator, const guint8 *plane, guint64 distance, guint8 *into) {
  gsize length = rotator->rotations.row_bits / 8, bits = distance % 8;
  for (gsize row = 0; row < rotator->shape.dimension / 8; row += length) {
    gsize from = (length - distance / 8) % length;
    guint before = plane[row + (from + length - 1) % length];
    for (gsize i = 0; i < length; i++) {
      guint byte = plane[row + from];
      into[row + i] =
          (guint8)(rotator->order == BIT_ORDER_MSB ? (before << 8 | byte) >> bits : (byte << 8 | before) >> (8 - bits));
      before = byte;
      from = from + 1 == length ? 0 : from + 1;
    }
  }
}

static void move_bits(const Rotator *rotator, const guint8 *plane, guint64 distance, guint8 *into) {
  guint64 length = rotator->rotations.row_bits;
  for (guint64 bit = 0; bit < rotator->shape.dimension; bit++) {
    guint32 from = rotator->places[bit], to = rotator->places[bit - bit % length + (bit + distance) % length];
    into[to / 8] |= (plane[from / 8] >> from % 8 & 1) << to % 8;
  }
}

void rotator_apply(const Rotator *rotator, const guint8 *row, gint32 steps, guint8 *into) {
  gint64 length = (gint64)rotator->rotations.row_bits;
  guint64 distance = (guint64)((steps * (gint64)rotator->rotations.shift_bits % length + length) % length);
  gsize record_bytes = rotator->shape.record_bytes, plane_bytes = record_bytes / (rotator->shape.is_masked ? 2 : 1);
  memset(into, 0, record_bytes);
  for (gsize plane = 0; plane < record_bytes; plane += plane_bytes) {
    if (rotator->order == BIT_ORDER_UNKNOWN)
      move_bits(rotator, row + plane, distance, into + plane);
    else
      move_bytes(rotator, row + plane, distance, into + plane);
  }
}
