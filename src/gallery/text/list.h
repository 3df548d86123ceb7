/* A vector written as a list: "[0.1, 0.2]", "{1,2}", NumPy's "[0.1 0.2]" or "array([0.1, 0.2], dtype=float32)". */
#pragma once

#include "gallery/text/decoded.h"
#include "gallery/text/lines.h"
#include "gallery/text/range.h"

/* Whether a list of numbers opens at the start of `text`. It need not close. */
gboolean list_opens(const char *text);
/* The items of a cell that is meant as a list of numbers, even one that cannot be read; else 0. */
guint list_count_numbers(const char *cell);

/* Gathers lists of one length as records. */
typedef struct {
  Reading *reading;
  guint width;
  gboolean as_bytes; /* bits are kept in bytes, and any other numbers in doubles */
  Range range;
} Lists;

/* Takes the length from the first record's list. `place` is where that is, for messages: "line 3". */
gboolean lists_start(Lists *lists, Reading *reading, const char *first, const char *place, GError **error);
gsize lists_get_row_bytes(const Lists *lists);
/* Fills a row. */
gboolean lists_decode(Lists *lists, const char *cell, const char *place, guint8 *row, GError **error);
gboolean lists_finish(const Lists *lists, Decoded *decoded, GalleryFile *file, GError **error);
