/* What the environment asks of the layer. It is read once, before the first call. */
#pragma once

#include "cure/cures.h"

/* Each number has the name of its member in RIFFLE_CURE_SETTINGS. */
typedef struct {
  gboolean is_on[CURE_COUNT];
  /* With 1, the cures act wherever that is safe, even where it cannot pay: on shared memory, from the first call, and
   * on buffers of any size. The tests use it. */
  guint64 eager;
  guint64 slot;    /* the bytes of one slot of the pinned ring; a smaller transfer is not staged */
  guint64 threads; /* the most that help the calling thread to copy */
  guint64 pool;    /* the most bytes of released buffers that are kept for a device */
  guint64 small;   /* the largest write that is batched */
  guint64 batch;   /* the most bytes of writes in a batch */
} CureSettings;

extern CureSettings settings;

/* A name or number that it does not know is a line on standard error, and turns every cure off. */
void settings_read(void);
