/* The calling thread's frames of Python, in a program that runs CPython.
 *
 * Bindings release the GIL around their OpenCL calls, so nothing here takes it, allocates an object or counts a
 * reference. It only reads: a thread's frames stand still while it is in a call, and code objects never change. */
#pragma once

#include "capture/wire.h"

/* Looks for an interpreter of a known version. */
void python_start(void);
/* Whether the calling thread has frames of Python. The other two are only for a thread that has. */
gboolean python_is_calling(void);
/* An address in the interpreter's own code. */
guintptr python_get_address(void);
/* With the lock held. Stores them innermost first, and returns how many. */
guint python_copy_frames(WireFrame *frames, guint most);
