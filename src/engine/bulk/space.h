/* The device memory of bulk scans. It is taken from what the placement has left of the budget, when a search first
 * needs it. The scans of a device run one after another, so they share it. */
#pragma once

#include "engine/scan/program.h"

/* As in kernels/tiles.cl. */
#define TILE_PROBES 128

/* Some neighbouring records of a chunk, of which there can be one narrow copy. */
typedef struct {
  guint64 serial; /* tells it from every other, and is never 0 */
  guint64 records;
} Part;

typedef struct {
  Buffer *scratch;  /* the heads of the lists, the prepared probes, and the lists */
  Buffer *narrowed; /* the centre, the norms and the rows of a part, or NULL */
  guint64 narrowed_serial;
} BulkSpace;

/* Where things lie in the two buffers, and how many fit. */
typedef struct {
  guint32 most_probes;
  guint64 probe_terms_offset; /* a number for each probe, which the filter needs */
  guint64 probe_rows_offset, tiles_offset;
  guint64 lists_offset, listed_capacity; /* of all lists together */
  guint64 survivor_capacity;             /* where a filter's pairs take the place of the lists */
  guint64 norms_offset, rows_offset;
  guint64 part_records; /* the most */
} BulkLayout;

/* What a pass would like room for. */
typedef struct {
  const ScanProgram *program;
  guint64 unit; /* of the workspace */
  guint32 probes;
  guint64 chunk_records;
} BulkNeed;

/* Where the budget or the driver has too little memory, it sets `most_probes` to 0 and does not fail. A layout holds
 * until the space is cleared. No scan may be running. */
gboolean bulk_space_prepare(BulkSpace *space, Device *device, const BulkNeed *need, BulkLayout *layout, GError **error);
void bulk_space_clear(BulkSpace *space);

/* How many probes a scan may take if it selects `wanted` candidates of each. */
guint32 bulk_layout_most_selecting(const BulkLayout *layout, guint wanted);
/* The capacity of each list in a scan of so many probes. */
guint64 bulk_layout_list_capacity(const BulkLayout *layout, guint32 probes);
