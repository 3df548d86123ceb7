/* Rearranging the bits and bytes of records. */
#pragma once

#include <glib.h>

/* Reverses the bytes of each word. */
void bytes_swap_words(guint8 *bytes, gsize length, gsize word_bytes);
/* Reverses the bits of each byte. */
void bytes_reverse_bits(guint8 *bytes, gsize length);
/* Rotates each record, as one big-endian number, towards its first byte. `bits` is from -7 to 7. */
void bytes_rotate(guint8 *records, gsize count, gsize record_bytes, int bits);
/* Does both of those, such that the rotation is made while the first bit is a byte's highest. */
void bytes_move_bits(guint8 *records, gsize count, gsize record_bytes, int rotation, gboolean reverses);
/* Packs rows of `width` bools as np.packbits does. Any byte but zero is true. */
void bytes_pack_bools(const guint8 *bools, gsize count, gsize width, guint8 *into);
/* Takes the lowest bit of each of the last `digits` hex digits of each row, as a bool. */
void bytes_unpack_digits(const guint8 *rows, gsize count, gsize digits, guint8 *bools);
