/* What the command line asks for. The program runs copies of itself as workers, which get the same options. */
#pragma once

#include <glib.h>

typedef struct {
  guint first, last; /* seeds */
  guint features;
  int jobs;
  int seconds, patience_seconds;
  int context_period;
  char *layer;
  gboolean must_act;
  char **arguments; /* as given */
} Options;

/* Each worker has one profile, and each seed belongs to one. */
typedef struct {
  const char *settings; /* of the cures */
  gboolean is_large;
  /* A failed user event makes the cures stand aside for the rest of the process, so few programs may have one. */
  gboolean has_failed_events;
} Profile;

#define PROFILE_COUNT 5
extern const Profile profiles[PROFILE_COUNT];
int profile_of(guint seed);

/* A worker prints these around the log of each program. */
#define START_MARK "start "
#define END_MARK "end "

/* Prints the steps of each program, as they would be on this device. */
int print_scripts(const Options *options);
/* Runs the seeds of one profile in this process, until the deadline on the monotonic clock. */
int work(const Options *options, int profile, gint64 deadline);
/* Runs every seed with and without the cures, prints what differed, and returns the exit code. */
int compare(const Options *options);
