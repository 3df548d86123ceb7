#include "capture/program.h"

#include "support/units.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECONDS_BEFORE_KILL 2
#define EXIT_SIGNAL 128
/* As much as a pipe holds. */
#define OUTPUT_BYTES (64 * KIB)
/* How late the end may be noticed where the kernel cannot announce it. */
#define POLLING_MILLISECONDS 2

struct Program {
  const CaptureSpec *spec;
  GPid id;
  gboolean ignores_hang_up;
  int output; /* -1 where it is not ours to read, or has ended */
  int ending; /* becomes readable when the process ends; -1 before Linux 5.3 */
  gint64 started_at, terminated_at;
  double seconds;
  int exit_code, signal;
};

/* Between fork and exec. GLib has reset the signals that it knows of. */
static void prepare_child(gpointer data) {
  const Program *program = data;
  signal(SIGXFSZ, SIG_DFL);
  if (program->ignores_hang_up)
    signal(SIGHUP, SIG_IGN);
  if (program->spec->on_output)
    setpgid(0, 0);
}

static void announce(const Program *program, GPid id) {
  if (program->spec->on_program)
    program->spec->on_program(id, program->spec->data);
}

static void explain_failure(const CaptureSpec *spec, const GError *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(spec->arguments[0]);
  if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
    g_set_error(error, cause->domain, cause->code, "cannot find the program %s; check its name, or give its path",
                name);
  else
    g_propagate_error(error, g_error_copy(cause));
}

Program *program_start(const CaptureSpec *spec, GStrv environment, GError **error) {
  int pipe_ends[2] = {-1, -1};
  if (spec->on_output && !g_unix_open_pipe(pipe_ends, FD_CLOEXEC, error))
    return NULL;
  struct sigaction hang_up = {0};
  sigaction(SIGHUP, NULL, &hang_up);
  g_autofree Program *program = g_new(Program, 1);
  *program =
      (Program){.spec = spec, .ignores_hang_up = hang_up.sa_handler == SIG_IGN, .output = pipe_ends[0], .ending = -1};

  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP;
  flags |=
      spec->on_output ? G_SPAWN_STDIN_FROM_DEV_NULL : G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  g_autoptr(GError) cause = NULL;
  program->started_at = clock_now();
  gboolean started = g_spawn_async_with_fds(spec->folder, (GStrv)spec->arguments, environment, flags, prepare_child,
                                            program, &program->id, -1, pipe_ends[1], pipe_ends[1], &cause);
  if (spec->on_output)
    close(pipe_ends[1]);
  if (!started) {
    explain_failure(spec, cause, error);
    program_free(g_steal_pointer(&program));
    return NULL;
  }
  announce(program, program->id);
  program->ending = (int)syscall(SYS_pidfd_open, program->id, 0);
  return g_steal_pointer(&program);
}

void program_free(Program *program) {
  if (program->output >= 0)
    close(program->output);
  if (program->ending >= 0)
    close(program->ending);
  g_free(program);
}

static void pass_output(Program *program, int milliseconds) {
  struct pollfd watched[] = {{.fd = program->output, .events = POLLIN}, {.fd = program->ending, .events = POLLIN}};
  int patience = program->ending >= 0 ? milliseconds : MIN(milliseconds, POLLING_MILLISECONDS);
  if (poll(watched, G_N_ELEMENTS(watched), patience) <= 0 || !watched[0].revents)
    return;
  char bytes[OUTPUT_BYTES];
  gssize length = read(program->output, bytes, sizeof bytes);
  if (length > 0) {
    program->spec->on_output(bytes, length, program->spec->data);
  } else if (length == 0 || errno != EINTR) {
    close(program->output);
    program->output = -1;
  }
}

static void send_signal(const Program *program, int number) {
  kill(program->spec->on_output ? -program->id : program->id, number);
}

static void terminate(Program *program) {
  if (!program->terminated_at) {
    program->terminated_at = clock_now();
    send_signal(program, SIGTERM);
  } else if (seconds_since(program->terminated_at) > SECONDS_BEFORE_KILL) {
    send_signal(program, SIGKILL);
  }
}

gboolean program_watch(Program *program, int milliseconds, GCancellable *cancellable) {
  pass_output(program, milliseconds);
  if (g_cancellable_is_cancelled(cancellable))
    terminate(program);
  /* The process is reaped only after `announce`, so that no signal can reach another process that reuses its id. */
  siginfo_t end = {0};
  if (waitid(P_PID, program->id, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0)
    return TRUE;
  program->seconds = seconds_since(program->started_at);
  announce(program, 0);
  if (program->terminated_at)
    send_signal(program, SIGKILL);
  waitpid(program->id, NULL, 0);
  program->signal = end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED ? end.si_status : 0;
  program->exit_code = program->signal ? EXIT_SIGNAL + program->signal : end.si_status;
  pass_output(program, 0);
  return FALSE;
}

GPid program_get_id(const Program *program) {
  return program->id;
}

int program_get_exit_code(const Program *program) {
  return program->exit_code;
}

double program_get_seconds(const Program *program) {
  return program->seconds;
}

int program_get_signal(const Program *program) {
  return program->signal;
}

gboolean program_was_stopped(const Program *program) {
  const CaptureSpec *spec = program->spec;
  return program->terminated_at || (spec->was_told_to_stop && spec->was_told_to_stop(spec->data));
}

char *program_dup_loader(const Program *program) {
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", program->id);
  g_autofree char *maps = NULL;
  const char *name = g_file_get_contents(path, &maps, NULL, NULL) ? strstr(maps, "/libOpenCL") : NULL;
  if (!name)
    return NULL;
  const char *line = memrchr(maps, '\n', name - maps);
  const char *start = strchr(line ? line : maps, '/');
  return g_strndup(start, strcspn(start, "\n"));
}
