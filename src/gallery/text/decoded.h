/* Gathers the records and ids that a text reader decodes, and makes a GalleryFile of them. Starts with only `reading`
 * set. */
#pragma once

#include "gallery/reader.h"
#include "io/byte-buffer.h"

typedef struct {
  Reading *reading;
  guint64 records;
  ByteBuffer rows, id_text, id_ends;
  gboolean has_warned;
} Decoded;

void decoded_clear(Decoded *decoded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decoded, decoded_clear)

/* Returns the room for one more record. */
guint8 *decoded_add_row(Decoded *decoded, gsize bytes, GError **error);
/* For every record, or for none. */
gboolean decoded_add_id(Decoded *decoded, const char *id, gsize length, guint64 line, GError **error);

/* Empties `buffer`, and counts its bytes as held by `file`. */
Source *decoded_steal_source(Decoded *decoded, ByteBuffer *buffer, GalleryFile *file);
void decoded_take_ids(Decoded *decoded, GalleryFile *file);
/* Takes the ids too. A shape of dimension 0 suits a file with no record. */
void decoded_take_rows(Decoded *decoded, Shape shape, GalleryFile *file);
