/* Rows as a source stores them, and how they become records. One reader serves every format. */
#pragma once

#include "gallery/stored.h"
#include "io/source.h"

/* What a row's values become. */
typedef enum {
  USE_AS_NUMBERS,    /* numbers of the shape's type */
  USE_AS_PACKED,     /* bits, byte for byte */
  USE_AS_BYTES,      /* eight bits each, though they are stored in a wider type */
  USE_AS_BITS,       /* a bit each; any value but 1 and `clear_value` is an error */
  USE_AS_SIGNS,      /* a bit each, set where the value is above zero */
  USE_DIGITS_AS_BITS /* a bit for each of `hex_digits` */
} ValueUse;

typedef struct {
  Source *source;
  guint64 offset, records;
  Stored stored;
  guint64 values;        /* in a stored row */
  gboolean counted;      /* each row starts with `values` as an int32 */
  guint64 column_length; /* the rows in the file where it is stored column by column, else 0 */
  guint32 hex_digits;    /* where the rows were decoded from hex, else 0 */

  /* The members below say how a record is made of a row, in the order in which they apply. */
  guint skipped;  /* values at the start of a row that are no part of the record */
  GBytes *places; /* NULL, or for each of the other values a guint32: where it lies after those skipped */
  ValueUse use;
  gboolean may_round;
  int clear_value; /* 0 or -1 */
  gboolean swaps_words, adds_128;
  /* To suit another file's order. A rotation is that of `bytes_rotate`, made while the first bit is a byte's highest.
   */
  gboolean reverses_bits;
  int rotation;
  gboolean reads_as_zeros; /* to suit an empty file that has no width */
  Shape shape;
} Layout;

/* Records as they are, filling `source`, whose reference it takes. */
Layout layout_of_rows(Source *source, Shape shape);
guint64 layout_get_stride(const Layout *layout);
/* The values that make a record. */
guint64 layout_get_width(const Layout *layout);
/* Sets `use` and `shape`. `number_type` matters only for numbers. Fails for an empty or too wide row. */
gboolean layout_set_use(Layout *layout, ValueUse use, ElementType number_type, GError **error);
gboolean layout_read(const Layout *layout, guint64 first, guint64 count, guint8 *into, GError **error);
/* How many rows make a block that is worth one read. */
guint64 layout_get_block_rows(const Layout *layout);
