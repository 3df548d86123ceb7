#pragma once

#include "pose.h"

#define MAX_DEVICES 8

/* simcard.h explains each. */
typedef struct {
  const Pose *pose;
  guint64 memory, taken, pinned, persistent, unmap_copy, hide_copy;
  guint64 link[MAX_DEVICES], pageable, hold;
  guint64 kernel_group, zero_query, refused_query, bus;
  guint64 bad_calls, reuse_handles, read_only;
  guint64 suspended, dummy_stamps;
  guint64 fail, fail_for_good;
  int fail_status;
} SimSettings;

/* Ends the process on a mistake, which a test must not pass over. */
SimSettings settings_parse(const char *text);
