#include "trace/import/members.h"

#include <math.h>

/* Room for a clock that counts from 1970, and for sums of two times. */
#define LARGEST_MICROSECONDS 2e15
#define DECIMALS 3
#define RECENT_NAMES 64

const char *value_text(const JsonValue *value) {
  return value && value->type == JSON_STRING ? value->text : "";
}

const char *value_name(const JsonValue *value) {
  if (value && value->type == JSON_NUMBER) {
    g_autofree char *number = g_strndup(value->text, value->length);
    return g_intern_string(number);
  }
  if (!value || value->type != JSON_STRING || !*value->text)
    return NULL;
  const char *text = value->text;
  /* A trace repeats a few names millions of times, and interning takes a lock. */
  static _Thread_local const char *recent_names[RECENT_NAMES];
  const char **recent = &recent_names[(7 * value->length + (guchar)text[value->length / 2]) % RECENT_NAMES];
  if (*recent && g_str_equal(*recent, text))
    return *recent;
  g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  *recent = g_intern_string(mended ? mended : text);
  return *recent;
}

/* Returns where the digits end. A number too large for 64 bits gives the largest that fits. */
static const char *read_digits(const char *next, guint64 *number) {
  guint64 sum = 0;
  for (; *next >= '0' && *next <= '9'; next++) {
    guint64 digit = (guint64)(*next - '0');
    gboolean fits = sum < G_MAXUINT64 / 10 || (sum == G_MAXUINT64 / 10 && digit <= G_MAXUINT64 % 10);
    sum = fits ? sum * 10 + digit : G_MAXUINT64;
  }
  *number = sum;
  return next;
}

static gboolean is_number(const JsonValue *value) {
  return value && value->type == JSON_NUMBER;
}

gboolean value_find_count(const JsonValue *value, guint64 *count) {
  return is_number(value) && read_digits(value->text, count) == value->text + value->length;
}

guint64 value_count(const JsonValue *value) {
  guint64 count = 0;
  if (!value || value_find_count(value, &count))
    return count;
  if (!is_number(value)) {
    read_digits(value_text(value), &count);
    return count;
  }
  double number = g_ascii_strtod(value->text, NULL);
  if (number >= (double)G_MAXUINT64)
    return G_MAXUINT64;
  return number > 0 ? (guint64)number : 0;
}

gint32 value_integer(const JsonValue *value) {
  double number = is_number(value) ? g_ascii_strtod(value->text, NULL) : 0;
  return isnan(number) ? 0 : (gint32)CLAMP(number, G_MININT32, G_MAXINT32);
}

gboolean value_time(const JsonValue *value, gint64 *nanoseconds) {
  if (!is_number(value))
    return FALSE;
  /* Riffle's own form is read exactly, and much faster. */
  guint64 whole = 0, fraction = 0;
  const char *point = read_digits(value->text, &whole), *end = value->text + value->length;
  if (end - point == 1 + DECIMALS && *point == '.' && read_digits(point + 1, &fraction) == end &&
      (double)whole < LARGEST_MICROSECONDS) {
    *nanoseconds = (gint64)(whole * 1000 + fraction);
    return TRUE;
  }
  double microseconds = g_ascii_strtod(value->text, NULL);
  if (!(fabs(microseconds) <= LARGEST_MICROSECONDS))
    return FALSE;
  *nanoseconds = llround(microseconds * 1000);
  return TRUE;
}

void value_counts(const JsonValue *array, guint64 *counts, gsize most) {
  if (!array || array->type != JSON_ARRAY)
    return;
  gsize filled = 0;
  FOR_EACH_JSON_VALUE(element, array) {
    if (filled < most)
      counts[filled++] = value_count(element);
  }
}
