/* A device's in-order queues, and waiting for the commands in them. */
#pragma once

#include "device/device.h"

typedef enum {
  QUEUE_UPLOAD,
  QUEUE_COMPUTE,
  QUEUE_READBACK,
  QUEUE_MAP, /* so that mapping one buffer need not wait for another's upload */
  QUEUE_COUNT
} QueueRole;

/* Names a command for good: there is nothing to release. 0 is no command, which is how a failed enqueue returns. */
typedef guint64 CommandId;

#define MAX_DEPENDENCIES 2

/* Where a command goes, and what the trace says of it. */
typedef struct {
  QueueRole queue;
  const char *label;
  Traffic traffic;
  CommandId after[MAX_DEPENDENCIES]; /* commands of other queues, which are flushed if need be */
  guint64 *stamps;                   /* NULL, or receives STAMP_COUNT stamps once the command has been waited for */
} EnqueueInfo;

gboolean device_flush(Device *device, QueueRole role, GError **error);
/* Also fails where a command that had to run before this one has failed. */
gboolean device_wait(Device *device, CommandId id, GError **error);
/* Afterwards, even on failure, no command touches host memory. */
gboolean device_finish(Device *device, GError **error);
