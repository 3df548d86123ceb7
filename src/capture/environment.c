#include "capture/environment.h"

#include "capture/places.h"
#include "capture/wire.h"
#include "support/error.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define LAYER_FILE "libriffle-capture.so"
#define LOADER_FILE "libOpenCL.so.1"
#define LAYERS_VARIABLE "OPENCL_LAYERS"
#define PATH_VARIABLE "LD_LIBRARY_PATH"

static char *dup_layer_path(GError **error) {
  /* From the running program's folder: installed, bundled, then in the build tree. */
  const char *const places[] = {"../" CAPTURE_LIBDIR "/riffle", "../" CAPTURE_LIBDIR, "../lib", "src/capture",
                                "../src/capture"};
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *home = g_path_get_dirname(program ? program : ".");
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

gboolean loader_supports_layers(const char *path) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  return g_file_get_contents(path, &contents, &length, NULL) &&
         memmem(contents, length, LAYERS_VARIABLE, strlen(LAYERS_VARIABLE));
}

/* A loader for another kind of processor may stand on the library path too. */
static gboolean is_loadable(const char *path) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  return library && dlclose(library) == 0;
}

static char *dup_own_loader_folder(void) {
  void *library = dlopen(LOADER_FILE, RTLD_LAZY | RTLD_LOCAL);
  const struct link_map *map = NULL;
  char *folder = library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? g_path_get_dirname(map->l_name) : NULL;
  if (library)
    dlclose(library);
  return folder;
}

/* The program's own choice where that supports layers, else the next best. */
static char *dup_loader_path(const char *library_path) {
  g_autofree char *own = dup_own_loader_folder();
  g_autofree char *list = g_strjoin(":", library_path ? library_path : "", own ? own : "", CAPTURE_LOADER_FOLDER,
                                    "/usr/lib64:/usr/lib", NULL);
  g_auto(GStrv) folders = g_strsplit(list, ":", -1);
  for (gsize i = 0; folders[i]; i++) {
    g_autofree char *path = g_build_filename(folders[i], LOADER_FILE, NULL);
    if (*folders[i] && loader_supports_layers(path) && is_loadable(path))
      return g_canonicalize_filename(path, NULL);
  }
  return NULL;
}

static void set(Environment *environment, const char *name, const char *value) {
  environment->variables = g_environ_setenv(environment->variables, name, value, TRUE);
}

/* The CUDA toolkit's loader ignores layers, and is often first on the library path or in a program's RUNPATH. */
static gboolean put_loader_first(Environment *environment, const char *scratch) {
  const char *library_path = g_environ_getenv(environment->variables, PATH_VARIABLE);
  g_autofree char *loader = dup_loader_path(library_path);
  g_autofree char *linked = g_build_filename(scratch, LOADER_FILE, NULL);
  g_autofree char *opened = g_build_filename(scratch, "libOpenCL.so", NULL);
  if (!loader || symlink(loader, linked) != 0 || symlink(loader, opened) != 0)
    return FALSE;
  g_autofree char *path = g_strjoin(":", scratch, library_path && *library_path ? library_path : NULL, NULL);
  set(environment, PATH_VARIABLE, path);
  return TRUE;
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
  set(environment, WIRE_LAYERS_VARIABLE, layers->str);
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
  environment->has_loader = put_loader_first(environment, scratch);
  return TRUE;
}

void environment_clear(Environment *environment) {
  g_clear_pointer(&environment->variables, g_strfreev);
}
