#include "gallery/text/lines.h"

#include "io/byte-buffer.h"

#include <string.h>

#define FILL_BYTES (256 * KIB)
#define MAX_PREVIEW_BYTES (4 * MAX_LINE_BYTES)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EXCERPT_BYTES 40

struct Lines {
  Reading *reading;
  ByteBuffer buffer;
  gsize start; /* of the next line */
  gsize feed;  /* no line feed lies from `start` up to here, so that a file without any is searched once */
  guint64 number;
  gboolean preview, drained, is_held;
  gsize held_start; /* and `held_number`: as they were at `lines_hold` */
  guint64 held_number;
  GError *error;
};

Lines *lines_new(Reading *reading) {
  Lines *lines = g_new0(Lines, 1);
  lines->reading = reading;
  return lines;
}

void lines_free(Lines *lines) {
  byte_buffer_clear(&lines->buffer);
  g_clear_error(&lines->error);
  g_free(lines);
}

void lines_rewind(Lines *lines, gboolean preview) {
  lines->start = lines->feed = 0;
  lines->number = 0;
  lines->preview = preview;
}

void lines_hold(Lines *lines) {
  lines->is_held = TRUE;
  lines->held_start = lines->start;
  lines->held_number = lines->number;
}

void lines_release(Lines *lines, gboolean goes_back) {
  lines->is_held = FALSE;
  if (goes_back) {
    lines->start = lines->feed = lines->held_start;
    lines->number = lines->held_number;
  }
}

gboolean lines_check(const Lines *lines, GError **error) {
  if (lines->error)
    g_propagate_error(error, g_error_copy(lines->error));
  return !lines->error;
}

static gboolean fill(Lines *lines) {
  Source *source = lines->reading->source;
  ByteBuffer *buffer = &lines->buffer;
  if (g_cancellable_set_error_if_cancelled(lines->reading->cancellable, &lines->error) ||
      (lines->preview && buffer->length > MAX_PREVIEW_BYTES))
    return FALSE;
  if (!lines->preview && !lines->is_held && lines->start > 0) {
    buffer->length -= lines->start;
    memmove(buffer->bytes, buffer->bytes + lines->start, buffer->length);
    lines->feed -= lines->start;
    lines->start = 0;
  }
  guint8 *room = byte_buffer_extend(buffer, FILL_BYTES, source_get_name(source), &lines->error);
  if (!room)
    return FALSE;
  gssize length = source_read_next(source, room, FILL_BYTES, &lines->error);
  buffer->length -= FILL_BYTES - (gsize)MAX(length, 0);
  lines->drained = length == 0;
  return length >= 0;
}

static gsize find(const Lines *lines, int byte, gsize from, gsize to) {
  const guint8 *found = from < to ? memchr(lines->buffer.bytes + from, byte, to - from) : NULL;
  return found ? (gsize)(found - lines->buffer.bytes) : to;
}

static gboolean check_text(Lines *lines, gsize end) {
  if (find(lines, '\0', lines->start, end) < end)
    return refuse_line(lines->reading, lines->number + 1, &lines->error,
                       "holds a zero byte, so the file is binary or UTF-16. Save text as UTF-8; for a binary file, "
                       "give --format, or --record-bytes for raw rows");
  if (end - lines->start > MAX_LINE_BYTES)
    return refuse_line(lines->reading, lines->number + 1, &lines->error, "is longer than the limit of %s",
                       size_text(MAX_LINE_BYTES).text);
  return TRUE;
}

gboolean lines_next(Lines *lines, Line *line) {
  gsize end = 0;
  for (;;) {
    if (lines->error)
      return FALSE;
    lines->feed = find(lines, '\n', lines->feed, lines->buffer.length);
    end = find(lines, '\r', lines->start, lines->feed);
    if (!check_text(lines, end))
      return FALSE;
    /* The byte after a carriage return decides where the next line starts. */
    if (end + 1 < lines->buffer.length || lines->drained)
      break;
    if (!fill(lines))
      return FALSE;
  }
  if (lines->start >= lines->buffer.length)
    return FALSE;
  *line = (Line){(const char *)lines->buffer.bytes + lines->start, end - lines->start, ++lines->number};
  lines->start = MIN(end + (end + 1 == lines->feed ? 2 : 1), lines->buffer.length);
  lines->feed = MAX(lines->feed, lines->start);
  /* Joined files have a mark in the middle too. */
  const gsize mark = strlen(BYTE_ORDER_MARK);
  if (line->length >= mark && memcmp(line->text, BYTE_ORDER_MARK, mark) == 0) {
    line->text += mark;
    line->length -= mark;
  }
  return TRUE;
}

Excerpt line_place(guint64 number) {
  Excerpt place;
  g_snprintf(place.text, sizeof place.text, "line %" G_GUINT64_FORMAT, number);
  return place;
}

Excerpt excerpt(const char *text, gssize length) {
  gsize bytes = length < 0 ? strlen(text) : (gsize)length;
  g_autofree char *valid = g_utf8_make_valid(text, (gssize)MIN(bytes, EXCERPT_BYTES));
  for (char *at = valid; *at; at++)
    if (g_ascii_iscntrl(*at))
      *at = ' ';
  Excerpt result;
  g_snprintf(result.text, sizeof result.text, "%s%s", valid, bytes > EXCERPT_BYTES ? "..." : "");
  return result;
}
