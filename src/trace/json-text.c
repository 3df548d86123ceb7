#include "trace/json-text.h"

#include <string.h>

/* Enough for a comma, a key's quotes and colon, and any number with its sign, point or quotes. */
#define ROOM_BYTES 32
#define MAX_DIGITS 20

/* Makes room for a member whose value takes `value_bytes` more than a number. Returns where the value goes. */
static char *begin_member(GString *json, const char *key, gsize value_bytes) {
  gsize length = json->len, key_bytes = key ? strlen(key) : 0;
  gsize most = length + key_bytes + value_bytes + ROOM_BYTES;
  if (most >= json->allocated_len)
    g_string_set_size(json, most);
  char *next = json->str + length;
  if (length > 0 && next[-1] != '{' && next[-1] != '[' && next[-1] != '\n')
    *next++ = ',';
  if (!key)
    return next;
  *next++ = '"';
  next = mempcpy(next, key, key_bytes);
  *next++ = '"';
  *next++ = ':';
  return next;
}

static void end_member(GString *json, char *end) {
  *end = '\0';
  json->len = end - json->str;
}

static char *put_digits(char *next, guint64 value) {
  char digits[MAX_DIGITS], *first = digits + MAX_DIGITS;
  do {
    *--first = (char)('0' + value % 10);
    value /= 10;
  } while (value);
  return mempcpy(next, first, digits + MAX_DIGITS - first);
}

static guint64 magnitude_of(gint64 value) {
  return value < 0 ? -(guint64)value : (guint64)value;
}

void json_text_open(GString *json, const char *key, char bracket) {
  char *next = begin_member(json, key, 0);
  *next++ = bracket;
  end_member(json, next);
}

void json_text_close(GString *json, char bracket) {
  g_string_append_c(json, bracket);
}

void json_text_add_string(GString *json, const char *key, const char *text) {
  static const char longest_escape[] = "\\u0000";
  gsize length = 0;
  guchar bits = 0;
  while (text[length])
    bits |= (guchar)text[length++];
  g_autofree char *valid = bits & 0x80 ? g_utf8_make_valid(text, -1) : NULL;
  char *next = begin_member(json, key, (valid ? strlen(valid) : length) * strlen(longest_escape));
  *next++ = '"';
  for (const char *character = valid ? valid : text; *character; character++) {
    if ((guchar)*character < ' ') {
      next += g_snprintf(next, sizeof longest_escape, "\\u%04x", *character);
      continue;
    }
    if (*character == '"' || *character == '\\')
      *next++ = '\\';
    *next++ = *character;
  }
  *next++ = '"';
  end_member(json, next);
}

void json_text_add_count(GString *json, const char *key, guint64 value) {
  end_member(json, put_digits(begin_member(json, key, 0), value));
}

void json_text_add_integer(GString *json, const char *key, gint64 value) {
  char *next = begin_member(json, key, 0);
  if (value < 0)
    *next++ = '-';
  end_member(json, put_digits(next, magnitude_of(value)));
}

void json_text_add_boolean(GString *json, const char *key, gboolean value) {
  end_member(json, stpcpy(begin_member(json, key, 0), value ? "true" : "false"));
}

void json_text_add_microseconds(GString *json, const char *key, gint64 nanoseconds) {
  char *next = begin_member(json, key, 0);
  guint64 magnitude = magnitude_of(nanoseconds);
  if (nanoseconds < 0)
    *next++ = '-';
  next = put_digits(next, magnitude / 1000);
  *next++ = '.';
  *next++ = (char)('0' + magnitude / 100 % 10);
  *next++ = (char)('0' + magnitude / 10 % 10);
  *next++ = (char)('0' + magnitude % 10);
  end_member(json, next);
}

void json_text_add_wide_count(GString *json, const char *key, guint64 value) {
  char *next = begin_member(json, key, 0);
  *next++ = '"';
  next = put_digits(next, value);
  *next++ = '"';
  end_member(json, next);
}

void json_text_add_known_string(GString *json, const char *key, const char *text) {
  if (text)
    json_text_add_string(json, key, text);
}

void json_text_add_known_count(GString *json, const char *key, guint64 value) {
  if (value)
    json_text_add_count(json, key, value);
}

void json_text_add_flag(GString *json, const char *key, gboolean value) {
  if (value)
    json_text_add_boolean(json, key, TRUE);
}
