/* Changes to a gallery's bytes. Those that outgrow an allowance of memory are kept in a temporary file. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 offset, length;
  const guint8 *bytes;
} Patch;

typedef struct Updates Updates;

/* The allowance is unlimited until it is set. */
Updates *updates_new(void);
void updates_free(Updates *updates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Updates, updates_free)

gboolean updates_set_allowance(Updates *updates, guint64 bytes, GError **error);
/* The memory that they hold beyond one page. It passes the allowance only where their index alone does, which takes
 * under 2% of their size. */
guint64 updates_get_held_bytes(const Updates *updates);

/* Copies the bytes. Where two updates overlap, the later wins. After a failure, some of the bytes may have changed. */
gboolean updates_add(Updates *updates, guint64 offset, const void *bytes, guint64 length, GError **error);
gboolean updates_add_all(Updates *updates, const Updates *later, GError **error);

/* Any number of threads may call these two at once. */

/* The patch lasts until the function returns. FALSE ends the visit. */
typedef gboolean (*PatchFunc)(Patch patch, gpointer data, GError **error);
/* Passes on what falls in a window, cut to it and counted from its start, as short disjoint patches in rising order. */
gboolean updates_visit(const Updates *updates, guint64 offset, guint64 length, PatchFunc func, gpointer data,
                       GError **error);
/* Patches `window`, which holds the bytes from `offset` on. */
gboolean updates_apply(const Updates *updates, guint64 offset, guint8 *window, guint64 length, GError **error);
