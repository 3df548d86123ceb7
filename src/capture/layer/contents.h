/* Hashes the bytes that transfers move, for `riffle trace --contents`. Without that option, all of this does nothing.
 * Call it without the lock.
 *
 * The host's memory is hashed only while it surely holds those bytes; any other transfer gets 0. The hard case is a
 * read that does not block. Its bytes arrive later, and the program may free them as soon as it learns that they have.
 * So every call from which it could learn that reports here before it returns, and the read is then either hashed or
 * given up. */
#pragma once

#include "capture/layer/hash.h"
#include "capture/layer/objects/queue.h"

typedef enum {
  HASH_NOT_NOW,       /* the program is exiting, and may have freed anything */
  HASH_IN_BACKGROUND, /* on the layer's own thread */
  HASH_IN_CALL,       /* on the program's time, which is logged as work */
} HashOccasion;

gboolean contents_are_wanted(void);

/* A thread's records go in order of time, so work that follows a call is held until that call has been logged. */
void contents_hold_work(void);
void contents_release_work(void);

/* The hash of memory that a call has just finished with, and that the program cannot have freed yet. */
guint64 contents_hash(const HostBox *box);
/* Before a read, whose bytes will replace those of earlier reads. */
void contents_before_read(const void *host, gsize bytes);
/* Before an unmap or a release, which may take away the memory that a read fills. */
void contents_before_unmapping(void);

/* For a write, a read or a map that the driver accepted, and that has been described. It sets the call's `content`
 * where that can be known now. For a command that will fill `box` later, it returns what contents_finish() takes. */
Arrival *contents_follow(TraceRecord *call, const TracedQueue *queue, const HostBox *box);
/* The hash that a command's completion brings, once the driver says that it has ended. Frees `arrival`. */
guint64 contents_finish(Arrival *arrival, gboolean succeeded, HashOccasion occasion);

/* The program is about to learn that command `id` has succeeded or, with `whole_queue`, all before it on the queue. */
void contents_note_success(guint32 queue, guint64 id, gboolean whole_queue);
/* It is about to learn something of call `id`, from which it may conclude that any earlier command has ended. */
void contents_give_up_to(guint64 id);
/* Before the driver may run a function of the program's, which can conclude that of any command so far. */
static inline void contents_give_up_all(void) {
  contents_give_up_to(G_MAXUINT64);
}

/* Counts the user events that are not set. Behind one, the host may fill a write's source after the call. */
void contents_count_gates(int change);
/* Some kernel may write to the host's own memory, as a native one may. This one may be called with the lock held. */
void contents_distrust_heap(void);

/* In a forked child. */
void contents_forget(void);
