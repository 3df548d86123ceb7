/* A cure is a row of functions. The layer follows the program's objects and commands, and calls the rows that are on.
 */
#pragma once

#include "cure/layer/settings.h"
#include "cure/layer/tally.h"
#include "layer/entry.h"

/* Any member may be NULL. None is called with a lock held. */
typedef struct {
  /* Takes entries of the table that no other part of the layer uses. */
  void (*install)(cl_icd_dispatch *table);
  /* Releases what the cure keeps in this context only to save time, and says whether there was any. It is called when
   * the program has released its last queue there, when memory runs out, and before the context's references are
   * counted. It may be called inside a callback, and must not wait there. */
  gboolean (*shed)(cl_context context);
  /* Called in the child of a fork, which has none of its parent's threads, and whose locks may be held for ever. The
   * cure starts afresh there, and leaves its parent's objects alone. */
  void (*forget)(void);
} Cure;

/* Whether the program holds a queue in the context. A cure may keep objects there only while it does, since they keep
 * the context alive. The layer says no before it calls `shed` for the last queue. */
gboolean context_has_queue(cl_context context);

/* Whether this thread is inside a callback of the program's, where a wait for the device may never end. */
gboolean is_in_callback(void);
