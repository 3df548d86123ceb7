/* A buffer that kernels write, and a way to bring its bytes to the host. */
#pragma once

#include "support/choices.h"
#include "transfer/memory.h"

typedef struct {
  Choice choice;
  MemoryRole target;  /* what the kernel writes */
  MemoryRole landing; /* what the bytes are moved to, if they are moved */
  gboolean maps;
} ReadbackMode;

/* Rows of ReadbackMode. The first is `auto`. */
extern const Choices readback_choices;

const char *readback_why_lacking(const void *mode, const DeviceInfo *device);
/* `mode` itself, or what `auto` or NULL means on this device. */
const ReadbackMode *readback_resolve(const ReadbackMode *mode, const DeviceInfo *device, gboolean may_pin);

typedef struct Readback Readback;

Readback *readback_new(Device *device, const ReadbackMode *mode, guint64 bytes, GError **error);
void readback_free(Readback *readback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readback, readback_free)

Buffer *readback_get_target(Readback *readback);
/* Starts to fetch the target's first `bytes`, once `after` has run. Ends any fetch before it. */
gboolean readback_start(Readback *readback, guint64 bytes, CommandId after, GError **error);
/* The bytes, which last until the fetch is ended. */
const void *readback_wait(Readback *readback, GError **error);
/* Afterwards, commands on the compute queue may write the target again. */
gboolean readback_end(Readback *readback, GError **error);
