#include "trace/held-memory.h"

typedef struct {
  guint64 id, bytes;
  Pool pool;
} HeldBuffer;

HeldMemory *held_memory_new(void) {
  HeldMemory *held = g_new0(HeldMemory, 1);
  held->buffers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  return held;
}

void held_memory_free(HeldMemory *held) {
  g_hash_table_unref(held->buffers);
  g_free(held);
}

static gboolean count_allocation(HeldMemory *held, const TraceRecord *call, Pool *pool) {
  gboolean is_sub_buffer = call->buffer && call->buffer != call->id;
  if (call->bytes == 0 || is_sub_buffer || call->memory == MEMORY_HEAP)
    return FALSE;
  *pool = memory_is_pinned(call->memory) ? POOL_PINNED : POOL_DEVICE;
  HeldBuffer buffer = {.id = call->id, .bytes = call->bytes, .pool = *pool};
  g_hash_table_add(held->buffers, g_memdup2(&buffer, sizeof buffer));
  held->bytes[*pool] += call->bytes;
  held->buffer_counts[*pool]++;
  return TRUE;
}

static gboolean count_release(HeldMemory *held, const TraceRecord *call, Pool *pool) {
  const HeldBuffer *buffer = g_hash_table_lookup(held->buffers, &call->buffer);
  if (!buffer)
    return FALSE;
  *pool = buffer->pool;
  held->bytes[*pool] -= buffer->bytes;
  held->buffer_counts[*pool]--;
  g_hash_table_remove(held->buffers, &call->buffer);
  return TRUE;
}

gboolean held_memory_count(HeldMemory *held, const TraceRecord *call, Pool *pool) {
  if (call->status != 0)
    return FALSE;
  if (call->activity == ACTIVITY_ALLOCATE)
    return count_allocation(held, call, pool);
  if (call->activity == ACTIVITY_RELEASE)
    return count_release(held, call, pool);
  return FALSE;
}
