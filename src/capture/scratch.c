#include "capture/scratch.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX "riffle-trace-"

/* The path of a link to the program's process id. It is made once the folder is locked, and only a folder that has it
 * can count as abandoned. It names the machine, since machines may share a TMPDIR but share neither ids nor locks. */
static char *dup_program_link(const char *path) {
  return g_strdup_printf("%s/program-on-%s", path, g_get_host_name());
}

static void remove_folder(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inside = g_build_filename(path, name, NULL);
    g_unlink(inside);
  }
  g_rmdir(path);
}

static int open_folder(const char *path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static gboolean program_has_ended(const char *path) {
  g_autofree char *link = dup_program_link(path);
  g_autofree char *text = g_file_read_link(link, NULL);
  guint64 id = 0;
  return text && g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &id, NULL) && kill((pid_t)id, 0) != 0 &&
         errno == ESRCH;
}

static void remove_if_abandoned(const char *path) {
  int folder = open_folder(path);
  if (folder < 0)
    return;
  struct stat status;
  if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && program_has_ended(path) &&
      flock(folder, LOCK_EX | LOCK_NB) == 0)
    remove_folder(path);
  close(folder);
}

static void remove_abandoned(void) {
  g_autoptr(GDir) parent = g_dir_open(g_get_tmp_dir(), 0, NULL);
  for (const char *name; parent && (name = g_dir_read_name(parent));) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
    if (g_str_has_prefix(name, PREFIX))
      remove_if_abandoned(path);
  }
}

gboolean scratch_make(Scratch *scratch, GError **error) {
  remove_abandoned();
  g_autoptr(GError) cause = NULL;
  g_autofree char *path = g_dir_make_tmp(PREFIX "XXXXXX", &cause);
  if (!path)
    return fail(error, RIFFLE_ERROR_OUTPUT, "%s; set TMPDIR to a folder that can be written", cause->message);
  *scratch = (Scratch){.path = g_canonicalize_filename(path, NULL), .lock = open_folder(path)};
  return TRUE;
}

void scratch_set_program(const Scratch *scratch, GPid program) {
  g_autofree char *link = dup_program_link(scratch->path);
  g_autofree char *id = g_strdup_printf("%d", program);
  if (scratch->lock < 0 || flock(scratch->lock, LOCK_EX | LOCK_NB) != 0 || symlink(id, link) != 0)
    g_debug("%s will stay if this process is killed", scratch->path);
}

void scratch_clear(Scratch *scratch) {
  if (!scratch->path)
    return;
  remove_folder(scratch->path);
  if (scratch->lock >= 0)
    close(scratch->lock);
  g_clear_pointer(&scratch->path, g_free);
}
