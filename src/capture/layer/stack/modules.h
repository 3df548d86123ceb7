/* The executable and the libraries that have been on a stack, each sent to the launcher once. Hold the lock. */
#pragma once

#include "capture/wire.h"

/* Fills in a native frame. Returns FALSE for an address in no module. */
gboolean modules_locate(guintptr address, WireFrame *frame);
/* Forgets those that the program has closed since it was last called, and returns whether there were any. */
gboolean modules_drop_unloaded(void);
/* In a forked child. */
void modules_forget(void);
