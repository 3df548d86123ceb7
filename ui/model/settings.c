#include "model/settings.h"

#include "support/error.h"

#define GROUP "workbench"
#define RECENT_GROUP "recent"
#define MOST_RECENT 8
/* A key file holds only UTF-8, and a file's name need not be that, so other bytes are escaped as in a URI. */
#define UNESCAPED G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS " \""

struct Settings {
  GKeyFile *keys;
  char *path;
  GThreadPool *writer; /* NULL where the file must stay as it is */
};

/* Private, since a traced program's environment may hold secrets. A failure costs only what would have been remembered.
 */
static void write_file(gpointer item, gpointer path) {
  g_autofree char *contents = item;
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0700) == 0)
    g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static gboolean read_file(Settings *settings, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autofree char *name = g_filename_display_name(settings->path);
  if (!g_key_file_load_from_file(settings->keys, settings->path, G_KEY_FILE_KEEP_COMMENTS, &cause))
    return g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
           fail(error, RIFFLE_ERROR_INPUT, "nothing will be remembered until %s is mended or deleted: %s", name,
                cause->message);
  int format = settings_get_number(settings, "format", SETTINGS_FORMAT);
  return format <= SETTINGS_FORMAT ||
         fail(error, RIFFLE_ERROR_INPUT,
              "nothing will be remembered: %s has format %d, and this Riffle reads up to %d; upgrade it", name, format,
              SETTINGS_FORMAT);
}

Settings *settings_load(GError **problem) {
  Settings *settings = g_new0(Settings, 1);
  settings->keys = g_key_file_new();
  settings->path = g_build_filename(g_get_user_config_dir(), "riffle", "workbench.ini", NULL);
  if (read_file(settings, problem)) {
    settings->writer = g_thread_pool_new(write_file, settings->path, 1, FALSE, NULL);
  } else {
    g_key_file_unref(settings->keys);
    settings->keys = g_key_file_new();
  }
  g_key_file_set_integer(settings->keys, GROUP, "format", SETTINGS_FORMAT);
  return settings;
}

void settings_free(Settings *settings) {
  if (settings->writer)
    g_thread_pool_free(settings->writer, FALSE, TRUE);
  g_key_file_unref(settings->keys);
  g_free(settings->path);
  g_free(settings);
}

static void save(Settings *settings) {
  if (settings->writer)
    g_thread_pool_push(settings->writer, g_key_file_to_data(settings->keys, NULL, NULL), NULL);
}

static char *dup_value(Settings *settings, const char *group, const char *key) {
  g_autofree char *escaped = g_key_file_get_string(settings->keys, group, key, NULL);
  char *text = g_uri_unescape_string(escaped, NULL);
  return text ? text : g_strdup("");
}

static void set_value(Settings *settings, const char *group, const char *key, const char *text) {
  g_autofree char *escaped = g_uri_escape_string(text, UNESCAPED, TRUE);
  g_key_file_set_string(settings->keys, group, key, escaped);
}

char *settings_dup_text(Settings *settings, const char *key) {
  return dup_value(settings, GROUP, key);
}

void settings_set_text(Settings *settings, const char *key, const char *text) {
  g_autofree char *before = settings_dup_text(settings, key);
  if (g_str_equal(before, text))
    return;
  set_value(settings, GROUP, key, text);
  save(settings);
}

int settings_get_number(Settings *settings, const char *key, int fallback) {
  g_autoptr(GError) error = NULL;
  int number = g_key_file_get_integer(settings->keys, GROUP, key, &error);
  return error ? fallback : number;
}

void settings_set_number(Settings *settings, const char *key, int number) {
  g_autofree char *text = g_strdup_printf("%d", number);
  settings_set_text(settings, key, text);
}

GStrv settings_dup_recent(Settings *settings) {
  g_auto(GStrv) keys = g_key_file_get_keys(settings->keys, RECENT_GROUP, NULL, NULL);
  GStrv lines = g_new0(char *, MOST_RECENT + 1);
  for (guint i = 0; keys && keys[i] && i < MOST_RECENT; i++)
    lines[i] = dup_value(settings, RECENT_GROUP, keys[i]);
  return lines;
}

static gboolean names_files(const char *line, const char *files) {
  return g_str_has_prefix(line, files) && (!line[strlen(files)] || g_str_has_prefix(line + strlen(files), " -"));
}

void settings_add_recent(Settings *settings, const char *files, const char *line) {
  g_auto(GStrv) earlier = settings_dup_recent(settings);
  g_key_file_remove_group(settings->keys, RECENT_GROUP, NULL);
  set_value(settings, RECENT_GROUP, "1", line);
  for (guint i = 0, count = 1; earlier[i] && count < MOST_RECENT; i++) {
    if (names_files(earlier[i], files))
      continue;
    g_autofree char *key = g_strdup_printf("%u", ++count);
    set_value(settings, RECENT_GROUP, key, earlier[i]);
  }
  save(settings);
}

void settings_clear_recent(Settings *settings) {
  g_key_file_remove_group(settings->keys, RECENT_GROUP, NULL);
  save(settings);
}
