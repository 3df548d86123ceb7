/* Pinned slots on the host, with a queue and threads of their own. Each device of a context may have one ring. */
#pragma once

#include "cure/layer/transfer.h"

typedef struct Ring Ring;

/* The device's ring, for a transfer of this many bytes. It is made once enough bytes have been asked for to repay
 * pinning it. Returns NULL, and the reason, where there is none. */
Ring *ring_get(const QueueDevice *device, guint64 bytes, AsideReason *reason);
void ring_unref(Ring *ring);
gboolean rings_shed(cl_context context);
void rings_forget(void);

typedef struct {
  cl_int status;
  gboolean may_be_running; /* it failed, and so did the wait for its commands */
} RingOutcome;

/* Carries the transfer out, and returns when it is complete. Transfers take turns. The caller has seen to it that its
 * dependencies are complete, so it waits for nothing that the program still has to do. */
RingOutcome ring_transfer(Ring *ring, const RowTransfer *rows);

/* Enqueues a command of the transfer's own type that moves a few bytes of no meaning. Its event stands for the
 * transfer. The ring must be kept until it is complete. */
cl_int ring_enqueue_token(Ring *ring, const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS);
/* Enqueues a command that only reads the transfer's object, so that the driver allocates it now or says that it cannot.
 */
cl_int ring_enqueue_touch(Ring *ring, const RowTransfer *rows, cl_command_queue queue, ORDER_PARAMETERS);
