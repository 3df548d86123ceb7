/* Shorthand for building json-c objects. */
#pragma once

#include <glib.h>
#include <json-c/json.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* An object that starts with its "format" version. */
json_object *json_new_document(int format);
json_object *json_new_text(const char *text);
/* Nine significant digits, or null where the value is not finite. */
json_object *json_new_number(double value);
/* The keys must outlive the object. */
void json_set(json_object *object, const char *key, json_object *value);
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_text_or_null(json_object *object, const char *key, const char *text);
void json_set_integer(json_object *object, const char *key, gint64 value);
void json_set_count(json_object *object, const char *key, guint64 value);
void json_set_boolean(json_object *object, const char *key, gboolean value);
void json_set_number(json_object *object, const char *key, double value);
/* These return the new member, which `object` or `array` owns. */
json_object *json_add_array(json_object *object, const char *key);
json_object *json_add_object(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

/* Indented, with a final newline. */
void json_print(json_object *object, FILE *stream);
