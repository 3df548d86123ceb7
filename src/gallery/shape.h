/* What one record holds. */
#pragma once

#include "support/choices.h"

typedef enum {
  ELEMENT_BITS,
  ELEMENT_UINT8,
  ELEMENT_INT8,
  ELEMENT_FLOAT16,
  ELEMENT_FLOAT32,
  ELEMENT_FLOAT64,
  ELEMENT_COUNT
} ElementType;

typedef struct {
  Choice choice;
  guint bits;
  gboolean is_float;
} Element;

/* Rows of Element, indexed by ElementType. */
extern const Choices element_choices;

#define MAX_RECORD_BYTES ((gsize)1 << 18)

typedef struct {
  ElementType type;
  guint32 dimension; /* elements, so bits where the type is ELEMENT_BITS */
  gsize record_bytes;
  /* Only of bits: the first half of a record's bytes is its code, of `dimension` bits, and the second is its mask, in
   * the same order. A set bit of the mask allows that bit of the code. The mask's padding is clear. */
  gboolean is_masked;
} Shape;

/* A probe is also tried `shifts` steps each way. A step moves each row of `row_bits` bits by `shift_bits`. */
typedef struct {
  guint64 shifts, shift_bits, row_bits;
} Rotations;

const Element *element_get(ElementType type);
ElementType element_get_type(const Element *element);
Shape shape_of(ElementType type, guint32 dimension);
/* Records of the bits of `code`, each followed by its mask. */
Shape shape_with_masks(Shape code);
/* "256 bits", "12,800 bits with masks", "128 x uint8" */
char *shape_dup_text(Shape shape);
/* Widens `count` numbers of any type but bits and float64, exactly. `from` need not be aligned. */
void elements_to_floats(ElementType type, const void *from, float *into, gsize count);
/* The same, for any type but bits. */
void elements_to_doubles(ElementType type, const void *from, double *into, gsize count);
