/* The bytes of one input. A plain file is read where it lies; gzip and pipes unpack into memory as far as needed. */
#pragma once

#include "io/byte-buffer.h"

#include <gio/gio.h>

typedef struct Source Source;

/* "-" is standard input, from where it now stands. */
Source *source_open(const char *path, GError **error);
Source *source_new_memory(GBytes *bytes, const char *name);
/* Up to `length` bytes of `whole`, from `offset` on. It reads, unpacks and holds whatever `whole` does. */
Source *source_new_part(Source *whole, const char *name, guint64 offset, guint64 length);
/* Takes over the bytes that a library has unpacked from `origin`. */
Source *source_new_unpacked(const Source *origin, const char *name, ByteBuffer *bytes);
Source *source_ref(Source *source);
void source_unref(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

/* Refuses two names for one pipe, since the second would find it empty. `paths` is NULL-terminated. */
gboolean sources_check_distinct(const char *const *paths, GError **error);

/* For messages: valid UTF-8. */
const char *source_get_name(const Source *source);
/* A path by which a library can open the very same file, or NULL where the source is not the whole of a plain file. */
char *source_dup_open_path(const Source *source);
/* Sets RIFFLE_ERROR_INPUT, with the source's name before the message. */
void source_blame(const Source *source, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define refuse(source, error, ...) (source_blame(source, error, __VA_ARGS__), FALSE)

/* These three are for the thread that opens the source. */

/* Makes the first `end` bytes readable, or all that there are where the input is shorter. */
gboolean source_reach(Source *source, guint64 end, GCancellable *cancellable, GError **error);
/* The next bytes of one pass from the start, which holds none of them. Returns 0 at the end and -1 for an error. */
gssize source_read_next(Source *source, void *into, gsize most, GError **error);
/* Lets go of a pipe and of the unpacker. */
void source_stop_unpacking(Source *source);

/* How many bytes are readable. */
guint64 source_get_size(const Source *source);
/* What gzip or a pipe has unpacked to. */
guint64 source_get_held_bytes(const Source *source);
gboolean source_read(const Source *source, guint64 offset, gsize length, void *into, GError **error);
/* `count` pieces of `length` bytes, which begin `stride` apart. */
gboolean source_gather(const Source *source, guint64 offset, guint64 stride, gsize count, gsize length, void *into,
                       GError **error);

/* Which file a path led to, and in what state. */
typedef struct {
  guint64 device, inode, size;
  gint64 seconds, nanoseconds;
} FileMark;

/* All zeros for what is not a file. */
FileMark source_get_mark(const Source *source);
gboolean file_mark_is_stale(const FileMark *mark, const char *path);
