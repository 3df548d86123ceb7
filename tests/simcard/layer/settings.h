#pragma once

#include <glib.h>

#define MAX_DEVICES 8

typedef enum {
  POSE_GENERIC,
  POSE_NVIDIA,
  POSE_AMD,
} PoseId;

typedef struct {
  const char *name, *vendor;
  guint32 vendor_id;
  const char *extensions;
} Pose;

extern const Pose poses[];

/* simcard.h explains each. */
typedef struct {
  PoseId pose;
  guint64 memory, taken, pinned, persistent, unmap_copy, hide_copy;
  guint64 link[MAX_DEVICES], pageable, hold;
  guint64 kernel_group, zero_query, refused_query, bus;
  guint64 bad_calls, reuse_handles, read_only;
  guint64 fail, fail_for_good;
  int fail_status;
} SimSettings;

/* Ends the process on a mistake, which a test must not pass over. */
SimSettings settings_parse(const char *text);
