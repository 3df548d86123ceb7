#include "capture/loader.h"

#include "capture/places.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define LOADER_FILE "libOpenCL.so.1"
#define PATH_VARIABLE "LD_LIBRARY_PATH"
#define DRIVERS_VARIABLE "OCL_ICD_FILENAMES"
#define VENDORS_VARIABLE "OCL_ICD_VENDORS"

static gboolean reads_variable(const char *loader, const char *variable) {
  g_autofree char *contents = NULL;
  gsize length = 0;
  return g_file_get_contents(loader, &contents, &length, NULL) && memmem(contents, length, variable, strlen(variable));
}

gboolean loader_supports_layers(const char *path) {
  return reads_variable(path, LAYERS_VARIABLE);
}

/* NULL where it is missing, or is for another kind of processor. */
static char *dup_loaded_path(const char *name) {
  void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  const struct link_map *map = NULL;
  char *path =
      library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? g_canonicalize_filename(map->l_name, NULL) : NULL;
  if (library)
    dlclose(library);
  return path;
}

static void add_loaders(GPtrArray *loaders, const char *folder_list) {
  g_auto(GStrv) folders = g_strsplit(folder_list ? folder_list : "", ":", -1);
  for (gsize i = 0; folders[i]; i++) {
    g_autofree char *name = g_build_filename(folders[i], LOADER_FILE, NULL);
    char *path = dup_loaded_path(name);
    if (path)
      g_ptr_array_add(loaders, path);
  }
}

/* Two names for one driver differ only in their folders and versions. */
static gboolean is_same_driver(gconstpointer one, gconstpointer other) {
  g_autofree char *name = g_path_get_basename(one);
  g_autofree char *other_name = g_path_get_basename(other);
  const char *suffix = strstr(name, ".so");
  return suffix && strncmp(name, other_name, suffix - name + strlen(".so")) == 0;
}

static void add_driver(GPtrArray *drivers, const char *driver) {
  if (*driver && !g_ptr_array_find_with_equal_func(drivers, driver, is_same_driver, NULL))
    g_ptr_array_add(drivers, g_strdup(driver));
}

/* In the order in which the folder lists them, which is the order in which loaders read them. */
static GPtrArray *dup_vendor_files(const char *path) {
  GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (g_str_has_suffix(name, ".icd"))
      g_ptr_array_add(files, g_build_filename(path, name, NULL));
  }
  return files;
}

/* Those that the toolkit's loader would find. */
static GPtrArray *dup_drivers(GStrv environment) {
  GPtrArray *drivers = g_ptr_array_new_with_free_func(g_free);
  const char *list = g_environ_getenv(environment, DRIVERS_VARIABLE);
  g_auto(GStrv) named = g_strsplit(list ? list : "", ":", -1);
  for (gsize i = 0; named[i]; i++)
    add_driver(drivers, named[i]);
  const char *vendors = g_environ_getenv(environment, VENDORS_VARIABLE);
  g_autoptr(GPtrArray) files = dup_vendor_files(vendors ? vendors : "/etc/OpenCL/vendors");
  for (guint i = 0; i < files->len; i++) {
    g_autofree char *driver = NULL;
    if (g_file_get_contents(files->pdata[i], &driver, NULL, NULL))
      add_driver(drivers, g_strstrip(driver));
  }
  return drivers;
}

static gboolean write_vendor_file(const char *path, const char *driver) {
  g_autofree char *line = g_strconcat(driver, "\n", NULL);
  return g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

/* ocl-icd reads only vendor files, and sorts the platforms. The program must find the same ones, in the same order. */
static void keep_drivers(GStrv *environment, const char *scratch) {
  g_autoptr(GPtrArray) drivers = dup_drivers(*environment);
  for (guint i = 0; i < drivers->len; i++) {
    g_autofree char *path = g_strdup_printf("%s/driver-%u.icd", scratch, i);
    write_vendor_file(path, "");
  }
  /* A folder's order is known only once its files exist. */
  g_autoptr(GPtrArray) files = dup_vendor_files(scratch);
  gboolean written = files->len == drivers->len;
  for (guint i = 0; written && i < files->len; i++)
    written = write_vendor_file(files->pdata[i], drivers->pdata[i]);
  if (written)
    *environment = g_environ_setenv(*environment, VENDORS_VARIABLE, scratch, TRUE);
  *environment = g_environ_setenv(*environment, "OCL_ICD_PLATFORM_SORT", "none", TRUE);
}

gboolean loader_put_first(GStrv *environment, const char *scratch) {
  const char *library_path = g_environ_getenv(*environment, PATH_VARIABLE);
  g_autoptr(GPtrArray) loaders = g_ptr_array_new_with_free_func(g_free);
  add_loaders(loaders, library_path);
  /* With no folder, the name stands for the loader that we use ourselves. */
  add_loaders(loaders, ":" CAPTURE_LOADER_FOLDER ":/usr/lib64:/usr/lib");
  guint chosen = 0;
  while (chosen < loaders->len && !loader_supports_layers(loaders->pdata[chosen]))
    chosen++;
  g_autofree char *linked = g_build_filename(scratch, LOADER_FILE, NULL);
  g_autofree char *opened = g_build_filename(scratch, "libOpenCL.so", NULL);
  if (chosen == loaders->len || symlink(loaders->pdata[chosen], linked) != 0 ||
      symlink(loaders->pdata[chosen], opened) != 0)
    return FALSE;
  g_autofree char *path = g_strjoin(":", scratch, library_path && *library_path ? library_path : NULL, NULL);
  *environment = g_environ_setenv(*environment, PATH_VARIABLE, path, TRUE);
  if (chosen > 0 && !reads_variable(loaders->pdata[chosen], DRIVERS_VARIABLE))
    keep_drivers(environment, scratch);
  return TRUE;
}
