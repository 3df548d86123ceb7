/* The files of --record-ids and --probe-ids: a label a line, or an array. */
#include "gallery/text/cell.h"
#include "gallery/text/decoded.h"
#include "gallery/text/lines.h"

#include <string.h>

static void drop_empty_labels(Decoded *decoded) {
  guint64 *ends = (guint64 *)decoded->id_ends.bytes, kept = 0;
  for (gsize i = 0; i < decoded->id_ends.length / sizeof *ends; i++)
    if (ends[i] > (kept > 0 ? ends[kept - 1] : 0))
      ends[kept++] = ends[i];
}

static void trim(Line *line) {
  for (; line->length > 0 && g_ascii_isspace(line->text[0]); line->length--)
    line->text++;
  while (line->length > 0 && g_ascii_isspace(line->text[line->length - 1]))
    line->length--;
}

/* R heads a vector with "x", and np.savetxt starts its header with "# ". */
static gboolean looks_like_header(const Line *line) {
  g_autofree char *text = g_strndup(line->text, line->length);
  if (g_str_equal(text, "\"x\"") || g_str_has_prefix(text, "# "))
    return TRUE;
  return cell_rank_as_id_name(g_strstrip(g_strdelimit(text, "\"", ' '))) > ID_NAME_VAGUE &&
         !strpbrk(text, G_CSET_DIGITS);
}

static gboolean refuse_count(const Reading *reading, guint64 labels, guint64 records, GError **error) {
  return refuse(reading->source, error, "has %s labels for %s records; it needs one a line, with no header",
                count_text(labels).text, count_text(records).text);
}

/* Counts the labels that follow those in use, since their number can show that the file has a header. */
static gboolean check_rest(const Reading *reading, Lines *lines, const RiffleGallery *rows, GError **error) {
  guint64 records = riffle_gallery_get_records(rows), unlimited = gallery_count_unlimited(rows), filled = records;
  if (unlimited == RECORDS_UNKNOWN)
    return TRUE;
  for (Line line; lines_next(lines, &line);) {
    trim(&line);
    filled += line.length > 0;
  }
  if (!lines_check(lines, error))
    return FALSE;
  if (!gallery_suits_list_length(rows, filled))
    return refuse_count(reading, filled, filled > unlimited ? unlimited : records, error);
  return TRUE;
}

static gboolean read_lines(Reading *reading, const RiffleGallery *rows, GalleryFile *file, GError **error) {
  g_autoptr(Lines) lines = lines_new(reading);
  g_auto(Decoded) decoded = {reading};
  gboolean limited = riffle_gallery_is_cut_short(rows), may_have_header = FALSE;
  guint64 records = riffle_gallery_get_records(rows), count = 0, filled = 0, last_filled = 0;
  for (Line line; !(limited && count == records) && lines_next(lines, &line); count++) {
    trim(&line);
    gboolean blank = line.length == 0;
    may_have_header = count == 0 ? looks_like_header(&line) : may_have_header;
    /* Otherwise the count of labels shows whether such a line is one. */
    if (limited && (blank || may_have_header))
      return refuse_line(
          reading, line.number, error,
          "is empty or looks like a header, and under --limit nothing shows whether it is a label; delete it, "
          "or label that record");
    filled += !blank;
    last_filled = blank ? last_filled : line.number;
    if (filled <= records && !decoded_add_id(&decoded, line.text, line.length, line.number, error))
      return FALSE;
  }
  if (!lines_check(lines, error))
    return FALSE;
  if (may_have_header && filled == records && last_filled == records + 1)
    return refuse_line(reading, (guint64)1, error,
                       "looks like a header, and a later line is empty, so one record may have no label; delete the "
                       "header and label that record, or else delete the empty line");
  if (filled == records)
    drop_empty_labels(&decoded);
  else if (count < records || last_filled > records)
    return refuse_count(reading, filled, records, error);
  if (limited && !check_rest(reading, lines, rows, error))
    return FALSE;
  decoded_take_ids(&decoded, file);
  return TRUE;
}

gboolean labels_read(Reading *reading, const RiffleGallery *rows, GalleryFile *file, GError **error) {
  char start[START_BYTES + 1];
  if (reading_fetch_start(reading, start, error) < 0)
    return FALSE;
  if (reading_is_array(reading, start))
    return array_read_labels(reading, rows, file, error);
  return read_lines(reading, rows, file, error);
}
