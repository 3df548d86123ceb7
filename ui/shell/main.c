#include "shell/application.h"
#include "shell/workbench.h"
#include "support/printable.h"

#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>

#define EXIT_USAGE 2
#define EXIT_SIGNAL 128

typedef struct {
  const StartupRequest *launch;
  Session *session;
} Start;

static int caught_signal;

static void on_activate(GtkApplication *application, const Start *start) {
  workbench_open(application, start->session, start->launch);
}

/* The same signal again, with no handler left, ends the process at once. */
static gboolean on_signal(gpointer number) {
  caught_signal = GPOINTER_TO_INT(number);
  GtkApplication *application = GTK_APPLICATION(g_application_get_default());
  for (const GList *windows = NULL; (windows = gtk_application_get_windows(application));) {
    if (RIFFLE_IS_WORKBENCH(windows->data))
      workbench_close_now(windows->data);
    else
      gtk_window_destroy(windows->data);
  }
  return G_SOURCE_REMOVE;
}

static int show_window(const StartupRequest *launch) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  /* Under nohup, a hang-up stays ignored. */
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    if (signals[i] != SIGHUP || signal(SIGHUP, SIG_IGN) != SIG_IGN)
      g_unix_signal_add(signals[i], on_signal, GINT_TO_POINTER(signals[i]));
  g_autoptr(GtkApplication) application = application_new();
  g_autoptr(Session) session = session_new();
  Start start = {launch, session};
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), &start);
  int status = g_application_run(G_APPLICATION(application), 0, NULL);
  /* The window should go now, though the session may take a while to end. */
  GdkDisplay *display = gdk_display_get_default();
  if (display)
    gdk_display_flush(display);
  return caught_signal ? EXIT_SIGNAL + caught_signal : status;
}

/* Messages quote arguments and file names, whose control characters a terminal would obey. */
static void print_escaped(const char *text) {
  g_autofree char *printable = printable_dup(text);
  fputs(printable, stderr);
}

int main(int argc, char **argv) {
  setlocale(LC_ALL, "");
  g_set_printerr_handler(print_escaped);
  g_set_prgname("riffle-workbench");
  g_set_application_name("Riffle");
  g_autoptr(GError) error = NULL;
  g_auto(StartupRequest) launch = {0};
  if (!launch_parse(&launch, (const char *const *)argv, &error)) {
    g_printerr("riffle-workbench: %s\n", error->message);
    return EXIT_USAGE;
  }
  if (launch.prints_version) {
    g_print("riffle-workbench %s\n", RIFFLE_VERSION);
    return EXIT_SUCCESS;
  }
  if (!gtk_init_check()) {
    g_printerr("riffle-workbench: cannot open a display; 'riffle match' does the same work without one\n");
    return EXIT_FAILURE;
  }
  return show_window(&launch);
}
