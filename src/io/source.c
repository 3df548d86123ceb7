#include "io/source.h"

#include "io/input-path.h"
#include "support/error.h"
#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define UNPACK_STEP (256 * KIB)

struct Source {
  char *name;
  FileMark mark;
  int descriptor; /* of a plain file, else -1 */
  guint64 start;  /* in that file: the shell may have read the first lines of standard input */
  /* Unlike GIO's decompressor, zlib reads on through the members that `cat` and bgzip join. */
  gzFile stream;
  int packed_descriptor; /* which `stream` owns */
  ByteBuffer unpacked;
  GBytes *memory;
  Source *whole; /* of a part, which starts at `start` in it; else NULL */
  guint64 part_bytes;
  guint64 position; /* of source_read_next */
};

static Source *source_new(char *name) {
  Source *source = g_atomic_rc_box_new0(Source);
  source->name = name;
  source->descriptor = -1;
  return source;
}

static void source_clear(gpointer data) {
  Source *source = data;
  source_stop_unpacking(source);
  if (source->descriptor >= 0)
    close(source->descriptor);
  byte_buffer_clear(&source->unpacked);
  g_bytes_unref(source->memory);
  g_clear_pointer(&source->whole, source_unref);
  g_free(source->name);
}

Source *source_ref(Source *source) {
  return g_atomic_rc_box_acquire(source);
}

void source_unref(Source *source) {
  g_atomic_rc_box_release_full(source, source_clear);
}

void source_blame(const Source *source, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  error_set(error, RIFFLE_ERROR_INPUT, "%s: %s", source->name, message);
}

static FileMark mark_of(const struct stat *status) {
  if (!S_ISREG(status->st_mode))
    return (FileMark){0};
  return (FileMark){status->st_dev, status->st_ino, (guint64)status->st_size, status->st_mtim.tv_sec,
                    status->st_mtim.tv_nsec};
}

/* Call after a read: a write sets the file's time before it changes any byte. */
static gboolean check_unchanged(const Source *source, int descriptor, GError **error) {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    return refuse(source, error, "cannot read it: %s", g_strerror(errno));
  FileMark now = mark_of(&status);
  if (memcmp(&now, &source->mark, sizeof now) == 0)
    return TRUE;
  return refuse(source, error, "was %s while in use; run again once it is whole, and replace it only by renaming",
                now.size < source->mark.size ? "cut short" : "changed");
}

static gboolean starts_as_gzip(const Source *source) {
  guint8 magic[4];
  /* The method and the reserved flags count too, since two bytes alone turn up in binary headers. */
  return pread(source->descriptor, magic, sizeof magic, (off_t)source->start) == sizeof magic &&
         memcmp(magic, "\x1f\x8b\x08", 3) == 0 && magic[3] < 0x20;
}

static gboolean attach(Source *source, const char *path, GError **error) {
  struct stat status;
  source->descriptor =
      g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  if (source->descriptor < 0 && errno == EMFILE)
    return refuse(source, error, "cannot open it: too many files are open; raise `ulimit -Hn`, or join the files");
  if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
    return refuse(source, error, "cannot open it: %s", g_strerror(errno));
  if (S_ISDIR(status.st_mode))
    return refuse(source, error, "is a folder; name the files in it");
  source->mark = mark_of(&status);
  if (S_ISREG(status.st_mode)) {
    off_t position = lseek(source->descriptor, 0, SEEK_CUR);
    source->start = (guint64)CLAMP(position, 0, status.st_size);
  }
  if (S_ISREG(status.st_mode) && !starts_as_gzip(source))
    return TRUE;
  source->stream = gzdopen(source->descriptor, "rb");
  if (!source->stream)
    return fail(error, RIFFLE_ERROR_MEMORY, "%s: out of memory", source->name);
  gzbuffer(source->stream, UNPACK_STEP / 2);
  source->packed_descriptor = source->descriptor;
  source->descriptor = -1;
  return TRUE;
}

Source *source_open(const char *path, GError **error) {
  g_autoptr(Source) source =
      source_new(g_str_equal(path, "-") ? g_strdup("standard input") : g_filename_display_name(path));
  return attach(source, path, error) ? g_steal_pointer(&source) : NULL;
}

gboolean sources_check_distinct(const char *const *paths, GError **error) {
  g_autoptr(GHashTable) streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; *paths; paths++) {
    struct stat status;
    gboolean is_standard = g_str_equal(*paths, "-");
    if ((is_standard ? fstat(STDIN_FILENO, &status) : input_path_stat(*paths, &status)) != 0)
      continue;
    /* Unpacking gzip moves standard input on, even where it is a file. */
    if (!is_standard && !S_ISFIFO(status.st_mode))
      continue;
    if (!g_hash_table_add(streams, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
      return fail(error, RIFFLE_ERROR_USAGE, "%s is named as two inputs, but can be read only once; save it to a file",
                  is_standard ? "standard input" : *paths);
  }
  return TRUE;
}

Source *source_new_memory(GBytes *bytes, const char *name) {
  Source *source = source_new(g_strdup(name));
  source->memory = g_bytes_ref(bytes);
  return source;
}

Source *source_new_part(Source *whole, const char *name, guint64 offset, guint64 length) {
  g_assert(!whole->whole);
  Source *source = source_new(g_strdup(name));
  source->mark = whole->mark;
  source->whole = source_ref(whole);
  /* No file reaches this far, and so no sum of the two can overflow. */
  source->start = MIN(offset, G_MAXINT64);
  source->part_bytes = MIN(length, G_MAXINT64);
  return source;
}

Source *source_new_unpacked(const Source *origin, const char *name, ByteBuffer *bytes) {
  Source *source = source_new(g_strdup(name));
  source->mark = origin->mark;
  source->unpacked = *bytes;
  *bytes = (ByteBuffer){0};
  return source;
}

char *source_dup_open_path(const Source *source) {
  if (source->descriptor < 0 || source->start > 0)
    return NULL;
  return g_strdup_printf("/proc/self/fd/%d", source->descriptor);
}

const char *source_get_name(const Source *source) {
  return source->name;
}

static guint64 get_own_size(const Source *source) {
  if (source->descriptor >= 0)
    return source->mark.size - source->start;
  return source->memory ? g_bytes_get_size(source->memory) : source->unpacked.length;
}

guint64 source_get_size(const Source *source) {
  if (!source->whole)
    return get_own_size(source);
  guint64 size = get_own_size(source->whole);
  return MIN(size - MIN(source->start, size), source->part_bytes);
}

guint64 source_get_held_bytes(const Source *source) {
  return (source->whole ? source->whole : source)->unpacked.length;
}

void source_stop_unpacking(Source *source) {
  Source *whole = source->whole ? source->whole : source;
  g_clear_pointer(&whole->stream, gzclose);
}

static gssize unpack(Source *source, void *into, gsize most, GError **error) {
  int length = gzread(source->stream, into, (unsigned)MIN(most, UNPACK_STEP));
  int status = Z_OK, cause = errno;
  if (!check_unchanged(source, source->packed_descriptor, error))
    return -1;
  if (length > 0)
    return length;
  gzerror(source->stream, &status);
  if (status == Z_ERRNO)
    source_blame(source, error, "cannot read it: %s", g_strerror(cause));
  else if (status == Z_MEM_ERROR)
    error_set(error, RIFFLE_ERROR_MEMORY, "%s: out of memory", source->name);
  else if (status != Z_OK)
    source_blame(source, error, "its gzip data is %s; fetch or pack it again",
                 status == Z_BUF_ERROR ? "cut off" : "damaged");
  source_stop_unpacking(source);
  return status == Z_OK ? 0 : -1;
}

gboolean source_reach(Source *source, guint64 end, GCancellable *cancellable, GError **error) {
  if (source->whole) {
    /* The byte after the last part is what makes gzip check its sum. */
    end = source->start + MIN(end, source->part_bytes + 1);
    source = source->whole;
  }
  ByteBuffer *buffer = &source->unpacked;
  while (source->stream && buffer->length < end) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    guint8 *room = byte_buffer_extend(buffer, UNPACK_STEP, source->name, error);
    if (!room)
      return FALSE;
    gssize length = unpack(source, room, UNPACK_STEP, error);
    buffer->length -= UNPACK_STEP - (gsize)MAX(length, 0);
    if (length < 0)
      return FALSE;
  }
  return TRUE;
}

gssize source_read_next(Source *source, void *into, gsize most, GError **error) {
  gsize length = MIN(most, source_get_size(source) - source->position);
  if (length == 0)
    return source->stream ? unpack(source, into, most, error) : 0;
  if (!source_read(source, source->position, length, into, error))
    return -1;
  source->position += length;
  return (gssize)length;
}

static gboolean read_file(const Source *source, guint64 offset, gsize length, guint8 *into, GError **error) {
  while (length > 0) {
    gssize got = pread(source->descriptor, into, length, (off_t)offset);
    if (got < 0 && errno == EINTR)
      continue;
    if (got < 0)
      return refuse(source, error, "cannot read byte %s: %s", count_text(offset).text, g_strerror(errno));
    if (got == 0)
      return check_unchanged(source, source->descriptor, error) &&
             refuse(source, error, "ends at byte %s, though its size is %s; copy it to another disk",
                    count_text(offset).text, count_text(source->mark.size).text);
    into += got;
    offset += (guint64)got;
    length -= (gsize)got;
  }
  return TRUE;
}

static gboolean read_piece(const Source *source, guint64 offset, gsize length, guint8 *into, GError **error) {
  guint64 size = source_get_size(source);
  if (offset > size || length > size - offset)
    return refuse(source, error, "is cut off after %s bytes; fetch or write it again", count_text(size).text);
  if (source->whole) {
    offset += source->start;
    source = source->whole;
  }
  if (source->descriptor >= 0)
    return read_file(source, source->start + offset, length, into, error);
  const guint8 *bytes = source->memory ? g_bytes_get_data(source->memory, NULL) : source->unpacked.bytes;
  if (length > 0)
    memcpy(into, bytes + offset, length);
  return TRUE;
}

gboolean source_gather(const Source *source, guint64 offset, guint64 stride, gsize count, gsize length, void *into,
                       GError **error) {
  for (gsize piece = 0; piece < count; piece++)
    if (!read_piece(source, offset + piece * stride, length, (guint8 *)into + piece * length, error))
      return FALSE;
  const Source *file = source->whole ? source->whole : source;
  if (file->descriptor < 0)
    return TRUE;
  return check_unchanged(file, file->descriptor, error);
}

gboolean source_read(const Source *source, guint64 offset, gsize length, void *into, GError **error) {
  return source_gather(source, offset, 0, 1, length, into, error);
}

FileMark source_get_mark(const Source *source) {
  return source->mark;
}

gboolean file_mark_is_stale(const FileMark *mark, const char *path) {
  struct stat status;
  if (mark->inode == 0)
    return FALSE;
  if (input_path_stat(path, &status) != 0)
    return TRUE;
  FileMark now = mark_of(&status);
  return memcmp(&now, mark, sizeof now) != 0;
}
