#include "gallery/json/cursor.h"

#include "gallery/text/lines.h"

#include <string.h>

#define BUFFER_BYTES (16 * KIB)

struct JsonCursor {
  Reading *reading;
  gboolean is_last;
  guint64 offset; /* of the buffer in the file */
  gsize at, length;
  guint64 line;
  gboolean follows_return;
  GString *text; /* of the value that is being read */
  json_tokener *tokener;
  GError *error;
  guchar buffer[BUFFER_BYTES];
};

JsonCursor *json_cursor_new(Reading *reading, JsonPlace place) {
  JsonCursor *cursor = g_new0(JsonCursor, 1);
  cursor->reading = reading;
  cursor->offset = place.offset;
  cursor->line = place.line;
  cursor->text = g_string_new(NULL);
  cursor->tokener = json_tokener_new();
  json_tokener_set_flags(cursor->tokener, JSON_TOKENER_STRICT);
  return cursor;
}

JsonCursor *json_cursor_new_last(Reading *reading) {
  JsonCursor *cursor = json_cursor_new(reading, JSON_START);
  cursor->is_last = TRUE;
  return cursor;
}

void json_cursor_free(JsonCursor *cursor) {
  if (!cursor)
    return;
  g_string_free(cursor->text, TRUE);
  json_tokener_free(cursor->tokener);
  g_clear_error(&cursor->error);
  g_free(cursor);
}

gboolean json_cursor_check(const JsonCursor *cursor, GError **error) {
  if (cursor->error)
    g_propagate_error(error, g_error_copy(cursor->error));
  return !cursor->error;
}

JsonPlace json_cursor_get_place(const JsonCursor *cursor) {
  return (JsonPlace){.offset = cursor->offset + cursor->at, .line = cursor->line};
}

/* The first cause stands. */
static void stop(JsonCursor *cursor, guint64 line, const char *cause) {
  if (!cursor->error)
    source_blame(cursor->reading->source, &cursor->error, "%s: %s", line_place(line).text, cause);
}

static gssize fetch(JsonCursor *cursor) {
  Source *source = cursor->reading->source;
  if (cursor->is_last)
    return source_read_next(source, cursor->buffer, BUFFER_BYTES, &cursor->error);
  if (!source_reach(source, cursor->offset + BUFFER_BYTES, cursor->reading->cancellable, &cursor->error))
    return -1;
  gsize length = MIN(source_get_size(source) - cursor->offset, BUFFER_BYTES);
  return source_read(source, cursor->offset, length, cursor->buffer, &cursor->error) ? (gssize)length : -1;
}

/* Whether there is a byte at `at`. */
static gboolean fill(JsonCursor *cursor) {
  if (cursor->error || cursor->at < cursor->length)
    return !cursor->error;
  if (g_cancellable_set_error_if_cancelled(cursor->reading->cancellable, &cursor->error))
    return FALSE;
  cursor->offset += cursor->length;
  gssize length = fetch(cursor);
  cursor->at = 0;
  cursor->length = (gsize)MAX(length, 0);
  if (memchr(cursor->buffer, '\0', cursor->length))
    source_blame(cursor->reading->source, &cursor->error,
                 "holds a zero byte, so the file is binary or UTF-16; save JSON as UTF-8");
  return !cursor->error && cursor->length > 0;
}

static void pass_byte(JsonCursor *cursor) {
  guchar byte = cursor->buffer[cursor->at++];
  cursor->line += byte == '\r' || (byte == '\n' && !cursor->follows_return);
  cursor->follows_return = byte == '\r';
}

int json_cursor_peek(JsonCursor *cursor) {
  /* The last three are a byte-order mark, which joined files have in the middle too. */
  while (fill(cursor) && strchr(" \t\r\n\xef\xbb\xbf", cursor->buffer[cursor->at]))
    pass_byte(cursor);
  return fill(cursor) ? cursor->buffer[cursor->at] : EOF;
}

static void stop_for_want_of(JsonCursor *cursor, const char *wanted) {
  gboolean has_ended = json_cursor_peek(cursor) == EOF;
  const char *rest = (const char *)cursor->buffer + cursor->at;
  g_autofree char *cause = has_ended ? g_strdup("the JSON is cut off; fetch or write it again")
                                     : g_strdup_printf("is not valid JSON: %s should stand before '%s'", wanted,
                                                       excerpt(rest, (gssize)(cursor->length - cursor->at)).text);
  stop(cursor, cursor->line, cause);
}

static gboolean take(JsonCursor *cursor, int byte) {
  if (json_cursor_peek(cursor) != byte)
    return FALSE;
  pass_byte(cursor);
  return TRUE;
}

/* How far into a value its scan is. */
typedef struct {
  guint64 depth;
  gboolean is_in_string, is_escaped;
} Scan;

/* Passes over what the buffer has of a string, an array or an object, and says whether that was its end. */
static gboolean scan_enclosed(JsonCursor *cursor, Scan *scan) {
  while (cursor->at < cursor->length) {
    guchar byte = cursor->buffer[cursor->at];
    pass_byte(cursor);
    if (scan->is_in_string) {
      scan->is_in_string = scan->is_escaped || byte != '"';
      scan->is_escaped = !scan->is_escaped && byte == '\\';
    } else {
      scan->is_in_string = byte == '"';
      scan->depth += byte == '[' || byte == '{';
      scan->depth -= byte == ']' || byte == '}';
    }
    if (scan->depth == 0 && !scan->is_in_string)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_in_word(int byte) {
  return g_ascii_isalnum(byte) || byte == '-' || byte == '+' || byte == '.';
}

/* The same for a number, true, false or null. */
static gboolean scan_word(JsonCursor *cursor) {
  while (cursor->at < cursor->length && is_in_word(cursor->buffer[cursor->at]))
    pass_byte(cursor);
  return cursor->at < cursor->length;
}

/* Finds the end of a value by its brackets and quotes alone. Returns the line on which it starts. */
static guint64 pass_value(JsonCursor *cursor, gboolean keeps_text) {
  int first = json_cursor_peek(cursor);
  guint64 line = cursor->line;
  gboolean is_enclosed = first == '"' || first == '[' || first == '{', has_ended = FALSE;
  if (!is_enclosed && !is_in_word(first))
    stop_for_want_of(cursor, "a value");
  g_string_truncate(cursor->text, 0);
  for (Scan scan = {0}; !has_ended && fill(cursor);) {
    gsize start = cursor->at;
    has_ended = is_enclosed ? scan_enclosed(cursor, &scan) : scan_word(cursor);
    if (keeps_text)
      g_string_append_len(cursor->text, (const char *)cursor->buffer + start, (gssize)(cursor->at - start));
    if (cursor->text->len > MAX_LINE_BYTES) {
      g_autofree char *cause = g_strdup_printf(
          "the JSON of one record is longer than the limit of %s, or is not closed", size_text(MAX_LINE_BYTES).text);
      stop(cursor, line, cause);
    }
  }
  if (is_enclosed && !has_ended)
    stop(cursor, line, "the JSON that starts here is cut off, or lacks a closing bracket or quote");
  return line;
}

void json_cursor_skip(JsonCursor *cursor) {
  pass_value(cursor, FALSE);
}

json_object *json_cursor_read(JsonCursor *cursor) {
  guint64 line = pass_value(cursor, TRUE);
  if (cursor->error)
    return NULL;
  const GString *text = cursor->text;
  json_tokener_reset(cursor->tokener);
  /* The terminator tells json-c that a number is whole. */
  g_autoptr(json_object) value = json_tokener_parse_ex(cursor->tokener, text->str, (int)text->len + 1);
  enum json_tokener_error failure = json_tokener_get_error(cursor->tokener);
  if (failure == json_tokener_success)
    return g_steal_pointer(&value);
  gsize end = MIN(json_tokener_get_parse_end(cursor->tokener), text->len - 1);
  for (gsize i = 0; i < end; i++)
    line += text->str[i] == '\n';
  g_autofree char *cause = g_strdup_printf("is not valid JSON: %s, at '%s'", json_tokener_error_desc(failure),
                                           excerpt(text->str + end, -1).text);
  stop(cursor, line, cause);
  return NULL;
}

JsonLevel json_cursor_enter(JsonCursor *cursor) {
  if (take(cursor, '['))
    return (JsonLevel){.closing = ']'};
  if (!take(cursor, '{'))
    stop_for_want_of(cursor, "a bracket");
  return (JsonLevel){.closing = '}'};
}

static void read_key(JsonCursor *cursor, GString *name) {
  if (json_cursor_peek(cursor) != '"')
    stop_for_want_of(cursor, "a key in double quotes");
  g_autoptr(json_object) key = json_cursor_read(cursor);
  g_string_truncate(name, 0);
  if (key)
    g_string_append_len(name, json_object_get_string(key), json_object_get_string_len(key));
  if (!take(cursor, ':'))
    stop_for_want_of(cursor, "a colon");
}

gboolean json_cursor_next(JsonCursor *cursor, JsonLevel *level, GString *name) {
  if (!level->closing)
    return json_cursor_peek(cursor) != EOF;
  if (take(cursor, level->closing))
    return FALSE;
  if (level->has_begun && !take(cursor, ','))
    stop_for_want_of(cursor, "a comma");
  level->has_begun = TRUE;
  if (level->closing == '}')
    read_key(cursor, name);
  json_cursor_peek(cursor);
  return !cursor->error;
}

void json_cursor_expect_end(JsonCursor *cursor) {
  if (json_cursor_peek(cursor) != EOF)
    stop(cursor, cursor->line, "more follows the end of the JSON; name joined files one by one");
}
