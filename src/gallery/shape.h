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
} Shape;

const Element *element_get(ElementType type);
ElementType element_get_type(const Element *element);
Shape shape_of(ElementType type, guint32 dimension);
/* "256 bits", "128 x uint8" */
char *shape_dup_text(Shape shape);
/* Widens `count` numbers of any type but bits and float64, exactly. `from` need not be aligned. */
void elements_to_floats(ElementType type, const void *from, float *into, gsize count);
/* The same, for any type but bits. */
void elements_to_doubles(ElementType type, const void *from, double *into, gsize count);
