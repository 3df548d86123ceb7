/* A private X display, and waiting for things to happen on it. */
#pragma once

#include "harness.h"

/* Starts Xvfb, which ends with this process, and points this process and its children at it. Call before GTK starts. */
void screen_start(void);

/* Runs the main loop until the condition holds. Only a hang takes long enough to fail. */
#define wait_until(condition)                                                                                          \
  for (gint64 since = g_get_monotonic_time(); !(condition);)                                                           \
  screen_idle(since, G_STRLOC ": " #condition)
void screen_idle(gint64 since, const char *awaited);

/* Runs xdotool, and returns what it printed, or NULL where it failed. */
char *xdotool(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes gallery.npy, and probes.npy with 20 probes planted in it. */
void make_inputs(guint64 records);
/* Checks a file against what `riffle match` writes with these arguments. */
void assert_same_as_riffle(const char *path, const char *arguments);
