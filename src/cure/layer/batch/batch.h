/* The cure `batch`: a run of small writes is held back, and sent together before anything could observe it. The process
 * has one batch, which is for one idle queue. Call these without the lock, unless they say otherwise. */
#pragma once

#include "cure/layer/transfer.h"

typedef enum {
  BATCH_REFUSED,
  BATCH_NOT_YET, /* it must pass through, but carries a run on */
  BATCH_TAKEN,   /* the call is over, with the status given */
} BatchAnswer;

/* Offers a transfer that has no event and no wait list. */
BatchAnswer batch_offer(const Transfer *transfer, cl_command_queue queue, cl_bool blocking, cl_int *status);
/* Returns when all that was held is on the device. The program's call must return a failure, which is told once. */
cl_int batch_send(void);
/* The same, for a call that cannot return a failure. The next that can will. */
void batch_send_before_query(void);
/* Notes that a command other than a small write has begun. Hold the lock. */
void batch_end_run(CuredQueue *queue);
