#include "trace/import/members.h"

#include <math.h>

/* Room for a clock that counts from 1970, and for sums of two times. */
#define LARGEST_MICROSECONDS 2e15

const char *member_text(json_object *object, const char *key) {
  json_object *member = json_object_object_get(object, key);
  return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : "";
}

const char *intern_valid(const char *text) {
  g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  return g_intern_string(mended ? mended : text);
}

const char *member_name(json_object *object, const char *key) {
  return intern_valid(member_text(object, key));
}

const char *member_known_name(json_object *object, const char *key) {
  const char *text = member_text(object, key);
  return *text ? intern_valid(text) : NULL;
}

guint64 member_count(json_object *object, const char *key) {
  return json_object_get_uint64(json_object_object_get(object, key));
}

gboolean member_find_count(json_object *object, const char *key, guint64 *count) {
  json_object *member = json_object_object_get(object, key);
  *count = json_object_get_uint64(member);
  return json_object_is_type(member, json_type_int) && json_object_get_int64(member) >= 0;
}

guint64 member_count_up_to(json_object *object, const char *key, guint64 most) {
  guint64 count = member_count(object, key);
  return count <= most ? count : 0;
}

gboolean member_is_true(json_object *object, const char *key) {
  return json_object_get_boolean(json_object_object_get(object, key));
}

gboolean member_time(json_object *object, const char *key, gint64 *nanoseconds) {
  json_object *member = json_object_object_get(object, key);
  gboolean is_number = json_object_is_type(member, json_type_double) || json_object_is_type(member, json_type_int);
  if (!is_number || !(fabs(json_object_get_double(member)) <= LARGEST_MICROSECONDS))
    return FALSE;
  *nanoseconds = llround(json_object_get_double(member) * 1000);
  return TRUE;
}

void member_counts(json_object *object, const char *key, guint64 *counts, gsize most) {
  json_object *array = json_object_object_get(object, key);
  for (gsize i = 0; i < most && json_object_is_type(array, json_type_array); i++)
    counts[i] = json_object_get_uint64(json_object_array_get_idx(array, i));
}
