/* What the window remembers, in riffle/workbench.ini under the user's configuration folder. For the main thread. */
#pragma once

#include <glib.h>

#define SETTINGS_FORMAT 1

typedef struct Settings Settings;

/* Never fails. A file that is damaged, or is a later release's, sets `problem`, and is neither used nor replaced. */
Settings *settings_load(GError **problem);
/* Waits until every change is written. */
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Any bytes may be stored. A missing text is empty. Changes are written in the background. */
char *settings_dup_text(Settings *settings, const char *key);
void settings_set_text(Settings *settings, const char *key, const char *text);
int settings_get_number(Settings *settings, const char *key, int fallback);
void settings_set_number(Settings *settings, const char *key, int number);

/* Lines of arguments for riffle-workbench, the newest first. */
GStrv settings_dup_recent(Settings *settings);
/* The line replaces one that starts with the same `files`. */
void settings_add_recent(Settings *settings, const char *files, const char *line);
void settings_clear_recent(Settings *settings);
