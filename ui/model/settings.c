#include "model/settings.h"

#include "support/error.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define GROUP "workbench"
#define FORMAT_KEY "format"
#define RECENT_KEY "recent"
#define MAX_RECENT 8

struct Settings {
  GSettingsSchema *schema; /* NULL, as `stored` is, where the schema is missing */
  GSettings *stored;
  char *path; /* NULL where the file must stay as it is, and the values are only in memory */
};

/* The program's own comes first: its prefix may not be on XDG_DATA_DIRS, and another release may be. */
static GSettingsSchema *find_schema(void) {
  static const char *const places[] = {SCHEMA_FOLDER, "data/desktop"}; /* installed, and in the build tree */
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *prefix = g_canonicalize_filename("../..", program);
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder = g_canonicalize_filename(places[i], prefix);
    GSettingsSchemaSource *source = g_settings_schema_source_new_from_directory(folder, NULL, FALSE, NULL);
    GSettingsSchema *schema = source ? g_settings_schema_source_lookup(source, APPLICATION_ID, FALSE) : NULL;
    g_clear_pointer(&source, g_settings_schema_source_unref);
    if (schema)
      return schema;
  }
  GSettingsSchemaSource *system = g_settings_schema_source_get_default();
  return system ? g_settings_schema_source_lookup(system, APPLICATION_ID, TRUE) : NULL;
}

/* The backend itself would use what it can of any file, and drop the rest. */
static gboolean check_file(const char *path, GError **error) {
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autoptr(GError) cause = NULL;
  g_autofree char *name = g_filename_display_name(path);
  gboolean is_read = g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, &cause);
  int format = is_read ? g_key_file_get_integer(keys, GROUP, FORMAT_KEY, NULL) : 0;
  if (format > SETTINGS_FORMAT)
    return fail(error, RIFFLE_ERROR_INPUT,
                "nothing will be remembered: %s has format %d, and this Riffle reads up to %d; upgrade it", name,
                format, SETTINGS_FORMAT);
  return is_read || g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
         fail(error, RIFFLE_ERROR_INPUT, "nothing will be remembered until %s is mended or deleted: %s", name,
              cause->message);
}

Settings *settings_load(GError **problem) {
  Settings *settings = g_new0(Settings, 1);
  settings->schema = find_schema();
  if (!settings->schema) {
    error_set(problem, RIFFLE_ERROR_INPUT,
              "nothing will be remembered: the schema " APPLICATION_ID " is missing; reinstall Riffle");
    return settings;
  }
  g_autofree char *path = g_build_filename(g_get_user_config_dir(), "riffle", "workbench.ini", NULL);
  if (check_file(path, problem))
    settings->path = g_steal_pointer(&path);
  /* The backend keeps the file private, as a traced program's environment may hold secrets. */
  GSettingsBackend *backend =
      settings->path
          ? g_keyfile_settings_backend_new(settings->path, g_settings_schema_get_path(settings->schema), GROUP)
          : g_memory_settings_backend_new();
  settings->stored = g_settings_new_full(settings->schema, backend, NULL);
  g_object_unref(backend);
  g_settings_delay(settings->stored);
  return settings;
}

void settings_free(Settings *settings) {
  g_clear_object(&settings->stored);
  g_clear_pointer(&settings->schema, g_settings_schema_unref);
  g_free(settings->path);
  g_free(settings);
}

static gboolean has_type(Settings *settings, const char *name, const GVariantType *type) {
  if (!settings->schema)
    return FALSE;
  g_autoptr(GSettingsSchemaKey) key = g_settings_schema_get_key(settings->schema, name);
  return g_variant_type_equal(g_settings_schema_key_get_value_type(key), type);
}

static void set_value(Settings *settings, const char *name, GVariant *floating) {
  g_autoptr(GVariant) value = g_variant_ref_sink(floating);
  if (!settings->schema)
    return;
  g_autoptr(GSettingsSchemaKey) key = g_settings_schema_get_key(settings->schema, name);
  g_autoptr(GVariant) before = g_settings_get_value(settings->stored, name);
  if (g_variant_equal(before, value) || !g_settings_schema_key_range_check(key, value))
    return;
  g_settings_set_int(settings->stored, FORMAT_KEY, SETTINGS_FORMAT);
  g_settings_set_value(settings->stored, name, value);
  /* The file may have been damaged, or replaced by a later release, since it was loaded. */
  if (!settings->path || check_file(settings->path, NULL))
    g_settings_apply(settings->stored);
}

char *settings_dup_text(Settings *settings, const char *key) {
  if (!settings->schema)
    return g_strdup("");
  char *text = NULL;
  g_settings_get(settings->stored, key, has_type(settings, key, G_VARIANT_TYPE_STRING) ? "s" : "^ay", &text);
  return text;
}

void settings_set_text(Settings *settings, const char *key, const char *text) {
  gboolean is_string = has_type(settings, key, G_VARIANT_TYPE_STRING);
  set_value(settings, key, is_string ? g_variant_new_string(text) : g_variant_new_bytestring(text));
}

int settings_get_number(Settings *settings, const char *key, int fallback) {
  if (has_type(settings, key, G_VARIANT_TYPE_BOOLEAN))
    return g_settings_get_boolean(settings->stored, key);
  return settings->schema ? g_settings_get_int(settings->stored, key) : fallback;
}

void settings_set_number(Settings *settings, const char *key, int number) {
  gboolean is_boolean = has_type(settings, key, G_VARIANT_TYPE_BOOLEAN);
  set_value(settings, key, is_boolean ? g_variant_new_boolean(number != 0) : g_variant_new_int32(number));
}

GStrv settings_dup_recent(Settings *settings) {
  if (!settings->schema)
    return g_new0(char *, 1);
  GStrv lines = NULL;
  g_settings_get(settings->stored, RECENT_KEY, "^aay", &lines);
  return lines;
}

static gboolean names_files(const char *line, const char *files) {
  return g_str_has_prefix(line, files) && (!line[strlen(files)] || g_str_has_prefix(line + strlen(files), " -"));
}

void settings_add_recent(Settings *settings, const char *files, const char *line) {
  g_auto(GStrv) earlier = settings_dup_recent(settings);
  const char *lines[MAX_RECENT] = {line};
  gssize count = 1;
  for (GStrv other = earlier; *other && count < MAX_RECENT; other++) {
    if (!names_files(*other, files))
      lines[count++] = *other;
  }
  set_value(settings, RECENT_KEY, g_variant_new_bytestring_array(lines, count));
}

void settings_clear_recent(Settings *settings) {
  set_value(settings, RECENT_KEY, g_variant_new_bytestring_array(NULL, 0));
}
