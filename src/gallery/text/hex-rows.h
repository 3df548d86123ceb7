/* Gathers hex hashes of one width as records. */
#pragma once

#include "gallery/text/decoded.h"

/* Zeros suit a file with no record. */
typedef struct {
  const Source *source;
  gsize digits;
  gboolean has_other_digits; /* than 0 and 1, or a prefix such as "0x" */
} HexRows;

/* `place` is where the hash is, for messages: "line 3". */
gboolean hex_rows_start(HexRows *rows, const Reading *reading, gsize digits, const char *place, GError **error);
/* Fills a row, unless the cell is not hex of the rows' width. */
gboolean hex_rows_decode(HexRows *rows, const char *cell, guint8 *row);
gboolean hex_rows_refuse_width(const HexRows *rows, const char *cell, const char *place, GError **error);
gboolean hex_rows_finish(const HexRows *rows, Decoded *decoded, GalleryFile *file, GError **error);
