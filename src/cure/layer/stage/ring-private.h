/* What the ring's own files share. */
#pragma once

#include "cure/layer/stage/copiers.h"
#include "cure/layer/stage/ring.h"

typedef enum {
  RING_WANTED,
  RING_OPENING,
  RING_OPEN,
  RING_BROKEN,
} RingState;

struct Ring {
  /* The layer's lock guards these. */
  Ring *next;
  guint references; /* the list of rings has one */
  RingState state;
  guint64 wanted_bytes;

  QueueDevice device;
  cl_command_queue queue;
  cl_mem pinned;
  char *slots; /* its mapping: RING_SLOTS slots, then the bytes that tokens send, then those that they receive */
  cl_mem token_buffer;
  _Atomic(cl_mem) token_image;
  Copiers *copiers;
  pthread_mutex_t turn;
};

/* Leaves the ring out of later transfers. */
void ring_note_broken(Ring *ring);
gboolean ring_is_broken(Ring *ring);
