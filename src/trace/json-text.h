/* Appends JSON to a string. A trace has millions of events, and building json-c objects for them takes many times as
 * long as the program that made them.
 *
 * A key is plain ASCII, or NULL for an element of an array. Commas come by themselves. */
#pragma once

#include <glib.h>

/* `bracket` is '{' or '[', and then '}' or ']'. */
void json_text_open(GString *json, const char *key, char bracket);
void json_text_close(GString *json, char bracket);

/* Bytes that are not UTF-8 are replaced. */
void json_text_add_string(GString *json, const char *key, const char *text);
void json_text_add_count(GString *json, const char *key, guint64 value);
void json_text_add_integer(GString *json, const char *key, gint64 value);
void json_text_add_boolean(GString *json, const char *key, gboolean value);
/* With three decimals. */
void json_text_add_microseconds(GString *json, const char *key, gint64 nanoseconds);
/* As a string of digits, since JavaScript's numbers hold only 53 bits. */
void json_text_add_wide_count(GString *json, const char *key, guint64 value);

/* These add nothing for NULL, 0 or FALSE. */
void json_text_add_known_string(GString *json, const char *key, const char *text);
void json_text_add_known_count(GString *json, const char *key, guint64 value);
void json_text_add_flag(GString *json, const char *key, gboolean value);
