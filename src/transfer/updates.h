/* Changes to a gallery's bytes, as one sorted list of disjoint ranges. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 offset, length;
  const guint8 *bytes;
} Patch;

typedef struct Updates Updates;

Updates *updates_new(void);
void updates_free(Updates *updates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Updates, updates_free)

/* Copies the bytes. Where two updates overlap, the later wins. */
void updates_add(Updates *updates, guint64 offset, const void *bytes, guint64 length);
void updates_add_all(Updates *updates, const Updates *later);
/* An array of Patch: what falls in a window, cut to it and counted from its start. They last until the next add. */
GArray *updates_dup_patches(const Updates *updates, guint64 offset, guint64 length);
/* Patches `window`, which holds the bytes from `offset` on. */
void updates_apply(const Updates *updates, guint64 offset, guint8 *window, guint64 length);
