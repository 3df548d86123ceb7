/* Putting a new file in the place of an old one, without changing who may use it. */
#pragma once

#include <sys/stat.h>

/* Gives the open file the owner, group, permissions, ACL and user attributes of the one at `path`, whose status is
 * `earlier`. Returns an errno, as it does where the earlier file is another user's. */
int replace_attributes(int descriptor, const char *path, const struct stat *earlier);
/* Copies the open file's bytes over those of the one at `path`, which thus keeps its attributes. Returns an errno. */
int replace_contents(int descriptor, const char *path);
