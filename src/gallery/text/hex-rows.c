#include "gallery/text/hex-rows.h"

#include "gallery/text/cell.h"
#include "support/units.h"

#include <string.h>

gboolean hex_rows_start(HexRows *rows, const Reading *reading, gsize digits, const char *place, GError **error) {
  *rows = (HexRows){.source = reading->source, .digits = digits};
  if (digits > 2 * MAX_RECORD_BYTES)
    return refuse(rows->source, error, "%s: a hash of %s hex digits is above the limit of %s", place,
                  count_text(digits).text, count_text(2 * MAX_RECORD_BYTES).text);
  return TRUE;
}

gboolean hex_rows_decode(HexRows *rows, const char *cell, guint8 *row) {
  const char *digits = cell_skip_hash_prefix(cell);
  gsize length = strlen(digits);
  rows->has_other_digits = rows->has_other_digits || strspn(cell, "01") != strlen(cell);
  return length == rows->digits && length > 0 && hex_decode(digits, length, row);
}

gboolean hex_rows_refuse_width(const HexRows *rows, const char *cell, const char *place, GError **error) {
  return refuse(rows->source, error,
                "%s: the hash has %s hex digits, but the first has %s; all need one width, with their leading zeros",
                place, count_text(cell_count_hex(cell)).text, count_text(rows->digits).text);
}

gboolean hex_rows_finish(const HexRows *rows, Decoded *decoded, GalleryFile *file, GError **error) {
  file->spelling = SPELLING_HEX;
  decoded_take_rows(decoded, shape_of(ELEMENT_BITS, (guint32)(4 * rows->digits)), file);
  file->layout.hex_digits = (guint32)rows->digits;
  /* Alone, zeros and ones score the same as hex and as a bit each, so the other files' width chooses. */
  if (!rows->has_other_digits && decoded->records > 0) {
    file->variants = VARIANT_PACKING;
    file->is_bit_strings = decoded->reading->format->read != hashes_read;
  }
  return reading_interpret(decoded->reading, file, TRUE, error);
}
