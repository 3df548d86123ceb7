/* The cure `pool`: released buffers are kept, cleared, and given out again. Call these without the lock. */
#pragma once

#include "cure/layer/objects/memory.h"

/* A kept buffer like the one wanted, which is then followed with one reference. Otherwise it returns NULL, and notes in
 * the description whether the new buffer will be worth keeping. It never waits for the device. */
cl_mem pool_take(CuredMemory *wanted);
/* Offers a buffer whose last reference the program has released. Says whether the pool now has that reference. */
gboolean pool_keep(cl_mem handle, const CuredMemory *memory);
