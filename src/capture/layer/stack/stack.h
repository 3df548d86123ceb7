/* The stack of the thread that makes a call: its native frames, then its frames of Python. */
#pragma once

#include <glib.h>

#define MAX_NATIVE_FRAMES 64

typedef struct {
  guint depth;
  void *return_addresses[MAX_NATIVE_FRAMES]; /* innermost first */
} NativeStack;

/* Once, when the layer is loaded. */
void stack_start(void);
/* Without the lock. */
void stack_walk(NativeStack *stack);
/* With the lock held, on the thread that walked it. Returns the number of a WIRE_STACK, or 0. */
guint32 stack_intern(const NativeStack *stack);
/* In a forked child. */
void stack_forget(void);
