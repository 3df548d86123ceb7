#include "screen.h"

#include "gallery/generate.h"

#include <signal.h>
#include <sys/prctl.h>

#define PATIENCE ((gint64)180 * G_USEC_PER_SEC)
#define IDLE_MICROSECONDS 2000

static void end_with_parent(gpointer unused) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void screen_start(void) {
  g_autofree char *scratch = g_get_current_dir();
  const char *settings[][2] = {
      {"GDK_BACKEND", "x11"},
      {"GDK_SCALE", "1"},
      {"GSK_RENDERER", "cairo"},
      {"GTK_A11Y", "test"},
      {"GIO_USE_VFS", "local"},
      {"GIO_USE_VOLUME_MONITOR", "unix"},
      {"ADW_DISABLE_PORTAL", "1"},
      {"GSETTINGS_BACKEND", "memory"},
      {"LC_ALL", "C.UTF-8"},
      {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
      {"XDG_DATA_HOME", scratch},
      {"XDG_CONFIG_HOME", scratch},
      {"XDG_STATE_HOME", scratch},
      {"GDK_DEBUG", "gl-disable"}, /* GDK would load and unload Mesa, whose leaks no suppression can then name */
      /* PoCL sets this on the engine's thread. Adding it there would free the list of variables, which these have moved
       * to the heap, while GTK's threads read it. */
      {"HWLOC_PLUGINS_PATH", "/dev/null"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
    g_setenv(settings[i][0], settings[i][1], TRUE);

  const char *command[] = {"Xvfb",        "-displayfd", "1",   "-screen",  "0",
                           "1280x720x24", "-nolisten",  "tcp", "-noreset", NULL};
  g_autoptr(GError) error = NULL;
  int pipe = -1;
  g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                           end_with_parent, NULL, NULL, NULL, &pipe, NULL, &error);
  g_assert_no_error(error);
  /* It prints its number once it is ready. */
  g_autoptr(GIOChannel) channel = g_io_channel_unix_new(pipe);
  g_autofree char *number = NULL;
  g_assert_cmpint(g_io_channel_read_line(channel, &number, NULL, NULL, NULL), ==, G_IO_STATUS_NORMAL);
  g_autofree char *display = g_strconcat(":", g_strchomp(number), NULL);
  g_setenv("DISPLAY", display, TRUE);
}

void screen_idle(gint64 since, const char *awaited) {
  if (g_get_monotonic_time() - since > PATIENCE)
    g_error("gave up waiting at %s", awaited);
  if (!g_main_context_iteration(NULL, FALSE))
    g_usleep(IDLE_MICROSECONDS);
}

char *xdotool(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(Outcome) outcome = harness_shell("xdotool %s", line);
  g_assert_cmpint(outcome->status, !=, 127);
  return outcome->status == 0 ? g_strchomp(g_steal_pointer(&outcome->out)) : NULL;
}

void make_inputs(guint64 records) {
  GenerateSpec spec = {"gallery.npy", "probes.npy", NULL, shape_of(ELEMENT_BITS, 256), records, 20, 1};
  g_autoptr(GError) error = NULL;
  generate_files(&spec, NULL, NULL, &error);
  g_assert_no_error(error);
}

void assert_same_as_riffle(const char *path, const char *arguments) {
  g_autoptr(Outcome) outcome =
      harness_shell("riffle match %s -o expected-%s && cmp expected-%s %s >&2", arguments, path, path, path);
  assert_outcome(outcome, 0, "");
}
