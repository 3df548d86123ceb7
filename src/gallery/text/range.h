/* What the numbers of some text have been so far, which decides the type that holds them. */
#pragma once

#include <glib.h>

/* Starts as zeros. */
typedef struct {
  double least, most;
  gboolean has_fractions, needs_double;
} Range;

/* Why a cell's number cannot be kept beside those of `range`, in a byte or else in a double; or NULL. */
const char *range_find_fault(const Range *range, gboolean as_bytes, const char *cell, double value);
void range_note(Range *range, const char *cell, double value);
/* Whether float32 is right for records that have this many values. */
gboolean range_fits_single(Range range, guint values);
