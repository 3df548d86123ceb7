/* Stages non-blocking transfers on a thread for each queue, so that the program's call never waits.
 *
 * The program's queue gets a head, which waits as the transfer would have, and then a token, which waits for a gate.
 * The thread waits for the head, carries the transfer out, and opens the gate. The token's event is the program's. */
#pragma once

#include "cure/layer/stage/ring.h"

typedef struct {
  Ring *ring; /* with a reference, as has the rows' object */
  RowTransfer rows;
  gboolean is_allocated;
} StagedTransfer;

/* Says whether the transfer is on its way. If not, the call must pass through. It takes the transfer's references in
 * either case. */
gboolean background_start(const Command *command, const StagedTransfer *staged, ORDER_PARAMETERS);
/* Waits until no staged read is still to fill this memory. Call it before the driver is given the memory as a source:
 * NVIDIA's may copy a source at once, and counts on its own reads being done by then. */
void background_await_delivery(const void *host, size_t bytes);
/* If the queue's transfers are all complete, waits until its thread has released what they used. */
void background_await_idle_thread(const CuredQueue *queue);
/* Waits a while for every thread to end. */
void background_await_threads(void);
void background_forget(void);
