#include "engine/fork-guard.h"

#include "support/error.h"

#include <unistd.h>

/* The process that used the driver, or 0. */
static int driver_process;

void fork_guard_arm(void) {
  g_atomic_int_set(&driver_process, getpid());
}

gboolean fork_guard_check(GError **error) {
  int process = g_atomic_int_get(&driver_process);
  if (process != 0 && process != getpid())
    return fail(error, RIFFLE_ERROR_USAGE,
                "OpenCL cannot be used in a process that was forked after a gallery was placed or devices were listed; "
                "fork before that, or start a new program, as multiprocessing's 'spawn' does");
  return TRUE;
}
