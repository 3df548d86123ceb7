/* The files of --record-ids and --probe-ids, as an array of integers or strings. */
#include "gallery/bytes.h"
#include "gallery/text/decoded.h"
#include "support/units.h"

#include <string.h>

#define BLOCK_BYTES (128 * KIB)

static void append_integer(GString *label, const guint8 *bytes, Stored stored) {
  guint64 value = little_endian_at(bytes, stored.bytes);
  gboolean is_negative = stored.kind == 'i' && bytes[stored.bytes - 1] >= 0x80;
  if (is_negative)
    value = (~value & G_MAXUINT64 >> (64 - 8 * stored.bytes)) + 1;
  g_string_append_printf(label, "%s%" G_GUINT64_FORMAT, is_negative ? "-" : "", value);
}

/* Python keeps each byte of a file's name that is not UTF-8 as a lone surrogate, so those turn back into bytes. */
static void append_unicode(GString *label, const guint8 *bytes, gsize length) {
  for (gsize at = 0; at < length; at += sizeof(gunichar)) {
    gunichar character = (gunichar)little_endian_at(bytes + at, sizeof(gunichar));
    if (character == 0)
      return;
    if (character >= 0xdc80 && character <= 0xdcff)
      g_string_append_c(label, (char)(character & 0xff));
    else
      g_string_append_unichar(label, g_unichar_validate(character) ? character : 0xfffd);
  }
}

/* May reorder the bytes of `value`. */
static void spell_label(const ArrayHeader *header, guint8 *value, GString *label) {
  gsize size = header->value_bytes;
  if (header->stored.big_endian)
    bytes_swap_words(value, size, header->holds == HOLDS_NUMBERS ? size : sizeof(gunichar));
  g_string_truncate(label, 0);
  if (header->holds == HOLDS_NUMBERS)
    append_integer(label, value, header->stored);
  else if (header->holds == HOLDS_UNICODE_STRINGS)
    append_unicode(label, value, size);
  else
    g_string_append_len(label, (const char *)value, (gssize)strnlen((const char *)value, size));
}

static gboolean decode_labels(Reading *reading, const ArrayHeader *header, guint64 count, GalleryFile *file,
                              GError **error) {
  g_auto(Decoded) decoded = {reading};
  g_autoptr(GString) label = g_string_new(NULL);
  gsize size = header->value_bytes, step = MIN(divide_up(BLOCK_BYTES, size), count);
  g_autofree guint8 *values = g_malloc(step * size);
  for (guint64 first = 0; first < count; first += step) {
    gsize taken = MIN(step, count - first);
    if (g_cancellable_set_error_if_cancelled(reading->cancellable, error) ||
        !source_read(reading->source, header->offset + first * size, taken * size, values, error))
      return FALSE;
    for (gsize i = 0; i < taken; i++) {
      spell_label(header, values + i * size, label);
      if (!decoded_add_id(&decoded, label->str, label->len, first + i + 1, error))
        return FALSE;
    }
  }
  decoded_take_ids(&decoded, file);
  return TRUE;
}

static gboolean check_labels(const Reading *reading, const ArrayHeader *header, const RiffleGallery *rows,
                             GError **error) {
  gboolean is_label = header->holds == HOLDS_NUMBERS ? stored_is_integer(header->stored) : header->value_bytes > 0;
  g_autofree char *text = array_dup_text(header);
  if (!is_label || header->axes == 0 || header->width != 1)
    return refuse(reading->source, error,
                  "holds %s, but labels are a flat array of integers or strings; save np.asarray(labels, dtype=str)",
                  text);
  guint64 records = riffle_gallery_get_records(rows);
  if (header->length < records || (header->length > records && !riffle_gallery_is_cut_short(rows)))
    return refuse(reading->source, error, "has %s labels for %s records; it needs one for each",
                  count_text(header->length).text, count_text(records).text);
  return TRUE;
}

gboolean array_read_labels(Reading *reading, const RiffleGallery *rows, GalleryFile *file, GError **error) {
  guint64 records = riffle_gallery_get_records(rows);
  ArrayHeader header = {0};
  if (!array_read_header(reading, &header, error) || !check_labels(reading, &header, rows, error))
    return FALSE;
  guint64 end = header.offset + MIN(array_count_bytes(&header, records), G_MAXINT64);
  if (!reading_reach_claim(reading, end + 1, error))
    return FALSE;
  source_stop_unpacking(reading->source);
  if (source_get_size(reading->source) < end)
    return refuse(reading->source, error, "is cut off before the end of its labels; fetch or write it again");
  /* NumPy's usual integers stay in their file, as those of a FAISS index do, since there may be billions. */
  gboolean is_int64 = header.stored.kind == 'i' && header.stored.bytes == sizeof(gint64) && !header.stored.big_endian;
  if (!is_int64)
    return decode_labels(reading, &header, records, file, error);
  file->ids = (Ids){source_ref(reading->source), header.offset};
  file->decoded_bytes = source_get_held_bytes(reading->source);
  return TRUE;
}
