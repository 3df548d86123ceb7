/* How much memory a driver can give now, while other programs may hold some. */
#pragma once

#include "transfer/memory.h"

/* Allocates up to `wanted` bytes of device or pinned memory, gives them back, and says in `granted` how many it got.
 * That is less than the truth by a few percent at most. It fails only for another cause than a refusal. The device's
 * budget has no say. */
gboolean free_memory_measure(Device *device, Memory memory, guint64 wanted, guint64 *granted, GError **error);
