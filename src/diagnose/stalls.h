/* Tells, for time that only the host's clock shows, work from waiting for a core. */
#pragma once

#include "diagnose/operation.h"

/* Parts of one operation's overhead, in nanoseconds. What is in none of them, the host slept through with cores to
 * spare, so the device or the driver was at work. */
typedef struct {
  gint64 worked;  /* the calling thread was on a core */
  gint64 waited;  /* it, or a thread of the driver, may have been waiting for one */
  gint64 unknown; /* the trace does not say */
} StallParts;

typedef struct Stalls Stalls;

Stalls *stalls_new(const OperationTable *table);
void stalls_free(Stalls *stalls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stalls, stalls_free)

/* Books a stall within `call` to `culprit`. Give the stalls in the order of their times. */
void stalls_add(Stalls *stalls, const Operation *culprit, const Operation *call, Span stall);
StallParts stalls_get(const Stalls *stalls, const Operation *culprit);

/* How much of these spans the program's threads may have spent waiting for a core. */
gint64 core_wait_within(const OperationTable *table, const GArray *spans);
