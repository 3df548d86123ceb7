/* Reads the lists in RIFFLE_CURES and RIFFLE_CURE_SETTINGS, for the layer and for the launcher. */
#pragma once

#include "cure/cures.h"

#define LIST_SEPARATORS ", "

/* Each number has the name of its member in RIFFLE_CURE_SETTINGS. */
typedef struct {
  gboolean is_on[CURE_COUNT];
  /* With 1, the cures act even where they cannot pay: on shared memory, from the first call, and
   * on buffers of any size. The tests use it. */
  guint64 eager;
  guint64 slot;    /* the bytes of one slot of the pinned ring; a smaller transfer is not staged */
  guint64 threads; /* the most that help the calling thread to copy */
  guint64 pool;    /* the most bytes of released buffers that are kept for a device */
  guint64 small;   /* the largest write that is batched */
  guint64 batch;   /* the most bytes of writes in a batch */
} CureSettings;

/* Each returns where the first word that is not allowed begins, or NULL. A NULL list is an empty one. */
const char *lists_read_cures(const char *list, CureSettings *settings);
const char *lists_read_numbers(const char *list, CureSettings *settings);
