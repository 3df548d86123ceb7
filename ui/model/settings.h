/* What the window remembers: the keys of its GSettings schema, kept in riffle/workbench.ini under the user's
 * configuration folder, so that they need neither dconf nor D-Bus. For the main thread. */
#pragma once

#include <glib.h>

#define SETTINGS_FORMAT 2

typedef struct Settings Settings;

/* Never fails. A file that is damaged, or is a later release's, sets `problem`, and is neither used nor replaced. So
 * does a missing schema. */
Settings *settings_load(GError **problem);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* A key of type "ay" holds any bytes, and a boolean reads as a number. A change is written at once, if the schema
 * allows it. With no schema, a text starts empty and a number as `fallback`. */
char *settings_dup_text(Settings *settings, const char *key);
void settings_set_text(Settings *settings, const char *key, const char *text);
int settings_get_number(Settings *settings, const char *key, int fallback);
void settings_set_number(Settings *settings, const char *key, int number);

/* Lines of arguments for riffle-workbench, the newest first. */
GStrv settings_dup_recent(Settings *settings);
/* The line replaces one that starts with the same `files`. */
void settings_add_recent(Settings *settings, const char *files, const char *line);
void settings_clear_recent(Settings *settings);
