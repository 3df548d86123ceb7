#include "transfer/blocks.h"

#include "support/units.h"

/* Pinning cannot be cancelled, so host blocks are small. A device block is one scan's reach, so it is large. */
#define HOST_BLOCK_BYTES (256 * MIB)
#define DEVICE_BLOCK_BYTES GIB

typedef struct {
  Device *device;
  const Feed *feed;
  const Filling *filling;
  Buffer *pieces[2];
  CommandId sent[2];
  guint turn;
} Filler;

static void filler_clear(Filler *filler) {
  for (gsize i = 0; i < G_N_ELEMENTS(filler->pieces); i++)
    g_clear_pointer(&filler->pieces[i], buffer_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filler, filler_clear)

static gboolean read_into(Filler *filler, guint64 first, guint64 count, guint8 *into, GError **error) {
  if (!feed_fill(filler->feed, first, count, into, device_get_trace(filler->device), filler->filling->cancellable,
                 error))
    return FALSE;
  progress_advance(filler->filling->progress, count);
  return TRUE;
}

static gboolean send_piece(Filler *filler, Region to, guint64 first, guint64 count, GError **error) {
  Device *device = filler->device;
  guint turn = filler->turn++ % G_N_ELEMENTS(filler->pieces);
  if (!filler->pieces[turn]) {
    Memory memory = memory_for(filler->filling->staging, device_get_info(device));
    filler->pieces[turn] = memory_allocate_mapped(device, memory, filler->filling->staging_bytes, error);
  }
  Buffer *piece = filler->pieces[turn];
  if (!piece || !device_wait(device, filler->sent[turn], error) ||
      !read_into(filler, first, count, piece->mapped, error))
    return FALSE;
  filler->sent[turn] = enqueue_write((EnqueueInfo){QUEUE_UPLOAD, "place", TRAFFIC_UPLOAD}, to,
                                     buffer_host_side(piece, 0), count * filler->feed->record_bytes, error);
  return filler->sent[turn] && device_flush(device, QUEUE_UPLOAD, error);
}

static gboolean fill_by_writes(Filler *filler, Buffer *block, guint64 first, GError **error) {
  gsize record_bytes = filler->feed->record_bytes;
  guint64 count = block->bytes / record_bytes;
  guint64 step = filler->filling->staging_bytes / record_bytes;
  for (guint64 done = 0; done < count; done += step) {
    if (!send_piece(filler, (Region){block, done * record_bytes}, first + done, MIN(step, count - done), error))
      return FALSE;
  }
  return TRUE;
}

static Buffer *new_block(Filler *filler, const TransferMode *mode, guint64 first, guint64 count, GError **error) {
  const DeviceInfo *info = device_get_info(filler->device);
  Memory memory = memory_for(mode->role, info);
  guint64 bytes = count * filler->feed->record_bytes;
  gboolean is_written = memory == MEMORY_DEVICE && !device_info_maps_in_place(info, memory);
  g_autoptr(Buffer) block =
      (is_written ? memory_allocate : memory_allocate_mapped)(filler->device, memory, bytes, error);
  if (!block)
    return NULL;
  if (is_written)
    return fill_by_writes(filler, block, first, error) ? g_steal_pointer(&block) : NULL;
  if (!read_into(filler, first, count, block->mapped, error))
    return NULL;
  if (mode->route == ROUTE_IN_PLACE && !enqueue_unmap((EnqueueInfo){QUEUE_UPLOAD, "place"}, block, error))
    return NULL;
  return g_steal_pointer(&block);
}

gboolean blocks_fill(Blocks *blocks, Device *device, const Segment *segment, const Feed *feed, const Filling *filling,
                     GError **error) {
  guint64 wanted = segment->mode->role == ROLE_DEVICE ? DEVICE_BLOCK_BYTES : HOST_BLOCK_BYTES;
  guint64 chunks = MIN(wanted, device_get_info(device)->largest_buffer) / feed->record_bytes / segment->chunk_records;
  blocks->records_each = MAX(chunks, 1) * segment->chunk_records;
  blocks->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)buffer_free);

  g_auto(Filler) filler = {device, feed, filling};
  for (guint64 done = 0; done < segment->records; done += blocks->records_each) {
    guint64 count = MIN(blocks->records_each, segment->records - done);
    Buffer *block = new_block(&filler, segment->mode, segment->first + done, count, error);
    if (!block)
      return FALSE;
    g_ptr_array_add(blocks->buffers, block);
  }
  return device_finish(device, error);
}

void blocks_clear(Blocks *blocks) {
  g_clear_pointer(&blocks->buffers, g_ptr_array_unref);
}

Region blocks_find(const Blocks *blocks, guint64 record, gsize record_bytes) {
  return (Region){blocks->buffers->pdata[record / blocks->records_each], record % blocks->records_each * record_bytes};
}
