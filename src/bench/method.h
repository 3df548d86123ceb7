/* A way of moving bytes between the host and a device, built from the engine's kinds of memory, and its timing. */
#pragma once

#include "bench/runner.h"

#define PAGE_BYTES 4096

typedef enum {
  MOVE_NOTHING,
  MOVE_HOST_POINTER, /* a write or read, with a mapping that stays open */
  MOVE_COPY,         /* buffer to buffer */
  MOVE_KERNEL,       /* which reads in place */
} Move;

typedef struct {
  const char *name;
  BenchDirection direction;
  MemoryRole role; /* the memory that the host touches */
  Move move;
  cl_map_flags maps; /* how it is mapped for each transfer; with 0 it is filled only once */
  guint offset;      /* of heap or USE_HOST_PTR memory from the start of a page */
} TransferMethod;

/* Times the result's `count` transfers of its `bytes`, checks what arrived, and fills in the rest of it but `path`. */
gboolean method_time(BenchRunner *runner, const TransferMethod *method, BenchResult *result, GError **error);

/* A USE_HOST_PTR buffer over part of `heap`, which must outlive it. */
Buffer *method_wrap_heap(const Buffer *heap, guint64 offset, guint64 bytes, GError **error);
