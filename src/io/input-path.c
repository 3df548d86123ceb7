#include "io/input-path.h"

#include <string.h>

/* Both a file's name and an array's may hold colons, so the longest start that is a file wins. */
static const char *find_separator(const char *path) {
  struct stat status;
  if (!strchr(path, ':') || lstat(path, &status) == 0)
    return NULL;
  for (const char *colon = strrchr(path, ':'); colon; colon = memrchr(path, ':', (gsize)(colon - path))) {
    g_autofree char *file = g_strndup(path, (gsize)(colon - path));
    if (stat(file, &status) == 0 && !S_ISDIR(status.st_mode))
      return colon;
  }
  return NULL;
}

char *input_path_dup_file(const char *path, const char **name) {
  const char *colon = find_separator(path);
  if (name)
    *name = colon ? colon + 1 : NULL;
  return colon ? g_strndup(path, (gsize)(colon - path)) : g_strdup(path);
}

int input_path_stat(const char *path, struct stat *status) {
  g_autofree char *file = input_path_dup_file(path, NULL);
  return stat(file, status);
}

char *input_path_dup_short_name(const char *path) {
  const char *name = NULL;
  g_autofree char *file = input_path_dup_file(path, &name), *base = g_filename_display_basename(file);
  if (!name)
    return g_steal_pointer(&base);
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return g_strconcat(base, ":", valid, NULL);
}
