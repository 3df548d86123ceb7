#include "cli/subject.h"

#include "support/error.h"
#include "support/units.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* As env and timeout have them, clear of the program's own codes. */
#define EXIT_OWN_FAILURE 125
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128
/* The JSON is written as records come, so few need be kept. */
#define KEPT_RECORDS 16384
#define NICENESS 10

static const int relayed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static _Atomic GPid relay_target;
static _Atomic int stop_signal;

/* What comes from the terminal has already reached the program, which shares our process group. */
static void relay(int number, siginfo_t *cause, void *context) {
  int saved = errno;
  GPid target = relay_target;
  if (cause->si_pid != target && number != SIGUSR1 && number != SIGUSR2)
    stop_signal = number;
  if (target && cause->si_code != SI_KERNEL && cause->si_pid != target)
    kill(target, number);
  errno = saved;
}

/* While the program runs, it alone decides what a signal means. */
static void on_program(GPid program, gpointer data) {
  static struct sigaction before[G_N_ELEMENTS(relayed)];
  const struct sigaction relaying = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
  relay_target = program;
  for (gsize i = 0; i < G_N_ELEMENTS(relayed); i++)
    sigaction(relayed[i], program ? &relaying : &before[i], program ? &before[i] : NULL);
}

static void on_recorded_program(GPid program, gpointer data) {
  on_program(program, data);
  /* Writing JSON should not take a processor from the program that is being timed. */
  if (program)
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + NICENESS);
  else
    progress_start(data, "Writing the trace", 0);
}

static gboolean was_told_to_stop(gpointer data) {
  return stop_signal != 0;
}

static void on_warning(const char *text, gpointer data) {
  command_say("riffle: warning: %s", text);
}

CaptureSpec subject_describe(const char *const *arguments, Progress *progress) {
  return (CaptureSpec){.arguments = arguments,
                       .on_program = on_program,
                       .was_told_to_stop = was_told_to_stop,
                       .on_warning = on_warning,
                       .data = progress};
}

void subject_say_recorded(const CaptureReport *report, const char *path) {
  if (report->calls == 0)
    return;
  g_autofree char *quoted = command_dup_operand(path);
  if (report->failed_calls > 0)
    command_say("riffle: %s OpenCL call%s failed; the diagnosis lists %s", count_text(report->failed_calls).text,
                report->failed_calls == 1 ? "" : "s", report->failed_calls == 1 ? "it" : "them");
  command_say("riffle: recorded %s call%s and %s command%s in %u process%s; next: riffle diagnose %s",
              count_text(report->calls).text, report->calls == 1 ? "" : "s", count_text(report->commands).text,
              report->commands == 1 ? "" : "s", report->processes, report->processes == 1 ? "" : "es", quoted);
}

/* A new file takes its name at once, so that it holds what was recorded however the run ends. One that is to replace
 * another takes the name only when it is whole. A stream that we were given, such as a log behind standard output,
 * is written where it stands, and keeps what it holds. */
gboolean trace_file_open(TraceFile *file, const char *path, gboolean is_for_later, GCancellable *cancellable,
                         GError **error) {
  *file = (TraceFile){.path = path, .trace = trace_new(KEPT_RECORDS)};
  if (is_for_later || g_file_test(path, G_FILE_TEST_EXISTS)) {
    file->output = output_open_named(path, error);
    if (!file->output)
      return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

void trace_file_attach(const TraceFile *file, CaptureSpec *spec) {
  spec->on_program = on_recorded_program;
  spec->json_name = spec->json_path = file->path;
  if (file->output && output_get_temporary_path(file->output))
    spec->json_path = output_get_temporary_path(file->output);
  else if (file->output)
    spec->json_stream = output_get_stream(file->output);
}

gboolean trace_file_commit(TraceFile *file, GError **error) {
  return !file->output || output_commit(file->output, error);
}

void trace_file_clear(TraceFile *file) {
  g_clear_pointer(&file->output, output_free);
  g_clear_pointer(&file->trace, trace_unref);
}

gboolean subject_run_command(gboolean (*command)(Invocation *invocation, GError **error), Invocation *invocation,
                             GError **error) {
  GError *cause = NULL;
  if (command(invocation, &cause))
    return TRUE;
  invocation->exit_code = error_is_cancelled(cause) ? 0 : EXIT_OWN_FAILURE;
  /* A signal that came while the program ran was not seen by our own handler, which gives the code for any other. */
  if (error_is_cancelled(cause) && stop_signal)
    invocation->exit_code = EXIT_SIGNAL + stop_signal;
  if (cause->domain == G_SPAWN_ERROR && cause->code != G_SPAWN_ERROR_FORK)
    invocation->exit_code = cause->code == G_SPAWN_ERROR_NOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
  g_propagate_error(error, cause);
  return FALSE;
}
