/* Reads the members of JSON from a file that nobody vouches for. One that is missing, or has another type, reads as 0
 * or as an empty string. So does every member of what is NULL, or no object. */
#pragma once

#include "trace/import/json-scan.h"

#include <string.h>

/* Each event takes dozens of searches. These functions are inline so that the compiler knows each key. */
G_ALWAYS_INLINE static inline const JsonValue *member_find(const JsonValue *object, const char *key) {
  gsize length = strlen(key);
  if (!object || object->type != JSON_OBJECT || !(object->keys & json_key_bit(key, length)))
    return NULL;
  FOR_EACH_JSON_VALUE(member, object) {
    if (member->key_length == length && memcmp(member->key, key, length) == 0)
      return member;
  }
  return NULL;
}

/* These take NULL too. */

const char *value_text(const JsonValue *value);
/* Of a string or a number. It is interned and valid UTF-8, and NULL in place of an empty string. */
const char *value_name(const JsonValue *value);
/* FALSE where it is no whole number of 0 or more. */
gboolean value_find_count(const JsonValue *value, guint64 *count);
/* Of a number, or of a string of digits. A fraction is dropped. */
guint64 value_count(const JsonValue *value);
gint32 value_integer(const JsonValue *value);
/* From microseconds. FALSE where it is no number, or is out of any clock's range. */
gboolean value_time(const JsonValue *value, gint64 *nanoseconds);
/* Fills `counts` from the start of an array. */
void value_counts(const JsonValue *array, guint64 *counts, gsize most);

G_ALWAYS_INLINE static inline const char *member_text(const JsonValue *object, const char *key) {
  return value_text(member_find(object, key));
}

G_ALWAYS_INLINE static inline const char *member_known_name(const JsonValue *object, const char *key) {
  const JsonValue *member = member_find(object, key);
  return member && member->type == JSON_STRING ? value_name(member) : NULL;
}

G_ALWAYS_INLINE static inline const char *member_name(const JsonValue *object, const char *key) {
  const char *name = member_known_name(object, key);
  return name ? name : "";
}

G_ALWAYS_INLINE static inline guint64 member_count(const JsonValue *object, const char *key) {
  const JsonValue *member = member_find(object, key);
  return member ? value_count(member) : 0;
}

/* 0 where it is above `most`. */
G_ALWAYS_INLINE static inline guint64 member_count_up_to(const JsonValue *object, const char *key, guint64 most) {
  guint64 count = member_count(object, key);
  return count <= most ? count : 0;
}

G_ALWAYS_INLINE static inline gboolean member_is_true(const JsonValue *object, const char *key) {
  const JsonValue *member = member_find(object, key);
  return member && member->type == JSON_TRUE;
}

G_ALWAYS_INLINE static inline gboolean member_time(const JsonValue *object, const char *key, gint64 *nanoseconds) {
  return value_time(member_find(object, key), nanoseconds);
}
