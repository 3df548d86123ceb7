#include "capture/layer/stack/unwinder.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <libunwind.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic gboolean uses_libc;

/* libunwind keeps a pipe open, and tests addresses by writing from them into it. If the program closed the pipe and
 * opened files under the same numbers, libunwind would read and write those files. */
static int pipe_ends[2];
static gboolean has_pipe; /* FALSE where the program had started libunwind itself */

/* Each end is marked by setting its signal, which is never sent. That is several times as quick to check as an inode.
 */
#define PIPE_MARK (NSIG - 3)

static gboolean pipe_is_intact(void) {
  return fcntl(pipe_ends[0], F_GETSIG) == PIPE_MARK && fcntl(pipe_ends[1], F_GETSIG) == PIPE_MARK;
}

static gboolean are_one_pipe(const int *ends) {
  struct stat reading, writing;
  return fstat(ends[0], &reading) == 0 && fstat(ends[1], &writing) == 0 && S_ISFIFO(reading.st_mode) &&
         reading.st_ino == writing.st_ino;
}

void unwinder_start(void) {
  /* libunwind takes a lock in the last moments of a thread, which crashes a program built with ThreadSanitizer. */
  if (dlsym(RTLD_DEFAULT, "__tsan_init")) {
    uses_libc = TRUE;
    return;
  }
  /* The pipe of the first walk takes the two lowest free numbers, as this one does. */
  if (pipe2(pipe_ends, O_CLOEXEC) != 0) {
    uses_libc = TRUE;
    return;
  }
  close(pipe_ends[0]);
  close(pipe_ends[1]);
  /* It must not take the place of a standard stream that is closed. */
  if (pipe_ends[0] <= STDERR_FILENO) {
    uses_libc = TRUE;
    return;
  }
  void *return_addresses[4];
  unw_backtrace(return_addresses, G_N_ELEMENTS(return_addresses));
  has_pipe = are_one_pipe(pipe_ends);
  for (gsize i = 0; has_pipe && i < G_N_ELEMENTS(pipe_ends); i++)
    fcntl(pipe_ends[i], F_SETSIG, PIPE_MARK);
}

guint unwinder_walk(void **return_addresses, guint most) {
  if (!uses_libc && has_pipe && !pipe_is_intact())
    uses_libc = TRUE;
  int count = uses_libc ? backtrace(return_addresses, (int)most) : unw_backtrace(return_addresses, (int)most);
  return MAX(count, 0);
}

void unwinder_distrust_cache(void) {
  uses_libc = TRUE;
}
