#include "gallery/text/range.h"

#include "gallery/stored.h"
#include "gallery/text/cell.h"

#include <math.h>

/* Sums of whole numbers are exact in float32 up to here. */
#define MAX_EXACT_SINGLE 0x1p24

const char *range_find_fault(const Range *range, gboolean as_bytes, const char *cell, double value) {
  if (as_bytes) {
    gboolean is_signed = value < 0 || range->least < 0;
    gboolean fits =
        value == floor(value) && value >= G_MININT8 && MAX(value, range->most) <= (is_signed ? G_MAXINT8 : G_MAXUINT8);
    return fits ? NULL : "is neither a bit nor a byte, so the file holds vectors; use a metric such as --metric l2";
  }
  gboolean is_beyond = fabs(value) >= MAX_EXACT_INTEGER && cell_count_integer(cell) > 0 &&
                       g_ascii_strtoull(cell + (*cell == '-'), NULL, 10) > MAX_EXACT_INTEGER;
  return is_beyond ? "is beyond 2^53, the limit for exact integers; write it with a decimal point to round it" : NULL;
}

void range_note(Range *range, const char *cell, double value) {
  if (!isfinite(value))
    return;
  range->least = MIN(range->least, value);
  range->most = MAX(range->most, value);
  range->has_fractions |= value != floor(value);
  range->needs_double = range->needs_double || !cell_fits_single(cell, value);
}

/* Whole numbers are expected to give exact scores, so theirs must fit float32 too. Every file is held to the same
 * range, which makes that true of any two. */
gboolean range_fits_single(Range range, guint values) {
  double span = sqrt(MAX_EXACT_SINGLE / MAX(values, 1));
  return !range.needs_double && (range.has_fractions || (range.least >= -span / 4 && range.most <= span * 3 / 4));
}
