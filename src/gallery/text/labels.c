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

static gboolean read_lines(Reading *reading, guint64 records, GalleryFile *file, GError **error) {
  g_autoptr(Lines) lines = lines_new(reading);
  g_auto(Decoded) decoded = {reading};
  gboolean limited = records == reading->limit;
  guint64 count = 0, filled = 0, last_filled = 0;
  for (Line line; !(limited && count == records) && lines_next(lines, &line); count++) {
    trim(&line);
    gboolean blank = line.length == 0;
    g_autofree char *first = count == 0 ? g_strndup(line.text, line.length) : NULL;
    /* Otherwise the count of labels shows whether such a line is one. */
    if (limited && (blank || (first && cell_rank_as_id_name(first) > ID_NAME_VAGUE && !strpbrk(first, G_CSET_DIGITS))))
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
  if (filled == records)
    drop_empty_labels(&decoded);
  else if (count < records || last_filled > records)
    return refuse(reading->source, error, "has %s labels for %s records; it needs one a line, with no header",
                  count_text(filled).text, count_text(records).text);
  decoded_take_ids(&decoded, file);
  return TRUE;
}

gboolean labels_read(Reading *reading, guint64 records, GalleryFile *file, GError **error) {
  char start[START_BYTES + 1];
  if (reading_fetch_start(reading, start, error) < 0)
    return FALSE;
  if (reading_is_array(reading, start))
    return array_read_labels(reading, records, file, error);
  return read_lines(reading, records, file, error);
}
