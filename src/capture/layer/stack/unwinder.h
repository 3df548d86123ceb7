/* Walks the calling thread's native stack.
 *
 * libunwind is many times as fast as libc's backtrace, since it caches what it learns of each address. The loader opens
 * the layer with local symbols, so libunwind's _Unwind_* and backtrace never take the place of the program's. Once
 * libunwind could harm the program, libc does the work for the rest of the process. */
#pragma once

#include <glib.h>

void unwinder_start(void);
/* Without the lock. Returns how many return addresses it stored, innermost first. */
guint unwinder_walk(void **return_addresses, guint most);
/* Code that was on a stack may have been replaced. libunwind cannot be made to forget it. */
void unwinder_distrust_cache(void);
