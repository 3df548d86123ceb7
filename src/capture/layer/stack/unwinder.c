#include "capture/layer/stack/unwinder.h"

#define UNW_LOCAL_ONLY
#include <execinfo.h>
#include <fcntl.h>
#include <libunwind.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic gboolean uses_libc;

/* libunwind keeps a pipe open, and tests addresses by writing from them into it. If the program closed the pipe and
 * opened files under the same numbers, libunwind would read and write those files. */
static struct {
  int ends[2];
  ino_t inode; /* 0 if libunwind opened none for the layer */
} probe;

/* 0 for anything but a pipe. */
static ino_t get_pipe_inode(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

static gboolean probe_is_intact(void) {
  return !probe.inode || (get_pipe_inode(probe.ends[0]) == probe.inode && get_pipe_inode(probe.ends[1]) == probe.inode);
}

void unwinder_start(void) {
  /* The pipe of the first walk takes the two lowest free numbers, as this one does. */
  if (pipe2(probe.ends, O_CLOEXEC) != 0) {
    uses_libc = TRUE;
    return;
  }
  close(probe.ends[0]);
  close(probe.ends[1]);
  void *return_addresses[4];
  unw_backtrace(return_addresses, G_N_ELEMENTS(return_addresses));
  probe.inode = get_pipe_inode(probe.ends[0]);
  /* Where the program has no standard streams, what it prints must not fill the pipe. */
  if (probe.inode && probe.ends[0] <= STDERR_FILENO && probe_is_intact()) {
    close(probe.ends[0]);
    close(probe.ends[1]);
  }
}

guint unwinder_walk(void **return_addresses, guint most) {
  if (!uses_libc && !probe_is_intact())
    uses_libc = TRUE;
  int count = uses_libc ? backtrace(return_addresses, (int)most) : unw_backtrace(return_addresses, (int)most);
  return MAX(count, 0);
}

void unwinder_distrust_cache(void) {
  uses_libc = TRUE;
}
