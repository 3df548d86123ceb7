/* Where a run's time and bytes went: by kernel, by call and by buffer. */
#pragma once

#include "diagnose/operation-table.h"
#include "diagnose/spans.h"

/* Bin N counts the durations from 2^N up to 2^(N+1) nanoseconds. The first and the last also take what lies beyond. */
#define PROFILE_BINS 40
/* A program may make a buffer for each command, so only the costliest are listed. */
#define PROFILE_MAX_BUFFERS 10000

/* The launches of one kernel, by the device's clock; or the calls of one function, by the host's. */
typedef struct {
  const char *name; /* interned */
  guint64 count, bytes;
  guint64 timed_count; /* those whose duration is known. Where it is 0, the times below mean nothing */
  double seconds, median_seconds, worst_seconds;
  double spread_seconds; /* the standard deviation of one */
  Span worst;            /* when the longest ran */
  guint32 stack;         /* the one with which most of the time was spent */
  guint32 launch;        /* of a kernel: likewise */
  guint32 histogram[PROFILE_BINS];
} ProfileEntry;

typedef struct {
  guint64 id;    /* of the call that made it */
  char name[48]; /* by its id: "buffer 3", "image 4" */
  guint64 bytes;
  Memory memory;
  guint32 stack; /* of the call that made it */
  Span lifetime; /* to the end of the trace, where it was not released */
  gboolean is_released;
  guint64 count; /* of the commands that used it */
  guint64 launches, uploaded_bytes, downloaded_bytes;
  double seconds; /* of its transfers */
} BufferProfile;

/* Each list has the costliest first. */
typedef struct {
  GArray *kernels, *calls; /* of ProfileEntry */
  GArray *buffers;         /* of BufferProfile */
  guint64 buffer_count;    /* with those that are not listed */
  guint64 peak_bytes, unreleased_bytes;
  Span trace; /* from its first call to its end, whatever the range */
} Profile;

/* Of all that touches `range`, builds and set-up included. What crosses its start or end adds only the part within to
 * `seconds`. The table's ledger must have been made, since that finds which maps copy. */
Profile profile_measure(const OperationTable *table, Span range);
void profile_clear(Profile *profile);
