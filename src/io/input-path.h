/* The path of an input, which may be FILE:NAME to pick one of a file's arrays. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Returns the file's own path. Sets `name`, if that is given, to the array's name within `path`, or to NULL. A path
 * that exists is never split, so a file may have a colon in its name. */
char *input_path_dup_file(const char *path, const char **name);
/* As stat(), of the file. */
int input_path_stat(const char *path, struct stat *status);
/* The file's name without its folder, and then the array's whole name, which may have slashes. Valid UTF-8. */
char *input_path_dup_short_name(const char *path);
