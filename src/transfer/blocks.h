/* The buffers in which a mode keeps its whole segment, each a whole number of chunks. */
#pragma once

#include "support/progress.h"
#include "transfer/feed.h"
#include "transfer/segment.h"

/* What filling may use. `progress` and `cancellable` may be NULL. */
typedef struct {
  MemoryRole staging; /* two pieces of it carry records to a card's own memory */
  guint64 staging_bytes;
  Progress *progress;
  GCancellable *cancellable;
} Filling;

typedef struct {
  GPtrArray *buffers;
  guint64 records_each;
} Blocks;

gboolean blocks_fill(Blocks *blocks, Device *device, const Segment *segment, const Feed *feed, const Filling *filling,
                     GError **error);
void blocks_clear(Blocks *blocks);
/* `record` counts from the segment's first. */
Region blocks_find(const Blocks *blocks, guint64 record, gsize record_bytes);
