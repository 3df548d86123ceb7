#include "model/settings.h"

#include "support/error.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define GROUP "workbench"
#define FORMAT_KEY "format"
#define RECENT_KEY "recent"
#define MAX_RECENT 8

struct Settings {
  GVariantDict *values; /* the main thread's copy, since the backend writes before it returns */
  char *path;
  GSettingsSchema *schema;
  /* Once loaded, these are the writer's. The backend hears through the context what other windows write. */
  GSettings *stored;
  GMainContext *context;
  GThreadPool *writer; /* NULL where the file must stay as it is */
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

static GVariant *new_format_1_text(GKeyFile *keys, const char *group, const char *key) {
  g_autofree char *escaped = g_key_file_get_string(keys, group, key, NULL);
  g_autofree char *text = g_uri_unescape_string(escaped, NULL);
  return g_variant_new_bytestring(text ? text : "");
}

static void replace(GKeyFile *keys, const char *key, GVariant *floating) {
  g_autoptr(GVariant) value = g_variant_ref_sink(floating);
  g_autofree char *text = g_variant_print(value, FALSE);
  g_key_file_set_value(keys, GROUP, key, text);
}

/* Format 1 escaped its texts as in a URI, had 0 and 1 for booleans, and gave the recent lines a group. */
static gboolean upgrade_format_1(GKeyFile *keys, const char *path, GError **error) {
  g_auto(GStrv) names = g_key_file_get_keys(keys, GROUP, NULL, NULL);
  for (GStrv name = names; *name; name++) {
    if (g_str_has_prefix(*name, "trace-") || g_str_equal(*name, "device"))
      replace(keys, *name, new_format_1_text(keys, GROUP, *name));
    else if (g_str_equal(*name, "maximized") || g_str_equal(*name, "link-quick"))
      replace(keys, *name, g_variant_new_boolean(g_key_file_get_integer(keys, GROUP, *name, NULL) != 0));
  }
  g_auto(GStrv) numbers = g_key_file_get_keys(keys, RECENT_KEY, NULL, NULL);
  g_auto(GVariantBuilder) lines = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_BYTESTRING_ARRAY);
  for (GStrv number = numbers; number && *number; number++)
    g_variant_builder_add_value(&lines, new_format_1_text(keys, RECENT_KEY, *number));
  g_key_file_remove_group(keys, RECENT_KEY, NULL);
  replace(keys, RECENT_KEY, g_variant_builder_end(&lines));
  g_key_file_set_integer(keys, GROUP, FORMAT_KEY, 2);
  g_autofree char *contents = g_key_file_to_data(keys, NULL, NULL);
  return g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

/* The backend itself would use what it can of any file, and drop the rest. */
static gboolean prepare_file(const char *path, GError **error) {
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autoptr(GError) cause = NULL;
  g_autofree char *name = g_filename_display_name(path);
  gboolean is_read = g_key_file_load_from_file(keys, path, G_KEY_FILE_KEEP_COMMENTS, &cause);
  int format = is_read ? g_key_file_get_integer(keys, GROUP, FORMAT_KEY, NULL) : 0;
  if (format > SETTINGS_FORMAT)
    return fail(error, RIFFLE_ERROR_INPUT,
                "nothing will be remembered: %s has format %d, and this Riffle reads up to %d; upgrade it", name,
                format, SETTINGS_FORMAT);
  if (format == 1)
    is_read = upgrade_format_1(keys, path, &cause);
  return is_read || g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
         fail(error, RIFFLE_ERROR_INPUT, "nothing will be remembered until %s is mended or deleted: %s", name,
              cause->message);
}

/* The backend keeps the file private, as a traced program's environment may hold secrets. A failure costs only what
 * would have been remembered. */
static void write_change(gpointer item, gpointer data) {
  Settings *settings = data;
  g_autoptr(GVariant) change = item;
  g_autoptr(GVariant) value = NULL;
  const char *name = NULL;
  g_variant_get(change, "{&sv}", &name, &value);
  g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(settings->context);
  while (g_main_context_iteration(settings->context, FALSE))
    continue;
  g_autoptr(GSettingsSchemaKey) key = g_settings_schema_get_key(settings->schema, name);
  if (!g_settings_schema_key_range_check(key, value) || !prepare_file(settings->path, NULL))
    return;
  g_settings_set_int(settings->stored, FORMAT_KEY, SETTINGS_FORMAT);
  g_settings_set_value(settings->stored, name, value);
  g_settings_apply(settings->stored);
}

static void read_values(Settings *settings, gboolean uses_file) {
  g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(settings->context);
  GSettingsBackend *backend =
      uses_file ? g_keyfile_settings_backend_new(settings->path, g_settings_schema_get_path(settings->schema), GROUP)
                : g_null_settings_backend_new();
  settings->stored = g_settings_new_full(settings->schema, backend, NULL);
  g_object_unref(backend);
  g_settings_delay(settings->stored);
  g_auto(GStrv) names = g_settings_schema_list_keys(settings->schema);
  for (GStrv name = names; *name; name++) {
    g_autoptr(GVariant) value = g_settings_get_value(settings->stored, *name);
    g_variant_dict_insert_value(settings->values, *name, value);
  }
}

Settings *settings_load(GError **problem) {
  Settings *settings = g_new0(Settings, 1);
  settings->values = g_variant_dict_new(NULL);
  settings->path = g_build_filename(g_get_user_config_dir(), "riffle", "workbench.ini", NULL);
  settings->context = g_main_context_new();
  settings->schema = find_schema();
  if (!settings->schema) {
    error_set(problem, RIFFLE_ERROR_INPUT,
              "nothing will be remembered: the schema " APPLICATION_ID " is missing; reinstall Riffle");
    return settings;
  }
  gboolean uses_file = prepare_file(settings->path, problem);
  read_values(settings, uses_file);
  if (uses_file)
    settings->writer = g_thread_pool_new(write_change, settings, 1, FALSE, NULL);
  return settings;
}

void settings_free(Settings *settings) {
  if (settings->writer)
    g_thread_pool_free(settings->writer, FALSE, TRUE);
  g_clear_object(&settings->stored);
  g_clear_pointer(&settings->schema, g_settings_schema_unref);
  g_main_context_unref(settings->context);
  g_variant_dict_unref(settings->values);
  g_free(settings->path);
  g_free(settings);
}

static void set_value(Settings *settings, const char *key, GVariant *floating) {
  g_autoptr(GVariant) value = g_variant_ref_sink(floating);
  g_autoptr(GVariant) before = g_variant_dict_lookup_value(settings->values, key, NULL);
  if (before && g_variant_equal(before, value))
    return;
  g_variant_dict_insert_value(settings->values, key, value);
  if (settings->writer)
    g_thread_pool_push(settings->writer, g_variant_ref_sink(g_variant_new("{sv}", key, value)), NULL);
}

char *settings_dup_text(Settings *settings, const char *key) {
  char *text = NULL;
  if (g_variant_dict_lookup(settings->values, key, "s", &text) ||
      g_variant_dict_lookup(settings->values, key, "^ay", &text))
    return text;
  return g_strdup("");
}

void settings_set_text(Settings *settings, const char *key, const char *text) {
  gboolean is_string = g_variant_dict_lookup(settings->values, key, "s", NULL);
  set_value(settings, key, is_string ? g_variant_new_string(text) : g_variant_new_bytestring(text));
}

int settings_get_number(Settings *settings, const char *key, int fallback) {
  int number = fallback;
  if (!g_variant_dict_lookup(settings->values, key, "i", &number))
    g_variant_dict_lookup(settings->values, key, "b", &number);
  return number;
}

void settings_set_number(Settings *settings, const char *key, int number) {
  gboolean is_boolean = g_variant_dict_lookup(settings->values, key, "b", NULL);
  set_value(settings, key, is_boolean ? g_variant_new_boolean(number != 0) : g_variant_new_int32(number));
}

GStrv settings_dup_recent(Settings *settings) {
  GStrv lines = NULL;
  return g_variant_dict_lookup(settings->values, RECENT_KEY, "^aay", &lines) ? lines : g_new0(char *, 1);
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
