#include "gallery/stored.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

Stored stored_of(ElementType type) {
  const Element *element = element_get(type);
  if (element->is_float)
    return (Stored){'f', (guint8)(element->bits / 8)};
  return (Stored){type == ELEMENT_INT8 ? 'i' : 'u', 1};
}

ElementType stored_get_number_type(Stored stored) {
  if (stored.bytes == 1)
    return stored.kind == 'i' ? ELEMENT_INT8 : ELEMENT_UINT8;
  if (stored.kind == STORED_BFLOAT)
    return ELEMENT_FLOAT32;
  if (stored.kind != 'f' || stored.bytes == sizeof(double))
    return ELEMENT_FLOAT64;
  return stored.bytes == sizeof(float) ? ELEMENT_FLOAT32 : ELEMENT_FLOAT16;
}

/* A loop for each type lets the compiler convert several values at once. */
#define WIDEN(Type, from, count, into)                                                                                 \
  for (gsize at = 0; at < (count); at++) {                                                                             \
    Type value;                                                                                                        \
    memcpy(&value, (from) + at * sizeof value, sizeof value);                                                          \
    (into)[at] = (double)value;                                                                                        \
  }

static void widen_unsigned(gsize bytes, const guint8 *restrict from, gsize count, double *restrict into) {
  if (bytes == 1)
    WIDEN(guint8, from, count, into)
  else if (bytes == 2)
    WIDEN(guint16, from, count, into)
  else if (bytes == 4)
    WIDEN(guint32, from, count, into)
  else
    WIDEN(guint64, from, count, into)
}

static void widen_signed(gsize bytes, const guint8 *restrict from, gsize count, double *restrict into) {
  if (bytes == 1)
    WIDEN(gint8, from, count, into)
  else if (bytes == 2)
    WIDEN(gint16, from, count, into)
  else if (bytes == 4)
    WIDEN(gint32, from, count, into)
  else
    WIDEN(gint64, from, count, into)
}

static double widen_half(const guint8 *half) {
  float value = 0;
  elements_to_floats(ELEMENT_FLOAT16, half, &value, 1);
  return value;
}

void bfloats_to_floats(const guint8 *restrict from, gsize count, guint8 *restrict into) {
  for (gsize i = 0; i < count; i++) {
    guint16 upper = 0;
    memcpy(&upper, from + i * sizeof upper, sizeof upper);
    guint32 bits = (guint32)upper << 16;
    memcpy(into + i * sizeof bits, &bits, sizeof bits);
  }
}

static void widen_bfloats(const guint8 *from, gsize count, double *into) {
  for (gsize i = 0; i < count; i++) {
    float value = 0;
    bfloats_to_floats(from + 2 * i, 1, (guint8 *)&value);
    into[i] = value;
  }
}

static gsize find_beyond_exact(gboolean is_signed, const guint8 *from, gsize count) {
  for (gsize i = 0; i < count; i++) {
    gint64 value = 0;
    memcpy(&value, from + i * sizeof value, sizeof value);
    if (value > MAX_EXACT_INTEGER || value < (is_signed ? -MAX_EXACT_INTEGER : 0))
      return i;
  }
  return count;
}

gsize stored_to_doubles(Stored stored, const guint8 *from, gsize count, double *into) {
  if (stored.kind == 'i')
    widen_signed(stored.bytes, from, count, into);
  else if (stored.kind == STORED_BFLOAT)
    widen_bfloats(from, count, into);
  else if (stored.kind != 'f')
    widen_unsigned(stored.bytes, from, count, into);
  else if (stored.bytes == sizeof(double))
    memcpy(into, from, count * sizeof *into);
  else if (stored.bytes == sizeof(float))
    WIDEN(float, from, count, into)
  else
    for (gsize i = 0; i < count; i++)
      into[i] = widen_half(from + 2 * i);
  return stored_is_integer(stored) && stored.bytes == 8 ? find_beyond_exact(stored.kind == 'i', from, count) : count;
}

/* Rounds to the nearest half, and ties to even. A fraction that rounds up to 1024 carries into the exponent. */
static guint16 narrow_to_half(double value) {
  if (isnan(value))
    return HALF_NAN;
  double magnitude = MIN(fabs(value), 0x1p16);
  int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
  int bits = (exponent + 14) * 1024 + (int)nearbyint(ldexp(magnitude, 10 - exponent));
  return (guint16)(MIN(bits, HALF_INFINITY) | (signbit(value) ? HALF_SIGN : 0));
}

/* Returns the value as it was stored. */
static inline double narrow(double value, ElementType type, guint8 *into) {
  if (type == ELEMENT_FLOAT64) {
    memcpy(into, &value, sizeof value);
    return value;
  }
  if (type == ELEMENT_FLOAT32) {
    float single = (float)value;
    memcpy(into, &single, sizeof single);
    return single;
  }
  if (type == ELEMENT_FLOAT16) {
    guint16 half = narrow_to_half(value);
    memcpy(into, &half, sizeof half);
    return widen_half(into);
  }
  int least = type == ELEMENT_INT8 ? G_MININT8 : 0;
  int whole = value >= least && value <= least + G_MAXUINT8 ? (int)value : 0;
  *into = (guint8)whole;
  return whole;
}

gsize doubles_to_elements(const double *from, gsize count, ElementType type, gboolean may_round, guint8 *into) {
  const Element *element = element_get(type);
  gsize size = element->bits / 8, first_changed = count;
  for (gsize i = 0; i < count; i++) {
    double kept = narrow(from[i], type, into + i * size);
    if (kept != from[i] && !isnan(kept) && !(may_round && element->is_float && isfinite(kept)))
      first_changed = MIN(first_changed, i);
  }
  return first_changed;
}
