/* The stack of the thread that makes a call: its native frames, then its frames of Python. */
#pragma once

#include <glib.h>

/* Once, when the layer is loaded. */
void stack_start(void);
/* Without the lock. Returns the number of a WIRE_STACK, or 0. */
guint32 stack_capture(void);
/* In a forked child. */
void stack_forget(void);
