#include "capture/layer/stack/stack.h"

#include "capture/layer/hash.h"
#include "capture/layer/intern.h"
#include "capture/layer/layer.h"
#include "capture/layer/stack/modules.h"
#include "capture/layer/stack/python.h"
#include "capture/layer/stack/unwinder.h"

#include <string.h>

#define MAX_PYTHON_FRAMES 64
#define RECENT_STACKS 256

/* Native stacks that were sent lately, by their hash, so that a loop need not find their modules again. */
static struct {
  NativeStack stack;
  guint32 number;
} recent[RECENT_STACKS];

void stack_start(void) {
  unwinder_start();
  python_start();
}

/* Returns how many lie in a module. The others are in code that was made at run time. */
static guint locate_frames(const NativeStack *stack, WireFrame *frames) {
  guint located = 0;
  for (guint i = 0; i < stack->depth; i++) {
    /* The instruction after a call may belong to the next line. */
    if (modules_locate((guintptr)stack->return_addresses[i] - 1, &frames[located]))
      located++;
  }
  return located;
}

static guint count_frames_inside_interpreter(const WireFrame *frames, guint count) {
  WireFrame interpreter = {0};
  modules_locate(python_get_address(), &interpreter);
  guint inside = 0;
  while (inside < count && frames[inside].module != interpreter.module)
    inside++;
  return inside;
}

void stack_walk(NativeStack *stack) {
  layer_lock();
  if (modules_drop_unloaded()) {
    unwinder_distrust_cache();
    memset(recent, 0, sizeof recent);
  }
  layer_unlock();
  /* Unwinding may wait for the dynamic linker, under whose lock a constructor may be calling OpenCL. */
  stack->depth = unwinder_walk(stack->return_addresses, MAX_NATIVE_FRAMES);
}

/* Frames of Python take the place of the interpreter's own, which would tell the user nothing. */
static guint32 intern_with_python(const NativeStack *stack) {
  WireFrame frames[MAX_NATIVE_FRAMES + MAX_PYTHON_FRAMES];
  guint count = count_frames_inside_interpreter(frames, locate_frames(stack, frames));
  count += python_copy_frames(frames + count, MAX_PYTHON_FRAMES);
  return intern(WIRE_STACK, frames, count * sizeof *frames);
}

guint32 stack_intern(const NativeStack *stack) {
  if (python_is_calling())
    return intern_with_python(stack);
  gsize bytes = stack->depth * sizeof *stack->return_addresses;
  gsize place = hash_more(0, stack->return_addresses, bytes) % RECENT_STACKS;
  NativeStack *known = &recent[place].stack;
  if (!recent[place].number || known->depth != stack->depth ||
      memcmp(known->return_addresses, stack->return_addresses, bytes) != 0) {
    WireFrame frames[MAX_NATIVE_FRAMES];
    recent[place].number = intern(WIRE_STACK, frames, locate_frames(stack, frames) * sizeof *frames);
    *known = *stack;
  }
  return recent[place].number;
}

void stack_forget(void) {
  modules_forget();
  unwinder_distrust_cache();
  memset(recent, 0, sizeof recent);
}
