/* Follows the reads and maps that do not block, whose bytes arrive later. Call it without the lock.
 *
 * The program may look at those bytes, change them or free them as soon as it learns that they have arrived, and it can
 * learn that from any later command, on any queue. So every call that tells it something reports here before it
 * returns, and each arrival that has ended by then is hashed. One that cannot be hashed safely is given up, and its
 * hash stays unknown. */
#pragma once

#include "cure/digest/layer.h"
#include "cure/digest/log.h"

/* Takes over one reference to the event. */
void arrivals_expect(Digest *digest, const HostBox *box, cl_command_queue queue, cl_event event);

/* What a call promises about the commands that came before it on its queue. */
typedef enum {
  FENCE_ASSUMED,  /* nothing, but on an in-order queue programs take it that they have ended */
  FENCE_IN_ORDER, /* they have ended, if the queue is in order */
  FENCE_FINISH,   /* they have ended */
} FenceKind;

typedef struct {
  FenceKind kind;
  cl_command_queue queue;
  guint64 last_ahead; /* the number of the last arrival before it */
} Fence;

/* Make it before the call. */
Fence arrivals_make_fence(FenceKind kind, cl_command_queue queue);
/* After a call that blocked, with its status. */
void arrivals_pass_fence(const Fence *fence, cl_int status);
/* After any other call from which the program may learn that a command has ended. */
void arrivals_settle(void);
/* Before the program's callback for an event that has ended with this status. */
void arrivals_settle_in_callback(cl_event event, cl_int status);

/* These make no call to the driver. The first is for memory that is about to be overwritten or taken away. */
void arrivals_give_up_in(const HostBox *box);
void arrivals_give_up_all(void);
/* Gives up those to come as well, for a program that can wait out of the layer's sight. */
void arrivals_stop_following(void);

/* In a forked child. */
void arrivals_forget(void);
