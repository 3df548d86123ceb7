#include "capture/layer/stack/stack.h"

#include "capture/layer/intern.h"
#include "capture/layer/layer.h"
#include "capture/layer/stack/modules.h"
#include "capture/layer/stack/python.h"
#include "capture/layer/stack/unwinder.h"

#define MAX_NATIVE_FRAMES 64
#define MAX_PYTHON_FRAMES 64

void stack_start(void) {
  unwinder_start();
  python_start();
}

/* Returns how many lie in a module. The others are in code that was made at run time. */
static guint locate_frames(void *const *return_addresses, guint count, WireFrame *frames) {
  guint located = 0;
  for (guint i = 0; i < count; i++) {
    /* The instruction after a call may belong to the next line. */
    if (modules_locate((guintptr)return_addresses[i] - 1, &frames[located]))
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

guint32 stack_capture(void) {
  layer_lock();
  if (modules_drop_unloaded())
    unwinder_distrust_cache();
  layer_unlock();

  /* Unwinding may wait for the dynamic linker, under whose lock a constructor may be calling OpenCL. */
  void *return_addresses[MAX_NATIVE_FRAMES];
  guint depth = unwinder_walk(return_addresses, MAX_NATIVE_FRAMES);

  WireFrame frames[MAX_NATIVE_FRAMES + MAX_PYTHON_FRAMES];
  layer_lock();
  guint count = locate_frames(return_addresses, depth, frames);
  if (python_is_calling()) {
    /* Frames of Python take the place of the interpreter's own, which would tell the user nothing. */
    count = count_frames_inside_interpreter(frames, count);
    count += python_copy_frames(frames + count, MAX_PYTHON_FRAMES);
  }
  guint32 number = intern(WIRE_STACK, frames, count * sizeof *frames);
  layer_unlock();
  return number;
}

void stack_forget(void) {
  modules_forget();
  unwinder_distrust_cache();
}
