#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_ACL "system.posix_acl_access"

static int copy_extended_attributes(int descriptor, const char *path) {
  g_autofree char *names = g_malloc(XATTR_LIST_MAX), *value = g_malloc(XATTR_SIZE_MAX);
  /* A new file inherits its folder's default ACL, which the earlier one need not have. */
  fremovexattr(descriptor, ACCESS_ACL);
  gssize length = listxattr(path, names, XATTR_LIST_MAX);
  for (gssize at = 0; at < length; at += (gssize)strlen(names + at) + 1) {
    const char *name = names + at;
    /* The other namespaces are the kernel's to fill. */
    if (!g_str_has_prefix(name, "user.") && !g_str_has_prefix(name, "system."))
      continue;
    gssize size = getxattr(path, name, value, XATTR_SIZE_MAX);
    if (size < 0 || fsetxattr(descriptor, name, value, (gsize)size, 0) != 0)
      return errno;
  }
  return 0;
}

int replace_attributes(int descriptor, const char *path, const struct stat *earlier) {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return errno;
  gboolean owners_differ = status.st_uid != earlier->st_uid || status.st_gid != earlier->st_gid;
  if (owners_differ && fchown(descriptor, earlier->st_uid, earlier->st_gid) != 0)
    return errno;
  int cause = copy_extended_attributes(descriptor, path);
  /* This fails only on file systems such as FAT, where every file has the same permissions. */
  if (!cause)
    fchmod(descriptor, earlier->st_mode & ACCESSPERMS);
  return cause;
}

static int copy_bytes(int from, int to) {
  struct stat status;
  if (fstat(from, &status) != 0)
    return errno;
  /* A full disk must show before the first earlier byte is overwritten. */
  if (status.st_size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, status.st_size) != 0 && errno != EOPNOTSUPP)
    return errno;
  for (off_t done = 0; done < status.st_size;) {
    gssize sent = sendfile(to, from, &done, (gsize)(status.st_size - done));
    if (sent == 0)
      return EIO;
    if (sent < 0 && errno != EINTR)
      return errno;
  }
  if (ftruncate(to, status.st_size) != 0 || (fdatasync(to) != 0 && errno != EINVAL))
    return errno;
  return 0;
}

int replace_contents(int descriptor, const char *path) {
  int earlier = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
  if (earlier < 0)
    return errno;
  int cause = copy_bytes(descriptor, earlier);
  if (close(earlier) != 0 && !cause)
    return errno;
  return cause;
}
