/* What the caller says about the files that it opens. */
#pragma once

#include "gallery/shape.h"
#include "riffle.h"

/* Whether the records are wanted as bits or as vectors, for files that could hold either. */
typedef enum {
  CONTENT_UNKNOWN,
  CONTENT_BITS,
  CONTENT_VECTORS,
} Content;

typedef enum {
  TYPE_NUMBERS,     /* values become numbers of the row's `element` */
  TYPE_BITS,        /* integers are packed bits, byte for byte as stored */
  TYPE_WORDS,       /* integers are packed bits, and each is a number, whatever its byte order */
  TYPE_OFFSET_BITS, /* int8 values are packed bits less 128 */
  TYPE_BOOL,        /* each value is a bit, set where the value is above zero */
} TypeKind;

/* A value of --type. */
typedef struct {
  Choice choice;
  TypeKind kind;
  ElementType element;
} ValueType;

typedef enum {
  HEADER_UNKNOWN,
  HEADER_YES,
  HEADER_NO,
} HeaderAnswer;

/* Which end of a byte holds a record's first bit. */
typedef enum {
  BIT_ORDER_UNKNOWN,
  BIT_ORDER_MSB,
  BIT_ORDER_LSB,
} BitOrder;

/* A value of an option that picks a member of an enum, or a character. */
typedef struct {
  Choice choice;
  int value;
} Answer;

/* Rows of Format, of ValueType, and of Answer for the other three. */
extern const Choices format_choices, value_type_choices, header_choices, bit_order_choices, decimal_mark_choices;

/* Zero or NULL means not given. */
typedef struct {
  const Choice *format;
  const ValueType *type;
  gboolean type_is_for_raw; /* so other formats ignore it */
  guint64 record_bytes, skip_bytes;
  BitOrder bit_order;
  const char *separator, *column, *id_column;
  char decimal_mark;
  HeaderAnswer header;
  gboolean header_is_inherited; /* it was said of the gallery, and these are its probes */
  const char *ids_path, *masks_path;
  gboolean has_limit;
  guint64 limit;
  Content content;
  const RiffleGallery *partner; /* the gallery, where these are its probes or its updates */
} ReadOptions;
