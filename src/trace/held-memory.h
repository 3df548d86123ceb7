/* The memory that a program's buffers hold. The window's plots, a trace file's counters and the findings all count it
 * here. */
#pragma once

#include "trace/record.h"

typedef enum {
  POOL_DEVICE,
  POOL_PINNED,
  POOL_COUNT
} Pool;

typedef struct {
  GHashTable *buffers; /* those that are held, by id */
  guint64 bytes[POOL_COUNT], buffer_counts[POOL_COUNT];
} HeldMemory;

HeldMemory *held_memory_new(void);
void held_memory_free(HeldMemory *held);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeldMemory, held_memory_free)

/* Counts a call that makes or releases a buffer, and sets `pool` to the one that changed. Returns FALSE where nothing
 * changed: for any other call, a failed one, a sub-buffer, or the release of a buffer that it never saw made. */
gboolean held_memory_count(HeldMemory *held, const TraceRecord *call, Pool *pool);
