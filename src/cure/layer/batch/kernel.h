/* The kernel that scatters a packet:
 *
 *   riffle_scatter(global uchar *to, global const uint4 *table, global const uchar *from, uint first)
 *
 * A row of the table has the low and high halves of a run's offset, its place in `from`, and its length. Each row from
 * `first` on is served by ITEMS_PER_RUN work-items. */
#pragma once

#include "cure/layer/objects/queue.h"

#define SCATTER_KERNEL "riffle_scatter"
#define ITEMS_PER_RUN 32

/* The built program, or NULL. */
cl_program scatter_program_new(const QueueDevice *device);
