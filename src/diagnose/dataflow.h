/* Which bytes of which buffers each operation reads and writes. Where the trace leaves that open, the answers assume
 * that it does. */
#pragma once

#include "diagnose/operation.h"

/* The end of a range whose length the trace does not give. */
#define RANGE_OPEN_END G_MAXUINT64

typedef struct {
  guint64 begin, end;
} ByteRange;

static inline gboolean ranges_overlap(ByteRange first, ByteRange second) {
  return first.begin < second.end && second.begin < first.end;
}

static inline gboolean range_contains(ByteRange outer, ByteRange inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

/* What an operation does to one buffer. */
typedef struct {
  guint64 buffer;
  ByteRange range; /* it touches nothing outside this */
  gboolean may_read, may_write;
  gboolean overwrites; /* it surely replaces every byte of the range, and reads none */
} Access;

/* All that one operation does to buffers. */
typedef struct {
  const Operation *operation;
  const KernelLaunch *launch;
  guint count;
  gboolean reaches_more; /* it may also read and write any buffer that is not listed */
} Accesses;

/* Why the trace does not show the flow of data at all, as a clause; else NULL. */
const char *dataflow_why_unknown(const OperationTable *table);
Accesses dataflow_get_accesses(const OperationTable *table, const Operation *operation);
Access accesses_get(const Accesses *accesses, guint index);

/* Whether the two may touch the same bytes of a buffer, and one may write them, so that their order matters. */
gboolean dataflow_may_conflict(const OperationTable *table, const Operation *first, const Operation *second);
/* Whether the host may look at what the command made as soon as it has ended, so that a wait for it may be needed: a
 * read, a map that shows the old contents, or a command that may write memory which the host can address. */
gboolean dataflow_may_reach_host(const OperationTable *table, const Operation *operation);
/* Whether the trace shows that `upload` sends what `download` fetched, or what the host made of it in the same memory.
 * A result that the host passes on through other memory is not seen. */
gboolean dataflow_feeds_back(const Operation *download, const Operation *upload);
