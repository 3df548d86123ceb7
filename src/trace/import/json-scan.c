#include "trace/import/json-scan.h"

#include <string.h>

#define HEX_DIGITS 4
#define REPLACEMENT_CHARACTER 0xfffd

/* The functions that scan take where to begin, and return where they ended. Where they fail they return NULL, through
 * this one. No rule of JSON takes the 0 at the text's end, so none of them needs to know where that is. */
static char *stop_at(JsonScan *scan, char *next, const char *damage) {
  scan->next = next;
  scan->damage = damage;
  return NULL;
}

static const char too_deep[] = "too deep";

static inline char *skip_space(JsonScan *scan, char *next) {
  for (; (guchar)*next <= ' ' && g_ascii_isspace(*next); next++)
    scan->lines += *next == '\n';
  return next;
}

static char *scan_escape(JsonScan *scan, char *next) {
  scan->has_escapes = TRUE;
  if (*next && strchr("\"\\/bfnrt", *next))
    return next + 1;
  if (*next != 'u')
    return stop_at(scan, next, "a string has an unknown escape");
  for (int i = 1; i <= HEX_DIGITS; i++) {
    if (!g_ascii_isxdigit(next[i]))
      return stop_at(scan, next + i, "a string has an unknown escape");
  }
  return next + 1 + HEX_DIGITS;
}

/* The top bit of the first byte of `word` that equals `wanted` is set, and none before it. */
static inline guint64 mark_byte(guint64 word, guchar wanted) {
  const guint64 ones = G_MAXUINT64 / 0xff;
  word ^= ones * wanted;
  return (word - ones) & ~word & ones << 7;
}

/* Finds the next quote, backslash or 0, eight bytes at a time. */
static inline char *skip_plain_text(char *next) {
  for (guint64 word = 0;; next += sizeof word) {
    memcpy(&word, next, sizeof word);
    word = GUINT64_FROM_LE(word);
    guint64 marks = mark_byte(word, '"') | mark_byte(word, '\\') | mark_byte(word, 0);
    if (marks)
      return next + __builtin_ctzll(marks) / 8;
  }
}

/* It begins after the opening quote, and ends at the closing one. */
static inline char *scan_string(JsonScan *scan, char *next) {
  while (next) {
    next = skip_plain_text(next);
    if (*next == '"')
      break;
    next = *next ? scan_escape(scan, next + 1) : stop_at(scan, next, "a string does not end");
  }
  return next;
}

static inline char *scan_digits(JsonScan *scan, char *next) {
  char *first = next;
  while (*next >= '0' && *next <= '9')
    next++;
  return next > first ? next : stop_at(scan, next, "a value was expected");
}

static char *scan_word(JsonScan *scan, char *next, const char *word) {
  for (; *word; word++, next++) {
    if (*next != *word)
      return stop_at(scan, next, "a value was expected");
  }
  return next;
}

static inline char *scan_number(JsonScan *scan, char *next) {
  next += *next == '-';
  if (*next == 'N' || *next == 'I')
    return scan_word(scan, next, *next == 'N' ? "NaN" : "Infinity");
  next = scan_digits(scan, next);
  if (next && *next == '.')
    next = scan_digits(scan, next + 1);
  if (next && (*next == 'e' || *next == 'E'))
    next = scan_digits(scan, next + 1 + (next[1] == '+' || next[1] == '-'));
  return next;
}

static inline JsonValue *add_value(JsonScan *scan) {
  if (scan->count == scan->room) {
    scan->room = MAX(2 * scan->room, 64);
    scan->values = g_renew(JsonValue, scan->values, scan->room);
  }
  JsonValue *value = &scan->values[scan->count++];
  *value = (JsonValue){.extent = 1};
  return value;
}

/* Scans up to a member's value. */
static inline char *scan_key(JsonScan *scan, char *next, JsonValue *member) {
  if (*next != '"')
    return stop_at(scan, next, "a member's name was expected");
  member->key = next + 1;
  next = scan_string(scan, member->key);
  if (!next)
    return NULL;
  member->key_length = (guint32)(next - member->key);
  next = skip_space(scan, next + 1);
  return *next == ':' ? skip_space(scan, next + 1) : stop_at(scan, next, "a colon must follow a member's name");
}

G_ALWAYS_INLINE static inline char *scan_scalar(JsonScan *scan, char *next, JsonValue *value) {
  gboolean is_string = *next == '"';
  value->text = next + is_string;
  if (is_string) {
    value->type = JSON_STRING;
    next = scan_string(scan, value->text);
  } else if (*next == 't' || *next == 'f') {
    value->type = *next == 't' ? JSON_TRUE : JSON_FALSE;
    next = scan_word(scan, next, *next == 't' ? "true" : "false");
  } else if (*next == 'n') {
    next = scan_word(scan, next, "null");
  } else {
    value->type = JSON_NUMBER;
    next = scan_number(scan, next);
  }
  if (!next)
    return NULL;
  value->length = (guint32)(next - value->text);
  return next + is_string;
}

static inline gboolean opens_container(char character) {
  return character == '{' || character == '[';
}

/* It fills the value that was added last, which may move as others are added. */
static char *scan_container(JsonScan *scan, char *next, guint depth) { /* NOLINT(misc-no-recursion) */
  if (depth == DEEPEST_NESTING)
    return stop_at(scan, next, too_deep);
  guint32 index = scan->count - 1;
  gboolean is_object = *next == '{';
  guint64 keys = 0;
  char closing = is_object ? '}' : ']';
  for (next = skip_space(scan, next + 1); *next != closing;) {
    JsonValue *value = add_value(scan);
    next = is_object ? scan_key(scan, next, value) : next;
    if (!next)
      return NULL;
    keys |= json_key_bit(value->key, value->key_length);
    next = opens_container(*next) ? scan_container(scan, next, depth + 1) : scan_scalar(scan, next, value);
    if (!next)
      return NULL;
    next = skip_space(scan, next);
    if (*next == ',')
      next = skip_space(scan, next + 1);
    else if (*next != closing)
      return stop_at(scan, next, "a comma or a closing bracket must follow a value");
  }
  scan->values[index].type = is_object ? JSON_OBJECT : JSON_ARRAY;
  /* An escape may change a key. */
  scan->values[index].keys = scan->has_escapes ? G_MAXUINT64 : keys;
  scan->values[index].extent = scan->count - index;
  return next + 1;
}

static gunichar read_hex(const char *digits) {
  gunichar code = 0;
  for (int i = 0; i < HEX_DIGITS; i++)
    code = code * 16 + (gunichar)g_ascii_xdigit_value(digits[i]);
  return code;
}

/* `*from` follows a "\u", and is moved past the character. One above 0xffff is written as two surrogates. */
static gunichar read_character(const char **from) {
  gunichar first = read_hex(*from);
  *from += HEX_DIGITS;
  if (first < 0xd800 || first > 0xdfff)
    return first;
  gunichar second = (*from)[0] == '\\' && (*from)[1] == 'u' ? read_hex(*from + 2) : 0;
  if (first >= 0xdc00 || second < 0xdc00 || second > 0xdfff)
    return REPLACEMENT_CHARACTER;
  *from += 2 + HEX_DIGITS;
  return 0x10000 + (first - 0xd800) * 0x400 + (second - 0xdc00);
}

/* Returns the new length, which is never more. */
static guint32 undo_escapes(char *text, guint32 length) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  char *to = text;
  for (const char *from = text; from < text + length;) {
    if (*from != '\\') {
      *to++ = *from++;
      continue;
    }
    char letter = from[1];
    from += 2;
    if (letter == 'u')
      to += g_unichar_to_utf8(read_character(&from), to);
    else
      *to++ = meanings[strchr(letters, letter) - letters];
  }
  return (guint32)(to - text);
}

static inline void end_string(const JsonScan *scan, char *text, guint32 *length) {
  if (scan->has_escapes)
    *length = undo_escapes(text, *length);
  text[*length] = '\0';
}

JsonScanStatus json_scan(JsonScan *scan, char *text, const char *end) {
  *scan = (JsonScan){.values = scan->values, .room = scan->room};
  text = skip_space(scan, text);
  JsonValue *whole = add_value(scan);
  char *next = opens_container(*text) ? scan_container(scan, text, 0) : scan_scalar(scan, text, whole);
  if (!next && scan->damage == too_deep)
    return JSON_SCAN_TOO_DEEP;
  if (!next)
    return scan->next == end ? JSON_SCAN_INCOMPLETE : JSON_SCAN_DAMAGED;
  scan->next = next;
  /* More digits may follow. */
  if (next == end && scan->values->type == JSON_NUMBER)
    return JSON_SCAN_INCOMPLETE;
  for (JsonValue *value = scan->values; value < scan->values + scan->count; value++) {
    if (value->key)
      end_string(scan, value->key, &value->key_length);
    if (value->type == JSON_STRING)
      end_string(scan, value->text, &value->length);
  }
  return JSON_SCAN_DONE;
}

void json_scan_clear(JsonScan *scan) {
  g_free(scan->values);
}
