#include "capture/environment.h"

#include "capture/loader.h"
#include "capture/places.h"
#include "capture/wire.h"
#include "support/error.h"
#include "support/units.h"

#include <string.h>

#define LAYER_FILE "libriffle-capture.so"
#define ROOM_BYTES GIB

static char *dup_layer_path(GError **error) {
  /* From the running program's folder: installed, bundled, then in the build tree. */
  const char *const places[] = {CAPTURE_LAYER_FOLDER, CAPTURE_LIBDIR, "../lib", "src/capture", "../src/capture"};
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *home = g_path_get_dirname(program ? program : "/");
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *place = g_canonicalize_filename(places[i], home);
    g_autofree char *path = g_build_filename(place, LAYER_FILE, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  error_set(error, RIFFLE_ERROR_INPUT, "cannot find " LAYER_FILE " in the library folder beside %s; reinstall Riffle",
            home);
  return NULL;
}

static void set(Environment *environment, const char *name, const char *value) {
  environment->variables = g_environ_setenv(environment->variables, name, value, TRUE);
}

/* The last layer is called first, so ours sees the program's own calls. It must not be listed twice. */
static void add_layer(Environment *environment, const char *layer) {
  const char *listed = g_environ_getenv(environment->variables, LAYERS_VARIABLE);
  g_auto(GStrv) others = g_strsplit(listed ? listed : "", ":", -1);
  g_autoptr(GString) layers = g_string_new(NULL);
  for (gsize i = 0; others[i]; i++) {
    if (*others[i] && !g_str_has_suffix(others[i], LAYER_FILE))
      g_string_append_printf(layers, "%s:", others[i]);
  }
  g_string_append(layers, layer);
  set(environment, LAYERS_VARIABLE, layers->str);
  set(environment, WHOLE_LAYERS_VARIABLE, layers->str);
}

gboolean environment_prepare(Environment *environment, const char *const *base, const char *scratch, GError **error) {
  g_autofree char *layer = dup_layer_path(error);
  if (!layer)
    return FALSE;
  if (strchr(layer, ':') || strchr(scratch, ':'))
    return fail(error, RIFFLE_ERROR_USAGE,
                "OpenCL's loader cannot use a path with a colon, as in %s; use another folder",
                strchr(layer, ':') ? layer : scratch);
  environment->variables = base ? g_strdupv((GStrv)base) : g_get_environ();
  add_layer(environment, layer);
  set(environment, WIRE_FOLDER_VARIABLE, scratch);
  g_autofree char *room = g_strdup_printf("%" G_GUINT64_FORMAT, (guint64)ROOM_BYTES);
  set(environment, WIRE_ROOM_VARIABLE, room);
  environment->has_loader = loader_put_first(&environment->variables, scratch);
  return TRUE;
}

void environment_clear(Environment *environment) {
  g_clear_pointer(&environment->variables, g_strfreev);
}
