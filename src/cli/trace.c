#include "capture/capture.h"
#include "cli/command.h"
#include "io/output.h"
#include "support/arguments.h"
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
/* The JSON is written as records come, so few need be kept. */
#define KEPT_RECORDS 16384
#define NICENESS 10

static const int relayed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static _Atomic GPid relay_target;
static _Atomic gboolean has_signal_to_stop;

/* What comes from the terminal has already reached the program, which shares our process group. */
static void relay(int number, siginfo_t *cause, void *context) {
  int saved = errno;
  GPid target = relay_target;
  if (cause->si_pid != target && number != SIGUSR1 && number != SIGUSR2)
    has_signal_to_stop = TRUE;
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
  /* Writing JSON should not take a processor from the program that is being timed. */
  if (program)
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + NICENESS);
  else
    progress_start(data, "Writing the trace", 0);
}

static gboolean was_told_to_stop(gpointer data) {
  return has_signal_to_stop;
}

static void on_warning(const char *text, gpointer data) {
  command_say("riffle: warning: %s", text);
}

static void say_summary(const CaptureReport *report, const char *path) {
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
static gboolean record(Invocation *invocation, CaptureSpec spec, CaptureReport *report, GError **error) {
  const char *path = spec.json_path;
  gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
  g_autoptr(Output) output = exists ? output_open_named(path, error) : NULL;
  if ((exists && !output) || g_cancellable_set_error_if_cancelled(invocation->cancellable, error))
    return FALSE;
  spec.json_name = path;
  if (output && output_get_temporary_path(output))
    spec.json_path = output_get_temporary_path(output);
  else if (output)
    spec.json_stream = output_get_stream(output);
  g_autoptr(Trace) trace = trace_new(KEPT_RECORDS);
  invocation->has_files_to_save = TRUE;
  if (!capture_run(&spec, trace, report, invocation->cancellable, error))
    return FALSE;
  return !output || output_commit(output, error);
}

static gboolean trace_program(Invocation *invocation, GError **error) {
  g_autofree char *path = NULL;
  gboolean quiet = FALSE;
  gboolean contents = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Where to write the trace", "TRACE.json"},
      {"contents", 0, 0, G_OPTION_ARG_NONE, &contents, "Hash what transfers move, to find those that are needless"},
      {"quiet", 0, 0, G_OPTION_ARG_NONE, &quiet, "No summary"},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new("-o TRACE.json -- PROGRAM [ARG...]");
  g_option_context_set_summary(context,
                               "Records the OpenCL calls and commands of an unmodified program and its children.");
  g_option_context_set_description(context, "Exits with the program's code, or with 125 for a failure of its own, 126 "
                                            "for a program that\ncannot be run, and 127 for a missing one.\n");
  g_option_context_add_main_entries(context, entries, NULL);
  /* Options after the program's name are the program's. */
  g_option_context_set_strict_posix(context, TRUE);
  if (!arguments_parse(context, &invocation->arguments, error))
    return FALSE;
  const char *const *program = (const char *const *)invocation->arguments + 1;
  if (!path || !program[0])
    return fail(error, RIFFLE_ERROR_USAGE, "name %s: riffle trace -o TRACE.json -- PROGRAM [ARG...]",
                path ? "the program to record" : "a file for the trace");
  if (g_str_equal(path, "-"))
    return fail(error, RIFFLE_ERROR_USAGE, "standard output is the program's; name a file for the trace");
  if (!outputs_check_distinct((const char *[]){path, NULL}, program, error))
    return FALSE;

  CaptureSpec spec = {.arguments = program,
                      .json_path = path,
                      .hashes_contents = contents,
                      .on_program = on_program,
                      .was_told_to_stop = was_told_to_stop,
                      .on_warning = on_warning,
                      .data = quiet ? NULL : &invocation->progress};
  CaptureReport report;
  if (!record(invocation, spec, &report, error))
    return FALSE;
  if (!quiet && report.calls > 0)
    say_summary(&report, path);
  invocation->exit_code = report.exit_code;
  return TRUE;
}

gboolean command_trace(Invocation *invocation, GError **error) {
  GError *cause = NULL;
  if (trace_program(invocation, &cause))
    return TRUE;
  invocation->exit_code = error_is_cancelled(cause) ? 0 : EXIT_OWN_FAILURE;
  if (cause->domain == G_SPAWN_ERROR && cause->code != G_SPAWN_ERROR_FORK)
    invocation->exit_code = cause->code == G_SPAWN_ERROR_NOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
  g_propagate_error(error, cause);
  return FALSE;
}
