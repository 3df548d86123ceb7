#include "gallery/shape.h"

#include "support/units.h"

#include <math.h>
#include <string.h>

static const Element elements[] = {
    [ELEMENT_BITS] = {.choice = {"bits", "Packed bits, eight to a byte"}, .bits = 1},
    [ELEMENT_UINT8] = {.choice = {"uint8", "Whole numbers from 0 to 255"}, .bits = 8},
    [ELEMENT_INT8] = {.choice = {"int8", "Whole numbers from -128 to 127"}, .bits = 8},
    [ELEMENT_FLOAT16] = {.choice = {"float16", "Half-precision floats"}, .bits = 16, .is_float = TRUE},
    [ELEMENT_FLOAT32] = {.choice = {"float32", "Single-precision floats"}, .bits = 32, .is_float = TRUE},
    [ELEMENT_FLOAT64] = {.choice = {"float64", "Double-precision floats"}, .bits = 64, .is_float = TRUE},
};

const Choices element_choices = CHOICES("type", elements);

const Element *element_get(ElementType type) {
  return &elements[type];
}

ElementType element_get_type(const Element *element) {
  return (ElementType)(element - elements);
}

Shape shape_of(ElementType type, guint32 dimension) {
  return (Shape){
      .type = type, .dimension = dimension, .record_bytes = divide_up((guint64)dimension * elements[type].bits, 8)};
}

Shape shape_with_masks(Shape code) {
  return (Shape){
      .type = ELEMENT_BITS, .dimension = code.dimension, .record_bytes = 2 * code.record_bytes, .is_masked = TRUE};
}

char *shape_dup_text(Shape shape) {
  if (shape.is_masked)
    return g_strdup_printf("%s bits with masks", count_text(shape.dimension).text);
  if (shape.type == ELEMENT_BITS)
    return g_strdup_printf("%u bits", shape.dimension);
  return g_strdup_printf("%u x %s", shape.dimension, elements[shape.type].choice.name);
}

static float widen_half(guint16 half) {
  guint32 magnitude = half & 0x7fffU;
  /* The fields move into place, and a multiplication corrects the exponent's bias, for subnormals too. */
  guint32 bits = (half & 0x8000U) << 16 | magnitude << 13 | (magnitude >= 0x7c00 ? 0x7f800000U : 0);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value * 0x1p112F;
}

/* Pieces of a fixed size let the compiler use vector instructions. */
static void widen_halves(const guint8 *bytes, float *into, gsize count) {
  guint16 halves[16];
  gsize done = 0;
  for (; done + G_N_ELEMENTS(halves) <= count; done += G_N_ELEMENTS(halves)) {
    memcpy(halves, bytes + 2 * done, sizeof halves);
    for (gsize i = 0; i < G_N_ELEMENTS(halves); i++)
      into[done + i] = widen_half(GUINT16_FROM_LE(halves[i]));
  }
  for (; done < count; done++)
    into[done] = widen_half((guint16)(bytes[2 * done] | bytes[2 * done + 1] << 8));
}

void elements_to_floats(ElementType type, const void *from, float *into, gsize count) {
  const guint8 *bytes = from;
  switch (type) {
  case ELEMENT_UINT8:
    for (gsize i = 0; i < count; i++)
      into[i] = bytes[i];
    break;
  case ELEMENT_INT8:
    for (gsize i = 0; i < count; i++)
      into[i] = (gint8)bytes[i];
    break;
  case ELEMENT_FLOAT16:
    widen_halves(bytes, into, count);
    break;
  case ELEMENT_FLOAT32:
    memcpy(into, from, count * sizeof *into);
    break;
  default:
    g_assert_not_reached();
  }
}

void elements_to_doubles(ElementType type, const void *from, double *into, gsize count) {
  if (type == ELEMENT_FLOAT64) {
    memcpy(into, from, count * sizeof *into);
    return;
  }
  float floats[64];
  for (gsize done = 0; done < count; done += G_N_ELEMENTS(floats)) {
    gsize piece = MIN(G_N_ELEMENTS(floats), count - done);
    elements_to_floats(type, (const guint8 *)from + done * elements[type].bits / 8, floats, piece);
    for (gsize i = 0; i < piece; i++)
      into[done + i] = floats[i];
  }
}
