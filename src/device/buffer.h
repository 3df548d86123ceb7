/* A block of memory of any kind, and the commands that move bytes. No command blocks unless the driver makes it. */
#pragma once

#include "device/queue.h"

typedef struct {
  Device *device;
  Memory memory;
  guint64 id, bytes;
  Charge charge;
  cl_mem object; /* NULL for heap and SVM */
  guint8 *heap;  /* owned; a USE_HOST_PTR buffer wraps it */
  guint8 *svm;
  guint8 *mapped; /* where the host may touch it now, or NULL. Heap is always mapped */
  guint64 mapped_bytes;
  cl_map_flags mapped_for;
} Buffer;

typedef struct {
  Buffer *buffer;
  guint64 offset;
} Region;

/* Host memory, and what the trace should call it. */
typedef struct {
  void *address;
  Memory memory;
} HostSide;

/* Takes `charge` from the budget, and holds no memory until one of the `buffer_back_` functions gives it some. */
Buffer *buffer_reserve(Device *device, Memory memory, guint64 bytes, Charge charge, GError **error);
gboolean buffer_back_with_heap(Buffer *buffer, GError **error);
/* Wraps the buffer's heap, if it has one. */
gboolean buffer_back_with_object(Buffer *buffer, cl_mem_flags flags, GError **error);
/* Wraps memory that the caller owns, and must keep for longer, with USE_HOST_PTR. */
gboolean buffer_back_with_borrowed(Buffer *buffer, guint8 *host, GError **error);
gboolean buffer_back_with_host_only_object(Buffer *buffer, GError **error);
gboolean buffer_back_with_svm(Buffer *buffer, GError **error);
/* Waits for the device first. */
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)

static inline HostSide buffer_host_side(const Buffer *buffer, guint64 offset) {
  return (HostSide){buffer->mapped + offset, buffer->memory};
}

CommandId enqueue_write(EnqueueInfo enqueue, Region to, HostSide from, guint64 bytes, GError **error);
CommandId enqueue_read(EnqueueInfo enqueue, HostSide to, Region from, guint64 bytes, GError **error);
CommandId enqueue_copy(EnqueueInfo enqueue, Region to, Region from, guint64 bytes, GError **error);
CommandId enqueue_zero(EnqueueInfo enqueue, Region to, guint64 bytes, GError **error);
/* Sets the buffer's `mapped`, which may be used once the command has been waited for. One mapping at a time. */
CommandId enqueue_map(EnqueueInfo enqueue, Region region, guint64 bytes, cl_map_flags flags, GError **error);
CommandId enqueue_unmap(EnqueueInfo enqueue, Buffer *buffer, GError **error);
/* Maps and waits. */
gboolean buffer_map(EnqueueInfo enqueue, Region region, guint64 bytes, cl_map_flags flags, GError **error);
