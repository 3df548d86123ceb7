#include "transfer/stream.h"

#include "support/units.h"

#include <stdatomic.h>

typedef struct {
  Chunk chunk;
  Buffer *ring;    /* filled anew for each chunk, unless the mode keeps blocks */
  Buffer *landing; /* on the device, unless the kernel reads in place */
} Slot;

struct Stream {
  Device *device;
  Segment segment;
  Feed feed;
  Stream *lender;        /* itself, if no other */
  _Atomic guint64 taken; /* records of this pass; the lender's counts */
  Blocks blocks;         /* the lender's, where the segment borrows */
  Slot *slots;
  guint slot_count;
  Change change; /* where it has an updater, each chunk is patched on the device as it arrives */
};

static gboolean allocate_slot(Stream *stream, Slot *slot, GError **error) {
  const TransferMode *mode = stream->segment.mode;
  guint64 bytes = MIN(stream->segment.chunk_records, stream->segment.records) * stream->feed.record_bytes;
  if (!mode->keeps) {
    Memory memory = memory_for(mode->role, device_get_info(stream->device));
    slot->ring = (mode->route == ROUTE_WRITE ? memory_allocate_mapped : memory_allocate_touched)(stream->device, memory,
                                                                                                 bytes, error);
    if (!slot->ring)
      return FALSE;
  }
  if (mode->route != ROUTE_IN_PLACE)
    slot->landing = memory_allocate_touched(stream->device, MEMORY_DEVICE, bytes, error);
  return mode->route == ROUTE_IN_PLACE || slot->landing;
}

Stream *stream_new(Device *device, const Segment *segment, const Feed *feed, Stream *lender, const Filling *filling,
                   GError **error) {
  g_autoptr(Stream) stream = g_new(Stream, 1);
  *stream = (Stream){.device = device, .segment = *segment, .feed = *feed, .slot_count = segment_slots(segment)};
  stream->lender = lender ? lender : stream;
  stream->slots = g_new0(Slot, stream->slot_count);
  for (guint i = 0; i < stream->slot_count; i++) {
    if (!allocate_slot(stream, &stream->slots[i], error))
      return NULL;
  }
  if (segment->mode->keeps && !segment->borrows && !blocks_fill(&stream->blocks, device, segment, feed, filling, error))
    return NULL;
  return g_steal_pointer(&stream);
}

void stream_free(Stream *stream) {
  for (guint i = 0; i < stream->slot_count; i++) {
    g_clear_pointer(&stream->slots[i].ring, buffer_free);
    g_clear_pointer(&stream->slots[i].landing, buffer_free);
  }
  blocks_clear(&stream->blocks);
  g_free(stream->slots);
  g_free(stream);
}

static Slot *find_free_slot(const Stream *stream) {
  for (guint i = 0; i < stream->slot_count; i++) {
    if (!stream->slots[i].chunk.is_loaded)
      return &stream->slots[i];
  }
  return NULL;
}

void stream_rewind(Stream *stream) {
  stream->taken = 0;
}

gboolean stream_has_more(const Stream *stream) {
  return stream->lender->taken < stream->segment.records;
}

gboolean stream_has_room(const Stream *stream) {
  return find_free_slot(stream) != NULL;
}

static guint64 bytes_of(const Stream *stream, const Chunk *chunk) {
  return chunk->records * stream->feed.record_bytes;
}

static gboolean refill(Stream *stream, Slot *slot, GCancellable *cancellable, GError **error) {
  Chunk *chunk = &slot->chunk;
  Route route = stream->segment.mode->route;
  chunk->region = (Region){slot->ring, 0};
  if (route != ROUTE_WRITE && !buffer_map((EnqueueInfo){QUEUE_MAP, "chunk"}, chunk->region, bytes_of(stream, chunk),
                                          CL_MAP_WRITE_INVALIDATE_REGION, error))
    return FALSE;
  if (!feed_fill(&stream->feed, chunk->first, chunk->records, slot->ring->mapped, device_get_trace(stream->device),
                 cancellable, error))
    return FALSE;
  if (route == ROUTE_WRITE)
    return TRUE;
  /* Where the buffer is the card's, or has a shadow there, the unmap is the upload. */
  const DeviceInfo *info = device_get_info(stream->device);
  gboolean uploads = !info->shares_host_memory && slot->ring->charge.device > 0;
  chunk->ready =
      enqueue_unmap((EnqueueInfo){QUEUE_UPLOAD, "chunk", uploads ? TRAFFIC_UPLOAD : TRAFFIC_NONE}, slot->ring, error);
  chunk->uploaded_bytes = uploads ? bytes_of(stream, chunk) : 0;
  return chunk->ready != 0;
}

static gboolean move_to_landing(Stream *stream, Slot *slot, GError **error) {
  Chunk *chunk = &slot->chunk;
  EnqueueInfo enqueue = {QUEUE_UPLOAD, "chunk", chunk->uploaded_bytes ? TRAFFIC_NONE : TRAFFIC_UPLOAD};
  Region from = chunk->region;
  g_assert(from.buffer);
  chunk->region = (Region){slot->landing, 0};
  chunk->uploaded_bytes = bytes_of(stream, chunk);
  chunk->ready = stream->segment.mode->route == ROUTE_COPY
                     ? enqueue_copy(enqueue, chunk->region, from, chunk->uploaded_bytes, error)
                     : enqueue_write(enqueue, chunk->region, buffer_host_side(from.buffer, from.offset),
                                     chunk->uploaded_bytes, error);
  return chunk->ready != 0;
}

/* No chunk lies across two of the lender's blocks. */
ChunkRange stream_take(Stream *stream) {
  const Segment *segment = &stream->segment;
  guint64 each = stream->lender->blocks.records_each, records = 0, offset = stream->lender->taken;
  do {
    records = MIN(segment->chunk_records, segment->records - offset);
    records = each ? MIN(records, each - offset % each) : records;
  } while (!atomic_compare_exchange_weak(&stream->lender->taken, &offset, offset + records));
  return (ChunkRange){.first = segment->first + offset, .records = records};
}

static ChunkTag tag_of(const Stream *stream, const Slot *slot) {
  static _Atomic guint32 loads;
  const Segment *segment = &stream->segment;
  if (segment->is_sample)
    return (ChunkTag){0};
  return (ChunkTag){.first_record = slot->chunk.first,
                    .records = slot->chunk.records,
                    .buffer = transfer_stays_put(segment->mode) ? 0 : slot - stream->slots + 1,
                    .number = (guint32)divide_up(slot->chunk.first, segment->chunk_records),
                    .load = ++loads};
}

ChunkScope chunk_open_scope(const Chunk *chunk, const Device *device) {
  return chunk_scope_open(device_get_trace(device), device_get_info(device)->index, &chunk->tag);
}

Chunk *stream_load(Stream *stream, ChunkRange range, GCancellable *cancellable, GError **error) {
  const Segment *segment = &stream->segment;
  Slot *slot = find_free_slot(stream);
  g_assert(slot);
  Chunk *chunk = &slot->chunk;
  *chunk = (Chunk){.first = range.first, .records = range.records, .is_loaded = TRUE};
  chunk->tag = tag_of(stream, slot);
  g_auto(ChunkScope) scope = chunk_open_scope(chunk, stream->device);
  if (segment->mode->keeps)
    chunk->region = blocks_find(&stream->lender->blocks, range.first - segment->first, stream->feed.record_bytes);
  else if (!refill(stream, slot, cancellable, error))
    return NULL;
  if (segment->mode->route != ROUTE_IN_PLACE && !move_to_landing(stream, slot, error))
    return NULL;
  Target target = {chunk->region.buffer, chunk->first * stream->feed.record_bytes, bytes_of(stream, chunk)};
  if (stream->change.updater &&
      !updater_patch(stream->change.updater, target, stream->change.all, &chunk->ready, error))
    return NULL;
  return device_flush(stream->device, QUEUE_UPLOAD, error) ? chunk : NULL;
}

void chunk_release(Chunk *chunk) {
  chunk->is_loaded = FALSE;
}

gboolean stream_reset(Stream *stream, GError **error) {
  for (guint i = 0; i < stream->slot_count; i++) {
    Slot *slot = &stream->slots[i];
    chunk_release(&slot->chunk);
    gboolean left_mapped = slot->ring && slot->ring->mapped && stream->segment.mode->route != ROUTE_WRITE;
    if (left_mapped && !enqueue_unmap((EnqueueInfo){QUEUE_UPLOAD, "chunk"}, slot->ring, error))
      return FALSE;
  }
  return device_finish(stream->device, error);
}

static gboolean patch_blocks(Stream *stream, const Change *change, GError **error) {
  for (guint i = 0; i < stream->blocks.buffers->len; i++) {
    Buffer *block = stream->blocks.buffers->pdata[i];
    guint64 offset = (stream->segment.first + i * stream->blocks.records_each) * stream->feed.record_bytes;
    CommandId last = 0;
    gboolean patched = block->mapped ? updates_apply(change->fresh, offset, block->mapped, block->bytes, error)
                                     : updater_patch(change->updater, (Target){block, offset, block->bytes},
                                                     change->fresh, &last, error);
    if (!patched)
      return FALSE;
  }
  return device_finish(stream->device, error);
}

gboolean stream_update(Stream *stream, const Change *change, gboolean *used_updater, GError **error) {
  const TransferMode *mode = stream->segment.mode;
  gboolean stays_put = transfer_stays_put(mode);
  *used_updater |= stays_put || !change->prefers_host;
  if (stays_put || (mode->keeps && change->prefers_host))
    return stream->segment.borrows || patch_blocks(stream, change, error);
  if (change->prefers_host)
    stream->feed.updates = change->all;
  else
    stream->change = *change;
  return TRUE;
}
