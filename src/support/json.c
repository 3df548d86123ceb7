#include "support/json.h"

#include <math.h>

json_object *json_new_document(int format) {
  json_object *document = json_object_new_object();
  json_set_integer(document, "format", format);
  return document;
}

json_object *json_new_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_object_new_string(valid);
}

void json_set(json_object *object, const char *key, json_object *value) {
  json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

void json_set_text(json_object *object, const char *key, const char *text) {
  json_set(object, key, json_new_text(text));
}

void json_set_text_or_null(json_object *object, const char *key, const char *text) {
  json_set(object, key, text ? json_new_text(text) : NULL);
}

void json_set_integer(json_object *object, const char *key, gint64 value) {
  json_set(object, key, json_object_new_int64(value));
}

void json_set_count(json_object *object, const char *key, guint64 value) {
  json_set(object, key, json_object_new_uint64(value));
}

void json_set_boolean(json_object *object, const char *key, gboolean value) {
  json_set(object, key, json_object_new_boolean(value));
}

json_object *json_new_number(double value) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, "%.9g", value);
  return isfinite(value) ? json_object_new_double_s(value, text) : NULL;
}

void json_set_number(json_object *object, const char *key, double value) {
  json_set(object, key, json_new_number(value));
}

json_object *json_add_array(json_object *object, const char *key) {
  json_object *array = json_object_new_array();
  json_set(object, key, array);
  return array;
}

json_object *json_add_object(json_object *object, const char *key) {
  json_object *member = json_object_new_object();
  json_set(object, key, member);
  return member;
}

json_object *json_append_object(json_object *array) {
  json_object *member = json_object_new_object();
  json_object_array_add(array, member);
  return member;
}

void json_print(json_object *object, FILE *stream) {
  int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
  fprintf(stream, "%s\n", json_object_to_json_string_ext(object, style));
}
