#include "cli/process.h"

#include "cli/terminal.h"
#include "formats/output.h"
#include "support/error.h"

#include <glib-unix.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define EXIT_RUN_FAILED 1
#define EXIT_BAD_USAGE 2
#define EXIT_SIGNAL 128
#define REDRAW_MILLISECONDS 100
/* How long a cancelled command has to unwind, and save its trace. */
#define GRACE_MILLISECONDS 5000

typedef struct {
  const Command *command;
  Invocation invocation;
  GMainLoop *loop;
  GError *error;
  int signal;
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

/* For a command that is stuck in a driver call or a read. */
static gboolean abandon(gpointer data) {
  const Process *process = data;
  terminal_end_progress();
  outputs_abandon();
  _exit(EXIT_SIGNAL + process->signal);
}

static gboolean on_signal(gpointer data) {
  const Watch *watch = data;
  Process *process = watch->process;
  if (process->signal)
    abandon(process);
  process->signal = watch->number;
  g_cancellable_cancel(process->invocation.cancellable);
  g_timeout_add(GRACE_MILLISECONDS, abandon, process);
  return G_SOURCE_CONTINUE;
}

static gboolean redraw(gpointer progress) {
  terminal_draw_progress(progress);
  return G_SOURCE_CONTINUE;
}

static gboolean quit(gpointer loop) {
  g_main_loop_quit(loop);
  return G_SOURCE_REMOVE;
}

static gpointer run_command(gpointer data) {
  Process *process = data;
  process->command->run(&process->invocation, &process->error);
  g_idle_add(quit, process->loop);
  return NULL;
}

static void run_watched(Process *process) {
  Watch watches[] = {{process, SIGINT}, {process, SIGTERM}, {process, SIGHUP}};
  for (gsize i = 0; i < G_N_ELEMENTS(watches); i++) {
    /* Under nohup, a hang-up stays ignored. */
    if (watches[i].number != SIGHUP || signal(SIGHUP, SIG_IGN) != SIG_IGN)
      g_unix_signal_add(watches[i].number, on_signal, &watches[i]);
  }
  g_timeout_add(REDRAW_MILLISECONDS, redraw, &process->invocation.progress);
  g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
  process->loop = loop;
  GThread *engine = g_thread_try_new("engine", run_command, process, &process->error);
  if (!engine)
    return;
  g_main_loop_run(loop);
  g_thread_join(engine);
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
    run_watched(&process);
    g_strfreev(process.invocation.arguments);
  }
  int status = conclude(process.error, process.signal);
  g_clear_error(&process.error);
  return process.invocation.exit_code ? process.invocation.exit_code : status;
}
