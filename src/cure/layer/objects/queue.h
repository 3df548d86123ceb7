/* The program's queues, and how far each is known to have got. Commands have numbers, which rise across all queues. */
#pragma once

#include "cure/layer/layer.h"
#include "support/quirks.h"

typedef struct {
  cl_context context;
  cl_device_id id;
  guint64 memory_bytes;
  gboolean shares_memory; /* with the host */
  gboolean is_alone;      /* in its context */
  gboolean is_nvidia;
  gboolean pinning_gains_nothing;
  HostOnlyBuffers host_only_buffers;
} QueueDevice;

typedef struct Gate Gate;
typedef struct BackgroundTransfer BackgroundTransfer;

/* The lock guards all but the first four members, which do not change. */
typedef struct CuredQueue {
  cl_command_queue handle;
  QueueDevice device;
  gboolean is_in_order, is_profiled;

  struct CuredQueue *next;
  guint program_references;
  guint users; /* the program counts as one. The last to leave makes the program's last release */

  guint open_calls;         /* that threads are inside now */
  guint64 last_command;     /* that has begun */
  gboolean was_found_idle;  /* by that command */
  guint64 finished_through; /* its commands up to this number are complete */
  guint64 held_by;          /* the command whose work is going on outside the queue, or 0; see command.h */
  Gate *gates;

  guint64 last_large_command;               /* the last that was not a small write */
  guint small_writes, earlier_small_writes; /* in the present run of them, and in the one before */

  gboolean is_probed; /* by a thread, which alone may then use the marker */
  cl_event marker;    /* that the pool enqueued, to learn when the commands up to `marked_through` are complete */
  guint64 marked_through;

  BackgroundTransfer *transfers; /* that are waiting for the queue's thread, oldest first */
  guint unfinished_transfers;
  gboolean has_thread;
  cl_int untold_failure; /* of one of those transfers, which clFinish() returns */
} CuredQueue;

/* Hold the lock for these. */
CuredQueue *queue_find(cl_command_queue handle);
/* The next of a context's queues, or its first after NULL. */
CuredQueue *queue_next_in(cl_context context, const CuredQueue *queue);
static inline gboolean queue_is_idle(const CuredQueue *queue) {
  return queue->finished_through >= queue->last_command;
}
/* Counts the times that commands have gone where the layer cannot see them end: to a queue that it does not know, or
 * with one that the program released. A buffer that existed at such a time may be in use for ever after. */
extern guint64 lost_sight_count;

/* Call these without the lock. */
cl_int queue_leave(CuredQueue *queue);
/* As clFinish, but it also waits on a driver whose clFinish may return early. */
cl_int queue_finish(cl_command_queue handle);
/* The device of one of the context's queues, if the program holds any. */
gboolean context_find_device(cl_context context, QueueDevice *device);
guint queues_list_contexts(cl_context *contexts, guint room);

/* A queue for a cure's own commands, or NULL. */
cl_command_queue private_queue_new(const QueueDevice *device);
/* Waits for its commands first, except inside a callback. */
void private_queue_free(cl_command_queue queue);

void queues_install(cl_icd_dispatch *table);
void queues_forget(void);
