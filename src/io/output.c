#include "io/output.h"

#include "io/input-path.h"
#include "io/replace.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BUFFER_BYTES (64 * KIB)
#define MAX_LINKS 40
#define OWN_DESCRIPTORS "/proc/self/fd"

struct Output {
  char *name;
  char *path;           /* NULL where it is written directly */
  char *temporary_path; /* NULL while the file has no name */
  gboolean needs_name, replaces;
  gboolean is_inherited; /* its descriptor is a copy of one that the process was given */
  gboolean copies_back;  /* the earlier file is overwritten, since a new one could not be given its owner */
  GString *unescaped;    /* the start of a character that is still to come; NULL unless the text is escaped */
  int descriptor;
  FILE *stream;
  int failure; /* the errno of the first write that failed */
  char buffer[BUFFER_BYTES];
};

/* The outputs whose temporary file exists. */
static GSList *unfinished;
static gboolean abandoned;
static GMutex lock;

static gboolean fail_with(const Output *output, int cause, GError **error) {
  const char *advice = cause == ENOSPC || cause == EDQUOT ? "; free some space, or write to another disk" : "";
  return fail(error, cause == EPIPE ? RIFFLE_ERROR_CLOSED_PIPE : RIFFLE_ERROR_OUTPUT, "cannot write %s: %s%s",
              output->name, g_strerror(cause), advice);
}

/* Returns an errno. A negative offset means the descriptor's own position. */
static int write_all(int descriptor, off_t offset, const char *bytes, gsize length) {
  for (gsize done = 0; done < length;) {
    gssize written = offset < 0 ? write(descriptor, bytes + done, length - done)
                                : pwrite(descriptor, bytes + done, length - done, offset + (off_t)done);
    /* Whoever shares a pipe or terminal may have made it non-blocking. */
    if (written < 0 && errno == EAGAIN)
      poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
    else if (written < 0 && errno != EINTR)
      return errno;
    done += (gsize)MAX(written, 0);
  }
  return 0;
}

static int write_escaped(Output *output, const char *bytes, gsize length, gboolean more_follows) {
  GString *unescaped = g_string_append_len(output->unescaped, bytes, (gssize)length);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_erase(unescaped, 0, (gssize)printable_append(text, unescaped->str, unescaped->len, more_follows));
  return write_all(output->descriptor, -1, text->str, text->len);
}

/* A plain stream would remember that a write failed, but not why. */
static ssize_t write_stream(void *data, const char *bytes, size_t length) {
  Output *output = data;
  if (!output->failure)
    output->failure = output->unescaped ? write_escaped(output, bytes, length, TRUE)
                                        : write_all(output->descriptor, -1, bytes, length);
  return output->failure ? 0 : (ssize_t)length;
}

static gboolean is_same_file(const struct stat *status, const struct stat *other) {
  return status->st_dev == other->st_dev && status->st_ino == other->st_ino;
}

static gboolean is_folder_of_descriptors(const char *folder) {
  g_autofree char *real = realpath(folder, NULL), *own = realpath(OWN_DESCRIPTORS, NULL);
  return own && g_strcmp0(real, own) == 0;
}

/* Where a write to `path` lands, even if nothing is there yet. Links are followed up to one that names a descriptor. */
static char *dup_destination(const char *path) {
  g_autofree char *current = g_strdup(path);
  for (int links = 0;; links++) {
    g_autofree char *folder = g_path_get_dirname(current);
    gboolean follows = links < MAX_LINKS && !is_folder_of_descriptors(folder);
    g_autofree char *target = follows ? g_file_read_link(current, NULL) : NULL;
    if (!target) {
      g_autofree char *real_folder = realpath(folder, NULL), *name = g_path_get_basename(current);
      return real_folder ? g_build_filename(real_folder, name, NULL) : g_steal_pointer(&current);
    }
    g_free(current);
    current = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
  }
}

/* The descriptor that a path such as /dev/fd/3 names, or the standard one that already writes to its file; else -1. */
static int find_inherited(const char *path, const struct stat *status) {
  g_autofree char *destination = dup_destination(path), *folder = g_path_get_dirname(destination);
  if (is_folder_of_descriptors(folder))
    return (int)g_ascii_strtoll(strrchr(destination, '/') + 1, NULL, 10);
  struct stat standard;
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fstat(descriptor, &standard) == 0 && is_same_file(status, &standard))
      return descriptor;
  return -1;
}

/* These return a descriptor, or -1 with errno set. */

static int open_inherited(Output *output, int descriptor) {
  fflush(stdout);
  output->is_inherited = TRUE;
  return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static char *dup_path_beside(const Output *output) {
  g_autofree char *folder = g_path_get_dirname(output->path);
  g_autofree char *unique = g_uuid_string_random(), *name = g_strconcat(".riffle-", unique, NULL);
  return g_build_filename(folder, name, NULL);
}

/* A file without a name vanishes however the process ends. Not every file system has them. */
static int open_nameless(const Output *output, mode_t mode) {
  g_autofree char *folder = g_path_get_dirname(output->path);
  return access(OWN_DESCRIPTORS, X_OK) == 0 ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode) : -1;
}

static int open_temporary(Output *output, const char *path) {
  output->path = dup_destination(path);
  /* Nobody else may open a replacement before it has the earlier file's permissions. */
  mode_t mode = output->replaces ? 0600 : 0666;
  char *temporary_path = dup_path_beside(output);
  g_mutex_lock(&lock);
  errno = ECANCELED;
  int descriptor = abandoned || output->needs_name ? -1 : open_nameless(output, mode);
  if (!abandoned && descriptor < 0 &&
      (descriptor = open(temporary_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode)) >= 0) {
    output->temporary_path = g_steal_pointer(&temporary_path);
    unfinished = g_slist_prepend(unfinished, output);
  }
  int cause = errno;
  g_mutex_unlock(&lock);
  g_free(temporary_path);
  errno = cause;
  return descriptor;
}

static int open_path(Output *output, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return errno == ENOENT && *path && !g_str_has_suffix(path, "/") ? open_temporary(output, path) : -1;
  /* Replacing the file behind /dev/stdout would lose what the shell has put there. */
  int inherited = find_inherited(path, &status);
  if (inherited >= 0)
    return open_inherited(output, inherited);
  if (!S_ISREG(status.st_mode))
    return open(path, O_WRONLY | O_CLOEXEC);
  output->replaces = TRUE;
  int descriptor = access(path, W_OK) == 0 ? open_temporary(output, path) : -1;
  if (descriptor >= 0)
    output->copies_back = replace_attributes(descriptor, path, &status) != 0;
  return descriptor;
}

static Output *output_new(const char *path, gboolean needs_name, GError **error) {
  g_autoptr(Output) output = g_new0(Output, 1);
  output->needs_name = needs_name;
  gboolean standard = !path || g_str_equal(path, "-");
  output->name = standard ? g_strdup("standard output") : g_filename_display_name(path);
  output->descriptor = standard ? open_inherited(output, STDOUT_FILENO) : open_path(output, path);
  if (output->descriptor >= 0)
    output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = write_stream});
  if (!output->stream) {
    fail_with(output, errno, error);
    return NULL;
  }
  if (isatty(output->descriptor))
    output->unescaped = g_string_new(NULL);
  setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
  return g_steal_pointer(&output);
}

Output *output_open(const char *path, GError **error) {
  return output_new(path, FALSE, error);
}

Output *output_open_named(const char *path, GError **error) {
  return output_new(path, TRUE, error);
}

Output *output_open_report(GError **error) {
  Output *output = output_open(NULL, error);
  if (output && !output->unescaped)
    output->unescaped = g_string_new(NULL);
  return output;
}

const char *output_get_temporary_path(const Output *output) {
  return output->temporary_path;
}

/* Returns an errno. A link cannot replace a file, so a nameless one takes a temporary name first. */
static int take_name(Output *output) {
  g_autofree char *own = g_strdup_printf(OWN_DESCRIPTORS "/%d", output->descriptor);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (abandoned)
    return ECANCELED;
  gboolean is_nameless = !output->temporary_path;
  g_autofree char *passing = is_nameless ? dup_path_beside(output) : g_steal_pointer(&output->temporary_path);
  unfinished = g_slist_remove(unfinished, output);
  if (is_nameless && linkat(AT_FDCWD, own, AT_FDCWD, passing, AT_SYMLINK_FOLLOW) != 0)
    return errno;
  int cause = rename(passing, output->path) == 0 ? 0 : errno;
  if (cause)
    unlink(passing);
  g_clear_pointer(&output->path, g_free);
  return cause;
}

/* Returns an errno. The lock keeps a process that is told to stop from leaving in the middle of the copy. */
static int copy_back(Output *output) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  return abandoned ? ECANCELED : replace_contents(output->descriptor, output->path);
}

void output_free(Output *output) {
  if (!output)
    return;
  output->failure = ECANCELED;
  g_clear_pointer(&output->stream, fclose);
  if (output->descriptor >= 0)
    close(output->descriptor);
  g_mutex_lock(&lock);
  if (output->temporary_path)
    unlink(output->temporary_path);
  unfinished = g_slist_remove(unfinished, output);
  g_mutex_unlock(&lock);
  if (output->unescaped)
    g_string_free(output->unescaped, TRUE);
  g_free(output->temporary_path);
  g_free(output->path);
  g_free(output->name);
  g_free(output);
}

FILE *output_get_stream(Output *output) {
  return output->stream;
}

gboolean output_write(Output *output, const void *bytes, gsize length, GError **error) {
  if (length < BUFFER_BYTES / 2) {
    fwrite_unlocked(bytes, 1, length, output->stream);
  } else {
    fflush(output->stream);
    write_stream(output, bytes, length);
  }
  return output_check(output, error);
}

gboolean output_check_room(Output *output, guint64 bytes, GError **error) {
  struct statvfs disk;
  if (!output->path || fstatvfs(output->descriptor, &disk) != 0 || disk.f_blocks == 0 ||
      bytes <= disk.f_bfree * disk.f_frsize)
    return TRUE;
  return fail(error, RIFFLE_ERROR_OUTPUT, "cannot write %s: it needs %s of space, but its disk has %s free",
              output->name, size_text(bytes).text, size_text(disk.f_bavail * disk.f_frsize).text);
}

gboolean output_write_at(Output *output, guint64 offset, const void *bytes, gsize length, GError **error) {
  /* Offsets count from the file's start, where the shell or another program may have written already. */
  if (output->is_inherited)
    return fail(error, RIFFLE_ERROR_USAGE, "cannot write an array to %s, since it is written out of order; name a file",
                output->name);
  int cause = write_all(output->descriptor, (off_t)offset, bytes, length);
  if (!cause)
    return TRUE;
  return fail_with(output, cause, error);
}

gboolean output_check(Output *output, GError **error) {
  if (!output->failure)
    return TRUE;
  return fail_with(output, output->failure, error);
}

gboolean output_flush(Output *output, GError **error) {
  fflush(output->stream);
  if (!output->failure && output->unescaped)
    output->failure = write_escaped(output, "", 0, FALSE);
  /* A crash must not leave an empty file where a good one was. */
  if (!output->failure && output->replaces && fdatasync(output->descriptor) != 0 && errno != EINVAL)
    output->failure = errno;
  /* A network file system tells of a full disk only when a descriptor is closed. */
  int copy = output->path ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
  if (copy >= 0 && close(copy) != 0 && !output->failure)
    output->failure = errno;
  return output_check(output, error);
}

gboolean output_commit(Output *output, GError **error) {
  if (!output_flush(output, error))
    return FALSE;
  if (output->path)
    output->failure = output->copies_back ? copy_back(output) : take_name(output);
  return output_check(output, error);
}

/* "-" stands for the descriptor `standard`. */
static gboolean stat_operand(const char *path, int standard, struct stat *status) {
  return (g_str_equal(path, "-") ? fstat(standard, status) : stat(path, status)) == 0;
}

static const char *name_output(const char *path) {
  return g_str_equal(path, "-") ? "standard output" : path;
}

gboolean output_path_is_standard(const char *path) {
  struct stat status, standard;
  return stat_operand(path, STDOUT_FILENO, &status) && fstat(STDOUT_FILENO, &standard) == 0 &&
         is_same_file(&status, &standard);
}

/* A terminal or a socket carries input and output apart. */
static gboolean overwrites(const char *output, const char *input) {
  struct stat status, input_status;
  g_autofree char *file = input_path_dup_file(input, NULL);
  return stat_operand(output, STDOUT_FILENO, &status) && stat_operand(file, STDIN_FILENO, &input_status) &&
         is_same_file(&status, &input_status) && !S_ISCHR(status.st_mode) && !S_ISSOCK(status.st_mode);
}

/* A terminal and /dev/null may take any number of outputs. */
static gboolean collide(const char *output, const char *other) {
  struct stat status, other_status;
  if (stat_operand(output, STDOUT_FILENO, &status))
    return stat_operand(other, STDOUT_FILENO, &other_status) && is_same_file(&status, &other_status) &&
           !S_ISCHR(status.st_mode);
  g_autofree char *destination = dup_destination(output), *other_destination = dup_destination(other);
  return g_str_equal(destination, other_destination);
}

static gboolean check_spares_inputs(const char *output, const char *const *inputs, GError **error) {
  /* Even where Riffle does not read it, the shell's loop or a traced program does. */
  if (!output_path_is_standard(output) && overwrites(output, "-"))
    return fail(error, RIFFLE_ERROR_USAGE, "writing %s would overwrite the file on standard input; choose another name",
                output);
  for (; inputs && *inputs; inputs++)
    if (overwrites(output, *inputs))
      return fail(error, RIFFLE_ERROR_USAGE, "writing %s would overwrite the input %s; choose another name",
                  name_output(output), *inputs);
  return TRUE;
}

gboolean outputs_check_distinct(const char *const *outputs, const char *const *inputs, GError **error) {
  for (; *outputs; outputs++) {
    if (!check_spares_inputs(*outputs, inputs, error))
      return FALSE;
    for (const char *const *other = outputs + 1; *other; other++)
      if (collide(*outputs, *other))
        return fail(error, RIFFLE_ERROR_USAGE, "two outputs would both be written to %s; give each its own name",
                    name_output(*outputs));
  }
  return TRUE;
}

void outputs_abandon(void) {
  g_mutex_lock(&lock);
  abandoned = TRUE;
  for (GSList *link = unfinished; link; link = link->next)
    unlink(((Output *)link->data)->temporary_path);
  g_mutex_unlock(&lock);
}
