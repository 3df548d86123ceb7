#include "capture/environment.h"

#include "capture/loader.h"
#include "capture/places.h"
#include "support/error.h"

#include <string.h>

static char *dup_layer_path(const LayerFile *layer, GError **error) {
  /* From the running program's folder: installed, bundled, then in the build tree. */
  g_autofree char *above = g_build_filename("..", layer->source_folder, NULL);
  const char *const places[] = {CAPTURE_LAYER_FOLDER, CAPTURE_LIBDIR, "../lib", layer->source_folder, above};
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *home = g_path_get_dirname(program ? program : "/");
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *place = g_canonicalize_filename(places[i], home);
    g_autofree char *path = g_build_filename(place, layer->file, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  error_set(error, RIFFLE_ERROR_INPUT, "cannot find %s in the library folder beside %s; reinstall Riffle", layer->file,
            home);
  return NULL;
}

gboolean layer_file_check(const LayerFile *layer, GError **error) {
  g_autofree char *path = dup_layer_path(layer, error);
  return path != NULL;
}

static gboolean check_no_colon(const char *path, GError **error) {
  if (strchr(path, ':'))
    return fail(error, RIFFLE_ERROR_USAGE,
                "OpenCL's loader cannot use a path with a colon, as in %s; use another folder", path);
  return TRUE;
}

void environment_set(Environment *environment, const char *name, const char *value) {
  if (value)
    environment->variables = g_environ_setenv(environment->variables, name, value, TRUE);
  else
    environment->variables = g_environ_unsetenv(environment->variables, name);
}

/* Takes the layer out of the list. If `path` is given, it then goes last, which is where calls arrive first. */
static void relist(Environment *environment, const LayerFile *layer, const char *path) {
  const char *listed = g_environ_getenv(environment->variables, LAYERS_VARIABLE);
  g_auto(GStrv) others = g_strsplit(listed ? listed : "", ":", -1);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (gsize i = 0; others[i]; i++) {
    if (*others[i] && !g_str_has_suffix(others[i], layer->file))
      g_strv_builder_add(builder, others[i]);
  }
  if (path)
    g_strv_builder_add(builder, path);
  g_auto(GStrv) paths = g_strv_builder_end(builder);
  g_autofree char *layers = paths[0] ? g_strjoinv(":", paths) : NULL;
  environment_set(environment, LAYERS_VARIABLE, layers);
  environment_set(environment, WHOLE_LAYERS_VARIABLE, layers);
}

gboolean environment_add_layer(Environment *environment, const LayerFile *layer, GError **error) {
  g_autofree char *path = dup_layer_path(layer, error);
  if (!path || !check_no_colon(path, error))
    return FALSE;
  relist(environment, layer, path);
  return TRUE;
}

void environment_remove_layer(Environment *environment, const LayerFile *layer) {
  relist(environment, layer, NULL);
}

gboolean environment_prepare(Environment *environment, const char *const *base, const char *scratch, GError **error) {
  if (!check_no_colon(scratch, error))
    return FALSE;
  environment->variables = base ? g_strdupv((GStrv)base) : g_get_environ();
  environment->has_loader = loader_put_first(&environment->variables, scratch);
  return TRUE;
}

void environment_clear(Environment *environment) {
  g_clear_pointer(&environment->variables, g_strfreev);
}
