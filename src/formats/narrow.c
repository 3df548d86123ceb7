#include "formats/narrow.h"

#include <math.h>
#include <string.h>

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00

/* Drops the digits that do not fit. */
static guint16 half_of(double value) {
  guint16 sign = signbit(value) ? HALF_SIGN : 0;
  double magnitude = fabs(value);
  if (isnan(value))
    return HALF_NAN;
  if (magnitude >= 0x1p16)
    return sign | HALF_INFINITY;
  if (magnitude < 0x1p-14)
    return sign | (guint16)(magnitude * 0x1p24);
  int exponent = 0;
  double fraction = frexp(magnitude, &exponent);
  return sign | (guint16)((exponent + 14) << 10) | (guint16)(fraction * 2048 - 1024);
}

gboolean narrow_exactly(double value, ElementType type, void *into) {
  switch (type) {
  case ELEMENT_UINT8:
    *(guint8 *)into = (guint8)fmin(fmax(value, 0), G_MAXUINT8);
    break;
  case ELEMENT_INT8:
    *(gint8 *)into = (gint8)fmin(fmax(value, G_MININT8), G_MAXINT8);
    break;
  case ELEMENT_FLOAT16:
    memcpy(into, &(guint16){half_of(value)}, sizeof(guint16));
    break;
  case ELEMENT_FLOAT32:
    memcpy(into, &(float){(float)value}, sizeof(float));
    break;
  case ELEMENT_FLOAT64:
    memcpy(into, &value, sizeof value);
    break;
  default:
    g_assert_not_reached();
  }
  double stored = 0;
  elements_to_doubles(type, into, &stored, 1);
  return stored == value || (isnan(stored) && isnan(value));
}
