/* What the header of an array says, in the same terms for .npy, .npz, safetensors and HDF5. */
#pragma once

#include "gallery/stored.h"
#include "io/source.h"

typedef enum {
  HOLDS_OTHER,
  HOLDS_NUMBERS,
  HOLDS_BYTE_STRINGS,    /* each padded with zeros, as NumPy's 'S' is */
  HOLDS_UNICODE_STRINGS, /* four bytes a character, as NumPy's 'U' is */
} ArrayHolds;

/* Starts as zeros. */
typedef struct {
  ArrayHolds holds;
  Stored stored;       /* of numbers; of strings, only its byte order counts */
  guint64 value_bytes; /* 0 for other values */
  const char *other;   /* what other values are, for a message: "complex numbers" */
  char type_name[17];  /* as the file spells it, or empty */

  guint axes;
  guint long_axes;       /* of those after the first, how many are longer than 1 */
  guint64 length, width; /* of the first axis, and of all the others together */
  gboolean fortran_order;

  guint64 offset; /* of the first value in its source */
  /* The metric that the file names for the array, or NULL. */
  const char *metric;
  gboolean metric_is_of_bits;
} ArrayHeader;

void array_set_numbers(ArrayHeader *header, Stored stored);
/* Returns FALSE where the array would have more values than can be counted. */
gboolean array_add_axis(ArrayHeader *header, guint64 length);
/* The size of the first `rows` rows, or G_MAXUINT64 where that overflows. */
guint64 array_count_bytes(const ArrayHeader *header, guint64 rows);
/* "3 x 4 float32", "3 strings" */
char *array_dup_text(const ArrayHeader *header);
/* Refuses an array that does not hold numbers in rows. */
gboolean array_check_numbers(const ArrayHeader *header, const Source *source, GError **error);
