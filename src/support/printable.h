/* Text from files and arguments, made safe to show on a terminal, which would obey its control characters. */
#pragma once

#include <glib.h>

/* Appends `text`, with each control character but tab and line feed spelled as in JSON, \u001b, so that JSON stays
 * JSON. A byte that is not UTF-8 is spelled \xff. Returns how many bytes it has taken: all of them, unless
 * `more_follows` and the last character may be cut off. */
gsize printable_append(GString *into, const char *text, gsize length, gboolean more_follows);
char *printable_dup(const char *text);
/* The same, with a space for each tab and line feed. */
char *printable_dup_line(const char *text);
