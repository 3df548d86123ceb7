#include "cli/process.h"

#include "cli/crash-hints.h"
#include "cli/terminal.h"
#include "device/cache.h"
#include "io/output.h"
#include "support/error.h"

#include <glib-unix.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define EXIT_RUN_FAILED 1
#define EXIT_BAD_USAGE 2
#define EXIT_SIGNAL 128
#define REDRAW_MILLISECONDS 100
/* How many redraws a cancelled command may spend without progress, by whether it has files to save. */
#define SHORT_PATIENCE 3
#define LONG_PATIENCE 100

typedef struct {
  const Subcommand *command;
  Invocation invocation;
  GError *error;
  int signal;
  guint64 last_done;
  guint idle_redraws;
} Process;

typedef struct {
  Process *process;
  int number;
} Watch;

static void print_usage(const char *program, const Choices *commands, FILE *stream) {
  fprintf(stream, "Usage: %s COMMAND [OPTION...]\n\nExact nearest-neighbour search on OpenCL devices.\n\n", program);
  for (gsize i = 0; i < commands->count; i++) {
    const Choice *command = choices_get(commands, i);
    fprintf(stream, "  %-10s %s\n", command->name, command->summary);
  }
  fprintf(stream, "\nRun '%s COMMAND --help' for a command's options.\n", program);
}

/* For a command that is stuck in a driver call, a read or a write. */
static void abandon(const Process *process) {
  outputs_abandon();
  const Ranks *ranks = process->invocation.ranks;
  /* Standard error may be the very pipe that is stuck. */
  if (!(ranks && ranks->rank > 0) && poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) > 0)
    dprintf(STDERR_FILENO, "%sriffle: interrupted\n", isatty(STDERR_FILENO) ? ERASE_LINE : "");
  _exit(EXIT_SIGNAL + process->signal);
}

static gboolean on_signal(gpointer data) {
  const Watch *watch = data;
  Process *process = watch->process;
  if (process->signal)
    abandon(process);
  process->signal = watch->number;
  g_cancellable_cancel(process->invocation.cancellable);
  return G_SOURCE_CONTINUE;
}

static gboolean redraw(gpointer data) {
  Process *process = data;
  Invocation *invocation = &process->invocation;
  guint64 done = invocation->progress.done;
  process->idle_redraws = process->signal && done == process->last_done ? process->idle_redraws + 1 : 0;
  process->last_done = done;
  if (process->idle_redraws > (invocation->has_files_to_save ? LONG_PATIENCE : SHORT_PATIENCE))
    abandon(process);
  terminal_draw_progress(invocation->is_quiet ? &(Progress){0} : &invocation->progress);
  return G_SOURCE_CONTINUE;
}

static gboolean quit(gpointer loop) {
  g_main_loop_quit(loop);
  return G_SOURCE_REMOVE;
}

static gpointer run_loop(gpointer loop) {
  g_main_loop_run(loop);
  return NULL;
}

static gpointer do_nothing(gpointer unused) {
  return NULL;
}

static GThread *start_thread(GThreadFunc func, gpointer data, GError **error) {
  GThread *thread = g_thread_try_new("watcher", func, data, NULL);
  if (!thread)
    error_set(error, RIFFLE_ERROR_MEMORY,
              "cannot start a thread, for want of memory or processes; raise 'ulimit -v' or 'ulimit -u'");
  return thread;
}

/* The command keeps the main thread, since --help calls exit, and MPI must end where it began. */
static void run_watched(Process *process) {
  /* GLib aborts where it cannot start its own thread for signals. */
  GThread *scout = start_thread(do_nothing, NULL, &process->error);
  if (!scout)
    return;
  g_thread_join(scout);
  Watch watches[] = {{process, SIGINT}, {process, SIGTERM}, {process, SIGHUP}};
  /* Under nohup, a hang-up stays ignored. */
  gsize count = G_N_ELEMENTS(watches) - (signal(SIGHUP, SIG_IGN) == SIG_IGN);
  for (gsize i = 0; i < count; i++)
    g_unix_signal_add(watches[i].number, on_signal, &watches[i]);
  g_timeout_add(REDRAW_MILLISECONDS, redraw, process);
  g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
  GThread *watcher = start_thread(run_loop, loop, &process->error);
  if (!watcher)
    return;
  process->command->run(&process->invocation, &process->error);
  g_idle_add(quit, loop);
  g_thread_join(watcher);
  terminal_end_progress();
}

static int conclude(const GError *error, int signal_number) {
  if (!error)
    return 0;
  if (g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_CLOSED_PIPE))
    return EXIT_SIGNAL + SIGPIPE;
  if (signal_number) {
    command_say("riffle: interrupted; no results were written");
    return EXIT_SIGNAL + signal_number;
  }
  command_say("riffle: %s", error->message);
  g_autofree char *fault = g_error_matches(error, RIFFLE_ERROR, RIFFLE_ERROR_DEVICE) ? cache_dup_fault() : NULL;
  if (fault)
    command_say("%s", fault);
  gboolean bad_usage =
      error->domain == RIFFLE_ERROR && (error->code == RIFFLE_ERROR_USAGE || error->code == RIFFLE_ERROR_INPUT);
  return bad_usage ? EXIT_BAD_USAGE : EXIT_RUN_FAILED;
}

int process_run(const char *program, const Choices *commands, int argc, char **argv) {
  /* Numbers stay in the C locale. */
  setlocale(LC_CTYPE, "");
  /* Failed writes are reported where they happen. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  if (argc < 2 || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
    print_usage(program, commands, argc < 2 ? stderr : stdout);
    return argc < 2 ? EXIT_BAD_USAGE : 0;
  }
  if (g_str_equal(argv[1], "--version")) {
    printf("%s %s\n", program, RIFFLE_VERSION);
    return 0;
  }

  Process process = {0};
  process.command = choices_find(commands, argv[1], &process.error);
  if (process.command) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    process.invocation = (Invocation){g_strdupv(argv + 1), cancellable};
    g_free(process.invocation.arguments[0]);
    process.invocation.arguments[0] = g_strconcat(program, " ", process.command->choice.name, NULL);
    g_set_prgname(process.invocation.arguments[0]);
    crash_hints_prepare();
    run_watched(&process);
    crash_hints_withdraw();
    g_strfreev(process.invocation.arguments);
  }
  int status = conclude(process.error, process.signal);
  g_clear_error(&process.error);
  return process.invocation.exit_code ? process.invocation.exit_code : status;
}
