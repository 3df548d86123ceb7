/* The one loop that runs every transfer mode: it brings a segment's chunks to where a kernel can read them. */
#pragma once

#include "transfer/blocks.h"
#include "transfer/updater.h"

typedef struct {
  guint64 first, records;
  Region region;
  CommandId ready; /* or 0 */
  guint64 uploaded_bytes;
  gboolean is_loaded;
  ChunkTag tag;
} Chunk;

typedef struct Stream Stream;

/* Allocates, and fills what the mode keeps. With a `lender`, which must outlast it, the two take chunks of the same
 * records from one cursor, each on its own thread. */
Stream *stream_new(Device *device, const Segment *segment, const Feed *feed, Stream *lender, const Filling *filling,
                   GError **error);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

void stream_rewind(Stream *stream);
gboolean stream_has_more(const Stream *stream);
gboolean stream_has_room(const Stream *stream);

/* The records of one chunk. */
typedef struct {
  guint64 first, records;
} ChunkRange;

/* Takes the next chunk's records, which need not be loaded. They are none if another stream has taken the last. */
ChunkRange stream_take(Stream *stream);
/* Needs room, and some records. The chunk holds its buffer until it is released. */
Chunk *stream_load(Stream *stream, ChunkRange range, GCancellable *cancellable, GError **error);
/* Until the scope closes, the trace counts what this thread does as steps of the chunk. */
ChunkScope chunk_open_scope(const Chunk *chunk, const Device *device);
/* Once no command uses the chunk. */
void chunk_release(Chunk *chunk);
/* Takes back every chunk, after a pass that ended early. The device must be idle. */
gboolean stream_reset(Stream *stream, GError **error);

typedef struct {
  const Updates *fresh, *all; /* `all` includes `fresh`, and must outlast the stream, as must the updater */
  Updater *updater;
  gboolean prefers_host; /* bytes that pass through host memory are patched there */
} Change;

/* Patches what is kept now, and what is refilled after each fill. Sets `*used_updater` if it has or will. */
gboolean stream_update(Stream *stream, const Change *change, gboolean *used_updater, GError **error);
