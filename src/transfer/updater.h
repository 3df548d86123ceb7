/* The ways to apply many small patches to a buffer that kernels read. */
#pragma once

#include "support/choices.h"
#include "transfer/memory.h"
#include "transfer/updates.h"

typedef struct Updater Updater;

typedef struct {
  Choice choice;
  MemoryRole staging;
  CommandId (*apply)(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error);
} UpdateMode;

/* Rows of UpdateMode. The first is `auto`. */
extern const Choices update_choices;

const char *update_why_lacking(const void *mode, const DeviceInfo *device);
gboolean update_is_auto(const UpdateMode *mode);

#define UPDATER_MIN_STAGING 256

/* A NULL mode is `auto`. Takes no memory until it is used, then up to three buffers of `staging_bytes`. */
Updater *updater_new(Device *device, const UpdateMode *mode, guint64 staging_bytes);
void updater_free(Updater *updater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Updater, updater_free)

const UpdateMode *updater_get_mode(const Updater *updater);
/* Enqueues on the upload queue, and returns the last command. The patches, at least one, are disjoint, and their bytes
 * must last until it has run. */
CommandId updater_apply(Updater *updater, Buffer *target, const Patch *patches, gsize count, GError **error);

/* A buffer that holds `bytes` of the gallery, from byte `offset` on. */
typedef struct {
  Buffer *buffer;
  guint64 offset, bytes;
} Target;

/* Applies the updates that fall in the target. Sets `*last` to the last command, unless none falls there. */
gboolean updater_patch(Updater *updater, Target target, const Updates *updates, CommandId *last, GError **error);
