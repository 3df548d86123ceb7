/* Values as files store them, and their conversions. */
#pragma once

#include "gallery/shape.h"

/* A double holds every whole number up to this one. */
#define MAX_EXACT_INTEGER (G_GINT64_CONSTANT(1) << 53)

/* The kind of bfloat16, which is the upper half of a float32. NumPy has no letter for it. */
#define STORED_BFLOAT 'B'

typedef struct {
  char kind; /* as NumPy has it: 'b' for bool, 'u', 'i' or 'f'; or STORED_BFLOAT */
  guint8 bytes;
  gboolean big_endian;
} Stored;

/* Bits are stored as bytes. */
Stored stored_of(ElementType type);
/* The narrowest type of number that the scan has for such values. */
ElementType stored_get_number_type(Stored stored);

static inline gboolean stored_is_integer(Stored stored) {
  return stored.kind == 'u' || stored.kind == 'i';
}

/* These take values in the host's byte order, which need not be aligned. Both convert all `count` values, and return
 * the index of the first that changed, or else `count`. */
gsize stored_to_doubles(Stored stored, const guint8 *from, gsize count, double *into);
/* With `may_round`, a float counts as changed only if it overflows. */
gsize doubles_to_elements(const double *from, gsize count, ElementType type, gboolean may_round, guint8 *into);

/* Exact. Neither side need be aligned. */
void bfloats_to_floats(const guint8 *from, gsize count, guint8 *into);

/* `length` is at most 8. */
static inline guint64 little_endian_at(const guint8 *bytes, gsize length) {
  guint64 value = 0;
  for (gsize i = 0; i < length; i++)
    value |= (guint64)bytes[i] << 8 * i;
  return value;
}
