#include "gallery/bytes.h"

#include "gallery/stored.h"

#include <string.h>

void bytes_swap_words(guint8 *bytes, gsize length, gsize word_bytes) {
  for (guint8 *word = bytes; word < bytes + length; word += word_bytes) {
    for (gsize low = 0, high = word_bytes - 1; low < high; low++, high--) {
      guint8 byte = word[low];
      word[low] = word[high];
      word[high] = byte;
    }
  }
}

void bytes_reverse_bits(guint8 *bytes, gsize length) {
  for (gsize i = 0; i < length; i++) {
    guint byte = bytes[i];
    byte = (byte & 0x0f) << 4 | byte >> 4;
    byte = (byte & 0x33) << 2 | (byte >> 2 & 0x33);
    bytes[i] = (guint8)((byte & 0x55) << 1 | (byte >> 1 & 0x55));
  }
}

static void rotate_left(guint8 *record, gsize length, int bits) {
  guint8 first = record[0];
  for (gsize i = 0; i < length; i++)
    record[i] = (guint8)(record[i] << bits | (i + 1 < length ? record[i + 1] : first) >> (8 - bits));
}

static void rotate_right(guint8 *record, gsize length, int bits) {
  guint8 last = record[length - 1];
  for (gsize i = length; i-- > 0;)
    record[i] = (guint8)(record[i] >> bits | (i > 0 ? record[i - 1] : last) << (8 - bits));
}

void bytes_rotate(guint8 *records, gsize count, gsize record_bytes, int bits) {
  for (gsize row = 0; row < count; row++) {
    if (bits > 0)
      rotate_left(records + row * record_bytes, record_bytes, bits);
    else
      rotate_right(records + row * record_bytes, record_bytes, -bits);
  }
}

void bytes_move_bits(guint8 *records, gsize count, gsize record_bytes, int rotation, gboolean reverses) {
  /* Only a number is padded on the left, so a rotation to the left starts from one, and one to the right ends there. */
  if (rotation > 0)
    bytes_rotate(records, count, record_bytes, rotation);
  if (reverses)
    bytes_reverse_bits(records, count * record_bytes);
  if (rotation < 0)
    bytes_rotate(records, count, record_bytes, rotation);
}

/* The first of the eight bytes goes to the highest bit. */
static guint8 pack_eight(guint64 bools) {
  const guint64 low = G_GUINT64_CONSTANT(0x7f7f7f7f7f7f7f7f);
  guint64 ones = ((((bools & low) + low) | bools) & ~low) >> 7;
  return (guint8)(ones * G_GUINT64_CONSTANT(0x8040201008040201) >> 56);
}

void bytes_pack_bools(const guint8 *bools, gsize count, gsize width, guint8 *into) {
  for (gsize row = 0; row < count; row++) {
    for (gsize i = 0; i < width / 8; i++, bools += 8) {
      guint64 eight = 0;
      memcpy(&eight, bools, sizeof eight);
      *into++ = pack_eight(eight);
    }
    if (width % 8)
      *into++ = pack_eight(little_endian_at(bools, width % 8));
    bools += width % 8;
  }
}

void bytes_unpack_digits(const guint8 *rows, gsize count, gsize digits, guint8 *bools) {
  gsize padding = digits % 2;
  for (gsize row = 0; row < count; row++, rows += (digits + padding) / 2)
    for (gsize place = padding; place < digits + padding; place++)
      *bools++ = rows[place / 2] >> (place % 2 ? 0 : 4) & 1;
}
