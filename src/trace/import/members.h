/* Reads the members of JSON from a file that nobody vouches for. One that is missing, or has another type, reads as 0
 * or as an empty string. */
#pragma once

#include "support/json.h"

const char *intern_valid(const char *text);

const char *member_text(json_object *object, const char *key);
/* Interned and valid UTF-8. The second gives NULL in place of an empty string. */
const char *member_name(json_object *object, const char *key);
const char *member_known_name(json_object *object, const char *key);
guint64 member_count(json_object *object, const char *key);
/* FALSE where the member is no whole number of 0 or more. */
gboolean member_find_count(json_object *object, const char *key, guint64 *count);
/* 0 where it is above `most`. */
guint64 member_count_up_to(json_object *object, const char *key, guint64 most);
gboolean member_is_true(json_object *object, const char *key);
/* From microseconds. FALSE where the member is no number, or is out of any clock's range. */
gboolean member_time(json_object *object, const char *key, gint64 *nanoseconds);
/* Fills `counts` from the start of an array. */
void member_counts(json_object *object, const char *key, guint64 *counts, gsize most);
