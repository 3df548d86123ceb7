#include "device/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* An entry starts with the SHA-256 of the rest, in hex: drivers crash on damaged binaries. */
#define DIGEST_LENGTH 64
/* About what a driver writes to build one program. */
#define WORKING_ROOM (4 << 20)

static char *dup_digest(const void *contents, gsize length) {
  return g_compute_checksum_for_data(G_CHECKSUM_SHA256, contents, length);
}

GBytes *cache_load(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "riffle", folder, name, NULL);
  g_autofree char *entry = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &entry, &length, NULL) || length <= DIGEST_LENGTH)
    return NULL;
  g_autofree char *digest = dup_digest(entry + DIGEST_LENGTH, length - DIGEST_LENGTH);
  if (memcmp(digest, entry, DIGEST_LENGTH) != 0)
    return NULL;
  return g_bytes_new(entry + DIGEST_LENGTH, length - DIGEST_LENGTH);
}

void cache_store(const char *folder, const char *name, const void *contents, gsize length) {
  g_autofree char *parent = g_build_filename(g_get_user_cache_dir(), "riffle", folder, NULL);
  g_autofree char *path = g_build_filename(parent, name, NULL);
  g_autoptr(GString) entry = g_string_sized_new(DIGEST_LENGTH + length);
  g_autofree char *digest = dup_digest(contents, length);
  g_string_append_len(g_string_append(entry, digest), contents, (gssize)length);
  if (g_mkdir_with_parents(parent, 0700) == 0)
    g_file_set_contents_full(path, entry->str, (gssize)entry->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

/* Returns an errno. */
static int try_folder(const char *folder) {
  g_autofree char *path = g_build_filename(folder, "riffle-XXXXXX", NULL);
  int descriptor = g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600) : -1;
  if (descriptor < 0)
    return errno;
  unlink(path);
  int cause = posix_fallocate(descriptor, 0, WORKING_ROOM);
  close(descriptor);
  return cause;
}

char *cache_dup_fault(void) {
  int cause = try_folder(g_get_user_cache_dir());
  if (!cause)
    return NULL;
  g_autofree char *name = g_filename_display_name(g_get_user_cache_dir());
  return g_strdup_printf("A driver may fail because it cannot write its cache in %s: %s; set XDG_CACHE_HOME to a "
                         "writable folder with room",
                         name, g_strerror(cause));
}
